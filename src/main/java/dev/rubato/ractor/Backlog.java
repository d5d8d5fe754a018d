package dev.rubato.ractor;

import dev.rubato.internal.engine.Channel;
import dev.rubato.internal.engine.Channel.Offer;
import dev.rubato.internal.engine.Context;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** The batches of a pool that wait for a worker. Once added, a batch is taken or cancelled. */
final class Backlog {
  private final Channel<Batch> channel;

  /**
   * Cancelled batches may be taking up room. Workers skip them, so they are searched for only when
   * the room is needed.
   */
  private volatile boolean littered;

  Backlog(int capacity) {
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
    return accepted(channel.put(self, batch, nanos));
  }

  /** As {@link #add}, beyond the capacity if need be. */
  boolean force(Batch batch) {
    Context.enter(channel);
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
      channel.force(batch);
    }
  }

  /** Waits for the next batch. Returns null when the backlog is closed and empty. */
  @Nullable Batch take() {
    while (true) {
      try {
        return channel.take(Context.enterInterruptibly(channel), Context.FOREVER);
      } catch (InterruptedException _) {
        // It was meant for a job that has ended.
      }
    }
  }

  /** Frees the place of a batch that was cancelled. */
  void noteCancellation() {
    Context.touch(channel);
    littered = true;
    sweepIfFull();
  }

  private void sweepIfFull() {
    if (littered && channel.room() == 0) {
      littered = false;
      channel.removeIf(Batch::isCancelled);
    }
  }

  void close() {
    Context.touch(channel);
    channel.close();
  }

  /** Closes the backlog and cancels what waits in it. */
  void cancelAll() {
    close();
    for (Batch batch = poll(); batch != null; batch = poll()) {
      batch.cancel();
    }
  }

  private @Nullable Batch poll() {
    return channel.poll(Context.touch(channel));
  }

  boolean isClosed() {
    Context.touch(channel);
    return channel.isClosed();
  }
}
