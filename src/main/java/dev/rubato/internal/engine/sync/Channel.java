package dev.rubato.internal.engine.sync;

import static java.util.Objects.requireNonNullElse;

import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.support.WaitList;
import dev.rubato.internal.engine.thread.Context;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The closable first-in, first-out buffer behind queues and ports. Callers begin each operation
 * with {@link Context#enter} or its kin.
 */
public final class Channel<E> extends Awaitable {
  /*
   * Consumers wait only while the buffer is empty, and producers only while it is full. Whoever
   * ends that state finishes the first waiter's operation for it, under the lock. So waiters are
   * served in order of arrival, and one that wakes has nothing left to compete for.
   */

  /** The capacity of a channel that has no limit. */
  public static final int UNBOUNDED = Integer.MAX_VALUE;

  /** What became of an item that was offered. */
  public enum Offer {
    ACCEPTED,
    FULL,
    CLOSED
  }

  /** A consumer that needs no thread to wait. See {@link #pollOrRest}. */
  public interface Reader<E> {
    /** Called under the lock, when the reader has found no item. */
    void rest();

    /** Ends the rest, with the next item or with null for a close. It must not block or throw. */
    void wake(@Nullable E item);
  }

  /** All consumers, or all producers. Only a producer has an item while it waits. */
  private @Nullable WaitList<Waiter<E>> waiters;

  /** The only consumer, while it rests. */
  private @Nullable Reader<E> resting;

  private final Ring<E> items = new Ring<>();

  /** Made by the first snapshot. */
  private @Nullable Numbering numbering;

  private volatile int capacity;
  private volatile boolean closed;

  /** The queue that this channel is the buffer of, or null if it is a port's. */
  private final @Nullable Object queue;

  /** Creates an open, empty channel for a port. */
  public Channel(int capacity) {
    this(capacity, null);
  }

  /** Creates an open, empty channel for a queue. */
  public Channel(int capacity, @Nullable Object queue) {
    this.capacity = capacity;
    this.queue = queue;
  }

  /** Adds an item if there is room. */
  public Offer offer(E item) {
    lock();
    return addAndUnlock(item, capacity);
  }

  /** Adds an item even if that exceeds the capacity, for a producer that must not wait. */
  public Offer force(E item) {
    lock();
    return addAndUnlock(item, UNBOUNDED);
  }

  /** Adds an item, waiting up to {@code nanos} for room. If this throws, it was not added. */
  public Offer put(Context self, E item, long nanos) throws InterruptedException {
    lock();
    int limit = capacity;
    if (items.size() < limit || closed || nanos <= 0) {
      return addAndUnlock(item, limit);
    }
    Waiter<E> waiter = enlistAndUnlock(self, item);
    if (!awaitAnswer(self, waiter, nanos)) {
      return Offer.FULL;
    }
    return waiter.wasServed() ? Offer.ACCEPTED : Offer.CLOSED;
  }

  /**
   * As {@link #put}, for a producer that has no thread. Once the item has been added or refused,
   * perhaps at once, the step is told which.
   */
  public Pending putLater(E item, Pending.Step whenAnswered) {
    Waiter<E> waiter = Waiter.calling(whenAnswered, item);
    lock();
    int limit = capacity;
    if (items.size() < limit || closed) {
      whenAnswered.take(addAndUnlock(item, limit) == Offer.ACCEPTED);
    } else {
      enlistAndUnlock(waiter);
    }
    return () -> withdraw(waiter);
  }

  private boolean withdraw(Waiter<E> waiter) {
    lock();
    boolean waited = waiters != null && waiters.remove(waiter);
    unlock();
    return waited;
  }

  /**
   * Gives the first item to a target, or keeps it if that throws. Returns false if there is none.
   */
  public boolean moveFirstTo(Collection<? super E> target) {
    lock();
    long number = numbering == null ? Numbering.NONE : numbering().first();
    E item = removeFirstAndUnlock();
    if (item == null) {
      return false;
    }
    try {
      target.add(item);
      return true;
    } catch (Throwable refusal) {
      putBack(item, number);
      throw refusal;
    }
  }

  /** Works even if the channel has been filled or closed meanwhile. */
  public void putBack(E item) {
    putBack(item, Numbering.NONE);
  }

  private void putBack(E item, long number) {
    lock();
    if (items.size() == 0 && firstWaiter() != null) {
      addAndUnlock(item, UNBOUNDED);
      return;
    }
    try {
      numbering().addFirst(number);
      items.addFirst(item);
    } finally {
      unlockAndAnnounce();
    }
  }

  private Waiter<E> enlistAndUnlock(Context self, @Nullable E item) {
    try {
      Waiter<E> waiter = new Waiter<>(self, item);
      waiters().add(waiter);
      return waiter;
    } finally {
      unlock();
    }
  }

  private void enlistAndUnlock(Waiter<E> waiter) {
    try {
      waiters().add(waiter);
    } finally {
      unlock();
    }
  }

  private WaitList<Waiter<E>> waiters() {
    if (waiters == null) {
      waiters = new WaitList<>();
    }
    return waiters;
  }

  private @Nullable Waiter<E> firstWaiter() {
    return waiters == null ? null : waiters.first();
  }

  private Offer addAndUnlock(E item, int limit) {
    Reader<E> reader = resting;
    if (reader != null) {
      resting = null;
      unlock();
      reader.wake(item);
      return Offer.ACCEPTED;
    }
    Waiter<E> consumer = items.size() == 0 && waiters != null ? waiters.poll() : null;
    if (consumer != null) {
      consumer.item = item;
      consumer.serve();
      unlock();
      Waiter.wake(consumer);
      return Offer.ACCEPTED;
    }
    if (closed || items.size() >= limit) {
      Offer refusal = closed ? Offer.CLOSED : Offer.FULL;
      unlock();
      return refusal;
    }
    try {
      items.add(item);
    } finally {
      unlockAndAnnounce();
    }
    return Offer.ACCEPTED;
  }

  /** Removes the first item, or returns null if there is none. */
  public @Nullable E poll() {
    lock();
    return removeFirstAndUnlock();
  }

  /**
   * Removes the first item, waiting up to {@code nanos} for one. If this throws, none was removed.
   *
   * @return null if the time passed, or the channel is closed and empty
   */
  public @Nullable E take(Context self, long nanos) throws InterruptedException {
    lock();
    if (isReadyLocked() || nanos <= 0) {
      return removeFirstAndUnlock();
    }
    Waiter<E> waiter = enlistAndUnlock(self, null);
    return awaitAnswer(self, waiter, nanos) ? waiter.item : null;
  }

  /**
   * Removes the first item, for the channel's only consumer. If there is none, the reader rests
   * until one comes, and may be woken on another thread before this has returned null.
   *
   * @param end what to return if the channel is closed and empty
   */
  public @Nullable E pollOrRest(Reader<E> reader, E end) {
    lock();
    if (isReadyLocked()) {
      return requireNonNullElse(removeFirstAndUnlock(), end);
    }
    reader.rest();
    resting = reader;
    items.release();
    unlock();
    return null;
  }

  private @Nullable E removeFirstAndUnlock() {
    E item = null;
    Waiter<E> producer = null;
    try {
      if (items.size() > 0) {
        item = items.removeFirst();
        noteDepartures(1);
        producer = admitProducer();
        items.trim();
      }
    } finally {
      unlock();
    }
    Waiter.wake(producer);
    return item;
  }

  private @Nullable Waiter<E> admitProducer() {
    Waiter<E> producer = firstWaiter();
    E item = producer == null ? null : producer.item;
    if (producer == null || item == null || items.size() >= capacity) {
      return null;
    }
    items.add(item);
    waiters().remove(producer);
    producer.serve();
    return producer;
  }

  /** Returns false on a timeout. An answer that races a timeout or an interrupt wins. */
  private boolean awaitAnswer(Context self, Waiter<E> waiter, long nanos)
      throws InterruptedException {
    boolean answered = false;
    try {
      answered = WaitLoop.await(self, waiter, this, nanos, Patience.INTERRUPTIBLE);
    } finally {
      answered = answered || !withdraw(waiter);
    }
    if (!answered) {
      self.throwIfInterrupted();
    }
    return answered;
  }

  /** Refuses waiting and later producers, and ends the waits of consumers. The items stay. */
  public void close() {
    lock();
    closed = true;
    Waiter<E> refused = waiters == null ? null : Waiter.answerAll(waiters, Waiter.REFUSED);
    Reader<E> reader = resting;
    resting = null;
    unlockAndAnnounce();
    Waiter.wakeFrom(refused);
    if (reader != null) {
      reader.wake(null);
    }
  }

  /** Changes the capacity. Items beyond a smaller one stay. */
  public void setCapacity(int newCapacity) {
    makeRoom(() -> capacity = newCapacity);
  }

  /** As {@link #setCapacity}, with a capacity that is worked out under the lock. */
  public void adjust(IntSupplier newCapacity) {
    makeRoom(() -> capacity = newCapacity.getAsInt());
  }

  /**
   * Drops the items that match a test, which runs no user code. Only for a channel without
   * snapshots.
   *
   * @param newCapacity gives the capacity from the number of items dropped
   */
  public void sweep(Predicate<? super E> test, IntUnaryOperator newCapacity) {
    makeRoom(
        () -> {
          BitSet doomed = new BitSet();
          for (int i = 0; i < items.size(); i++) {
            doomed.set(i, test.test(items.get(i)));
          }
          items.removeAt(doomed);
          capacity = newCapacity.applyAsInt(doomed.cardinality());
        });
  }

  /** Drops all items. */
  public void clear() {
    makeRoom(
        () -> {
          noteDepartures(items.size());
          items.dropFirst(items.size());
        });
  }

  /** Drops the items with these {@linkplain Snapshot numbers}. Returns whether any was left. */
  public boolean removeAll(long[] numbers) {
    BitSet doomed = new BitSet();
    makeRoom(
        () -> {
          Numbering known = numbering();
          for (long number : numbers) {
            int index = known.indexOf(number);
            if (index >= 0) {
              doomed.set(index);
            }
          }
          items.removeAt(doomed);
          known.removeAt(doomed);
        });
    return !doomed.isEmpty();
  }

  /** As {@link #removeAll} for one item, in the time that it takes to move those before it. */
  public boolean remove(long number) {
    return removeAll(new long[] {number});
  }

  private Numbering numbering() {
    if (numbering == null) {
      numbering = new Numbering();
    }
    return numbering;
  }

  private void noteDepartures(int count) {
    if (numbering != null) {
      numbering.dropFirst(count);
    }
  }

  private void makeRoom(Runnable change) {
    WaitList<Waiter<E>> admitted = new WaitList<>();
    lock();
    try {
      change.run();
      for (Waiter<E> next = admitProducer(); next != null; next = admitProducer()) {
        admitted.add(next);
      }
      items.trim();
    } finally {
      Waiter<E> first = admitted.removeAll();
      unlock();
      Waiter.wakeFrom(first);
    }
  }

  /** The items of one moment, and for each a number that no other has had. */
  @SuppressWarnings("ArrayRecordComponent") // It is handed over, and never compared.
  public record Snapshot<E>(List<E> items, long[] numbers) {}

  /** Returns the items of this moment. */
  public Snapshot<E> snapshot() {
    lock();
    try {
      return new Snapshot<>(items.toList(), numbering().numberAll(items.size()));
    } finally {
      unlock();
    }
  }

  /** Returns the first item, or null if there is none. */
  public @Nullable E peek() {
    lock();
    E item = items.size() == 0 ? null : items.get(0);
    unlock();
    return item;
  }

  /** Returns the number of items. */
  public int size() {
    lock();
    int size = items.size();
    unlock();
    return size;
  }

  /** Returns how many more items fit. */
  public int room() {
    lock();
    int room = capacity == UNBOUNDED ? UNBOUNDED : Math.max(0, capacity - items.size());
    unlock();
    return room;
  }

  /** Returns the number of producers and consumers that wait. */
  public int waiting() {
    lock();
    int waiting = waiters == null ? 0 : waiters.size();
    unlock();
    return waiting;
  }

  /** Returns the most items that producers may add. */
  public int capacity() {
    return capacity;
  }

  /** Whether the channel is closed. */
  public boolean isClosed() {
    return closed;
  }

  /** Whether the channel is closed and empty, which it then stays. */
  public boolean isDrained() {
    return closed && size() == 0;
  }

  @Override
  public String describe() {
    return (size() == 0 ? "an item in an empty " : "room in a full ")
        + (queue == null ? "Port" : queue.getClass().getSimpleName());
  }

  @Override
  public boolean crossesRactors() {
    return queue == null;
  }

  @Override
  public Object subject() {
    return queue == null ? this : queue;
  }

  @Override
  boolean isReadyLocked() {
    return closed || items.size() > 0;
  }
}
