package dev.rubato.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.Context.Patience;
import java.util.ArrayDeque;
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

  /** A buffer that has held more than this is dropped when it empties, as it never shrinks. */
  private static final int LARGE = 1 << 16;

  /** What became of an item that was offered. */
  public enum Offer {
    ACCEPTED,
    FULL,
    CLOSED
  }

  private final Line<Waiter<E>> consumers = new Line<>();
  private final Line<Waiter<E>> producers = new Line<>();
  private ArrayDeque<E> items = new ArrayDeque<>(1);
  private boolean large;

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
  public Offer offer(E item) {
    return offerOrEnlist(item, null, false);
  }

  /** Adds an item even if that exceeds the capacity, for a producer that must not wait. */
  public Offer force(E item) {
    return offerOrEnlist(item, null, true);
  }

  /** Adds an item, waiting up to {@code nanos} for room. If this throws, it was not added. */
  public Offer put(Context self, E item, long nanos) throws InterruptedException {
    Offer offer = offer(item);
    if (offer != Offer.FULL || nanos <= 0) {
      return offer;
    }
    Waiter<E> waiter = new Waiter<>(self, item);
    offer = offerOrEnlist(item, waiter, false);
    if (offer != Offer.FULL || !awaitAnswer(waiter, producers, nanos)) {
      return offer;
    }
    return waiter.wasServed() ? Offer.ACCEPTED : Offer.CLOSED;
  }

  private Offer offerOrEnlist(E item, @Nullable Waiter<E> ifFull, boolean force) {
    lock();
    Waiter<E> consumer = consumers.poll();
    if (consumer != null) {
      consumer.item = item;
      consumer.serve();
      unlock();
      Waiter.wake(consumer);
      return Offer.ACCEPTED;
    }
    if (closed) {
      unlock();
      return Offer.CLOSED;
    }
    if (items.size() >= capacity && !force) {
      if (ifFull != null) {
        producers.add(ifFull);
      }
      unlock();
      return Offer.FULL;
    }
    try {
      append(item);
    } finally {
      unlockAndAnnounce();
    }
    return Offer.ACCEPTED;
  }

  private void append(E item) {
    items.addLast(item);
    if (items.size() > LARGE) {
      large = true;
    }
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
    Waiter<E> waiter;
    try {
      waiter = new Waiter<>(self, null);
      consumers.add(waiter);
    } finally {
      unlock();
    }
    return awaitAnswer(waiter, consumers, nanos) ? waiter.item : null;
  }

  private @Nullable E removeFirstAndUnlock() {
    E item;
    Waiter<E> producer = null;
    try {
      item = items.pollFirst();
      if (item != null) {
        departed++;
        producer = admitProducer();
        if (large && items.isEmpty()) {
          large = false;
          items = new ArrayDeque<>();
        }
      }
    } finally {
      unlock();
    }
    Waiter.wake(producer);
    return item;
  }

  private @Nullable Waiter<E> admitProducer() {
    Waiter<E> producer = producers.first();
    if (producer == null || items.size() >= capacity) {
      return null;
    }
    append(requireNonNull(producer.item));
    producers.remove(producer);
    producer.serve();
    return producer;
  }

  /** Returns false on a timeout. An answer that races a timeout or an interrupt wins. */
  private boolean awaitAnswer(Waiter<E> waiter, Line<Waiter<E>> line, long nanos)
      throws InterruptedException {
    Context self = waiter.context;
    boolean answered = false;
    try {
      answered = self.await(waiter, this, nanos, Patience.INTERRUPTIBLE);
    } finally {
      if (!answered) {
        lock();
        answered = !line.remove(waiter);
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
    List<Waiter<E>> refused = new ArrayList<>(0);
    lock();
    try {
      refused.addAll(consumers.toList());
      refused.addAll(producers.toList());
      closed = true;
      Line<Waiter<E>> line = consumers.size() > 0 ? consumers : producers;
      for (Waiter<E> waiter : refused) {
        line.remove(waiter);
        waiter.refuse();
      }
    } finally {
      unlockAndAnnounce();
    }
    Waiter.wakeAll(refused);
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
          long at = departed + items.size();
          for (var backward = items.descendingIterator(); backward.hasNext() && !removed[0]; ) {
            at--;
            if (backward.next() == item && at <= position) {
              backward.remove();
              removed[0] = true;
            }
          }
        });
    return removed[0];
  }

  private void makeRoom(Runnable change) {
    List<Waiter<E>> admitted = new ArrayList<>(0);
    lock();
    try {
      change.run();
      for (Waiter<E> next = admitProducer(); next != null; next = admitProducer()) {
        admitted.add(next);
      }
    } finally {
      unlock();
      Waiter.wakeAll(admitted);
    }
  }

  /** The items of one moment, and the position of the first among all that have ever entered. */
  public record Snapshot<E>(List<E> items, long firstPosition) {}

  /** Returns the items of this moment. */
  public Snapshot<E> snapshot() {
    lock();
    try {
      return new Snapshot<>(new ArrayList<>(items), departed);
    } finally {
      unlock();
    }
  }

  /** Returns the first item, or null if there is none. */
  public @Nullable E peek() {
    lock();
    E item = items.peekFirst();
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
    int waiting = consumers.size() + producers.size();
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
    return closed || !items.isEmpty();
  }
}
