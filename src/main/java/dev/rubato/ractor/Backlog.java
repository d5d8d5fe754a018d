package dev.rubato.ractor;

import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Channel;
import dev.rubato.internal.engine.sync.Channel.Offer;
import dev.rubato.internal.engine.thread.Context;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The batches of a pool that wait for a worker. Once added, a batch is taken or cancelled. */
final class Backlog {
  /** A backlog of this length is swept whenever it is full. */
  private static final int CHEAP_SWEEP = 64;

  private final Channel<Batch> channel;

  /*
   * Taking a cancelled batch out of the middle would cost as much as the backlog is long. So it
   * stays, and the channel's capacity grows by its places. Workers skip it, and once such litter is
   * half of all, one sweep pays for the lot.
   */

  private final int capacity;

  /** The places that cancelled batches have. Written under the channel's lock. */
  private volatile int litter;

  /** The calls of {@link #cancelAll} that are under way. */
  private final AtomicInteger cancelling = new AtomicInteger();

  Backlog(int capacity) {
    this.capacity = capacity;
    channel = new Channel<>(capacity);
  }

  /**
   * Adds a batch, waiting for room. Returns false if the time passed.
   *
   * @throws RejectedExecutionException if the backlog is closed, or closes first
   */
  boolean add(Batch batch, long nanos) throws InterruptedException {
    Context self = Context.enter(channel);
    sweepIfFull();
    batch.places.incrementAndGet();
    return accepted(channel.put(self, batch, nanos));
  }

  /** As {@link #add}, beyond the capacity if need be. */
  boolean force(Batch batch) {
    Context.enter(channel);
    batch.places.incrementAndGet();
    return accepted(channel.force(batch));
  }

  private static boolean accepted(Offer offer) {
    if (offer == Offer.CLOSED) {
      throw new RejectedExecutionException(
          "the job was not run: this RactorPool is closed. Submit jobs before closing it.");
    }
    return offer == Offer.ACCEPTED;
  }

  /** Calls more workers to a batch that has been added. It is run whether or not they come. */
  void repeat(Batch batch, int times) {
    for (int i = 0; i < times; i++) {
      Context.touch(channel);
      batch.places.incrementAndGet();
      channel.force(batch);
    }
  }

  /** Waits for the next batch. Returns null when the backlog is closed and empty. */
  @Nullable Batch take() {
    while (true) {
      try {
        Batch batch = channel.take(Context.enterInterruptibly(channel), Times.FOREVER);
        if (batch != null && batch.places.getAndUpdate(left -> Math.max(0, left - 1)) == 0) {
          channel.adjust(() -> capacityWith(-1));
        }
        return batch;
      } catch (InterruptedException _) {
        // It was meant for a job that has ended.
      }
    }
  }

  /** Frees the places of a batch that was cancelled. */
  void noteCancellation(Batch batch) {
    Context.touch(channel);
    int places = batch.places.getAndSet(0);
    channel.adjust(() -> capacityWith(places));
    sweepIfFull();
  }

  private void sweepIfFull() {
    int size = litter == 0 ? 0 : channel.size();
    if (size >= capacity && (size <= CHEAP_SWEEP || litter >= size / 2)) {
      channel.sweep(waiting -> waiting.places.get() == 0, swept -> capacityWith(-swept));
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // It is called under the channel's lock.
  private int capacityWith(int moreLitter) {
    litter += moreLitter;
    return Math.clamp((long) capacity + litter, capacity, Channel.UNBOUNDED);
  }

  /** Returns the number of batches that no worker has taken. */
  int waiting() {
    return Math.max(0, channel.size() - litter);
  }

  void close() {
    Context.touch(channel);
    channel.close();
  }

  /** Closes the backlog and cancels what waits in it. */
  void cancelAll() {
    cancelling.incrementAndGet();
    try {
      close();
      for (Batch batch = poll(); batch != null; batch = poll()) {
        batch.cancel();
      }
    } finally {
      cancelling.decrementAndGet();
    }
  }

  /** Waits until each batch that {@link #cancelAll} has taken out has told its listener. */
  void awaitCancellations(Context self) {
    // In a simulation the futures have had their couriers all along.
    while (cancelling.get() > 0 && self.home().simulation() == null) {
      Failures.giveWay();
    }
  }

  private @Nullable Batch poll() {
    Context.touch(channel);
    return channel.poll();
  }

  boolean isClosed() {
    Context.touch(channel);
    return channel.isClosed();
  }
}
