package dev.rubato.internal.engine;

import dev.rubato.internal.engine.Context.Patience;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The closable first-in, first-out buffer behind queues and ports. Callers begin each operation
 * with {@link Context#enter} or its kin.
 */
public final class Channel<E> extends Source {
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

  /** All consumers, or all producers. Only a producer has an item while it waits. */
  private final Line<Waiter<E>> waiters = new Line<>();

  private final Ring<E> items = new Ring<>();

  /** Counts the items that have left by the front. */
  private long departed;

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
  public Offer offer(Context self, E item) {
    enter(self);
    return addAndUnlock(item, capacity);
  }

  /** Adds an item even if that exceeds the capacity, for a producer that must not wait. */
  public Offer force(E item) {
    lock();
    return addAndUnlock(item, UNBOUNDED);
  }

  /** Adds an item, waiting up to {@code nanos} for room. If this throws, it was not added. */
  public Offer put(Context self, E item, long nanos) throws InterruptedException {
    enter(self);
    int limit = capacity;
    if (items.size() < limit || closed || nanos <= 0) {
      return addAndUnlock(item, limit);
    }
    Waiter<E> waiter = enlistAndUnlock(self, item);
    if (!awaitAnswer(waiter, nanos)) {
      return Offer.FULL;
    }
    return waiter.wasServed() ? Offer.ACCEPTED : Offer.CLOSED;
  }

  /** A port is there to be used from other Ractors, so only a queue earns a bias. */
  private void enter(Context self) {
    if (queue == null) {
      lock();
    } else {
      lock(self);
    }
  }

  private Waiter<E> enlistAndUnlock(Context self, @Nullable E item) {
    try {
      Waiter<E> waiter = new Waiter<>(self, item);
      waiters.add(waiter);
      return waiter;
    } finally {
      unlock();
    }
  }

  private Offer addAndUnlock(E item, int limit) {
    Waiter<E> consumer = items.size() == 0 ? waiters.poll() : null;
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
  public @Nullable E poll(Context self) {
    enter(self);
    return removeFirstAndUnlock();
  }

  /**
   * Removes the first item, waiting up to {@code nanos} for one. If this throws, none was removed.
   *
   * @return null if the time passed, or the channel is closed and empty
   */
  public @Nullable E take(Context self, long nanos) throws InterruptedException {
    enter(self);
    if (isReadyLocked() || nanos <= 0) {
      return removeFirstAndUnlock();
    }
    Waiter<E> waiter = enlistAndUnlock(self, null);
    return awaitAnswer(waiter, nanos) ? waiter.item : null;
  }

  private @Nullable E removeFirstAndUnlock() {
    E item = null;
    Waiter<E> producer = null;
    try {
      if (items.size() > 0) {
        item = items.removeFirst();
        departed++;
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
    Waiter<E> producer = waiters.first();
    E item = producer == null ? null : producer.item;
    if (producer == null || item == null || items.size() >= capacity) {
      return null;
    }
    items.add(item);
    waiters.remove(producer);
    producer.serve();
    return producer;
  }

  /** Returns false on a timeout. An answer that races a timeout or an interrupt wins. */
  private boolean awaitAnswer(Waiter<E> waiter, long nanos) throws InterruptedException {
    Context self = waiter.context;
    boolean answered = false;
    try {
      answered =
          (nanos == Context.FOREVER && self.dozeFor(waiter))
              || self.await(waiter, this, nanos, Patience.INTERRUPTIBLE);
    } finally {
      if (!answered) {
        lock();
        answered = !waiters.remove(waiter);
        unlock();
      }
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
    Waiter<E> refused = Waiter.refuseAll(waiters);
    unlockAndAnnounce();
    Waiter.wakeFrom(refused);
  }

  /** Changes the capacity. Items beyond a smaller one stay. */
  public void setCapacity(int newCapacity) {
    makeRoom(() -> capacity = newCapacity);
  }

  /** Drops all items. */
  public void clear() {
    makeRoom(
        () -> {
          departed += items.size();
          items.clear();
        });
  }

  /** Drops the items that match a test, which must run no user code. Returns whether any did. */
  public boolean removeIf(Predicate<? super E> test) {
    boolean[] removed = new boolean[1];
    makeRoom(() -> removed[0] = items.removeIf(test));
    return removed[0];
  }

  /**
   * Drops one occurrence of that very object: the last one at or before a position. Items only move
   * toward the front, so that is the one seen there earlier. Returns false if it has gone.
   */
  public boolean remove(E item, long position) {
    boolean[] removed = new boolean[1];
    makeRoom(
        () -> {
          int index = Math.clamp(position - departed, -1, items.size() - 1);
          while (index >= 0 && items.get(index) != item) {
            index--;
          }
          removed[0] = index >= 0;
          if (removed[0]) {
            items.remove(index);
          }
        });
    return removed[0];
  }

  private void makeRoom(Runnable change) {
    ArrayList<Waiter<E>> admitted = new ArrayList<>(0);
    lock();
    try {
      admitted.ensureCapacity(waiters.size()); // Now, since whoever is served has to be woken.
      change.run();
      for (Waiter<E> next = admitProducer(); next != null; next = admitProducer()) {
        admitted.add(next);
      }
      items.trim();
    } finally {
      unlock();
      admitted.forEach(Waiter::wake);
    }
  }

  /** The items of one moment, and the position of the first among all that have ever entered. */
  public record Snapshot<E>(List<E> items, long firstPosition) {}

  /** Returns the items of this moment. */
  public Snapshot<E> snapshot() {
    lock();
    try {
      return new Snapshot<>(items.toList(), departed);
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
    int waiting = waiters.size();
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
