package dev.rubato.sync;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.ClosedQueueException;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Channel;
import dev.rubato.internal.engine.thread.Context;
import java.time.Duration;
import java.util.AbstractQueue;
import java.util.Collection;
import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What {@link ThreadQueue} and {@link SizedQueue} have in common: a first-in, first-out blocking
 * queue that can be closed, for any Java thread. In Ruby this is {@code Thread::Queue}, which the
 * sized one extends.
 *
 * <p>Null items are refused. Threads that wait are served in order of arrival. A push or pop that
 * throws or times out has not changed the queue. Pushing an item happens-before its removal.
 * Iterators show the items of the moment when they were made.
 *
 * <p>Adding to a closed queue throws {@link ClosedQueueException}. As in Ruby, a time limit of zero
 * gives false instead if the queue is also full.
 *
 * @param <E> the items
 */
public abstract sealed class ClosableQueue<E> extends AbstractQueue<E>
    implements BlockingQueue<E>, AutoCloseable permits ThreadQueue, SizedQueue {
  final Channel<E> channel;

  ClosableQueue(int capacity) {
    channel = new Channel<>(capacity, this);
  }

  /** Removes the first item, waiting for one. Returns null once the queue is closed and empty. */
  public @Nullable E pop() throws InterruptedException {
    return popWithin(Times.FOREVER);
  }

  /** As {@link #pop()}, but also returns null when the time has passed. */
  public @Nullable E pop(Duration timeout) throws InterruptedException {
    return popWithin(Times.nanos(timeout));
  }

  private @Nullable E popWithin(long nanos) throws InterruptedException {
    return channel.take(Context.enterInterruptibly(channel), nanos);
  }

  final boolean pushWithin(E item, long nanos) throws InterruptedException {
    requireItem(item);
    Channel.Offer offer = channel.put(Context.enterInterruptibly(channel), item, nanos);
    // It stays closed, so the push takes effect at this second look.
    boolean fullAsWell = offer == Channel.Offer.CLOSED && nanos == 0 && channel.room() == 0;
    return !fullAsWell && accepted(offer);
  }

  private static void requireItem(Object item) {
    requireNonNull(
        item, "a queue takes no null, which pop returns once it is closed. Use close().");
  }

  private static boolean accepted(Channel.Offer offer) {
    if (offer == Channel.Offer.CLOSED) {
      throw new ClosedQueueException(
          "the queue is closed, so the item was not added. Close it after its producers are done.");
    }
    return offer == Channel.Offer.ACCEPTED;
  }

  /**
   * Refuses further items. Those in the queue can still be popped. Waiting consumers get null, and
   * waiting producers a {@link ClosedQueueException}. Closing again does nothing.
   */
  @Override
  public void close() {
    touched().close();
  }

  /** Whether the queue has been closed. */
  public boolean isClosed() {
    return queried().isClosed();
  }

  /** Returns the number of threads that wait to push or pop. */
  public int numWaiting() {
    return queried().waiting();
  }

  /**
   * As {@link #pop()}, for callers that expect no null.
   *
   * @throws ClosedQueueException if the queue is closed and empty
   */
  @Override
  public E take() throws InterruptedException {
    E item = pop();
    if (item == null) {
      throw new ClosedQueueException(
          "the queue is closed and empty. Use pop(), which returns null at the end.");
    }
    return item;
  }

  @Override
  public @Nullable E poll(long timeout, TimeUnit unit) throws InterruptedException {
    return popWithin(unit.toNanos(timeout));
  }

  @Override
  public @Nullable E poll() {
    Context.enter(channel);
    return channel.poll();
  }

  @Override
  public void put(E item) throws InterruptedException {
    pushWithin(item, Times.FOREVER);
  }

  @Override
  public boolean offer(E item, long timeout, TimeUnit unit) throws InterruptedException {
    return pushWithin(item, unit.toNanos(timeout));
  }

  @Override
  public boolean offer(E item) {
    requireItem(item);
    Context.enter(channel);
    return accepted(channel.offer(item));
  }

  @Override
  public @Nullable E peek() {
    return queried().peek();
  }

  @Override
  public int size() {
    return queried().size();
  }

  @Override
  public int remainingCapacity() {
    return queried().room();
  }

  @Override
  public void clear() {
    touched().clear();
  }

  @Override
  public int drainTo(Collection<? super E> target) {
    return drainTo(target, Integer.MAX_VALUE);
  }

  @Override
  public int drainTo(Collection<? super E> target, int maxItems) {
    if (requireNonNull(target, "target") == this) {
      throw new IllegalArgumentException("a queue cannot be drained into itself");
    }
    int limit = Math.min(maxItems, size());
    int drained = 0;
    while (drained < limit) {
      Context.touch(channel);
      if (!channel.moveFirstTo(target)) {
        break;
      }
      drained++;
    }
    return drained;
  }

  @Override
  public boolean remove(@Nullable Object item) {
    for (QueueIterator<E> items = new QueueIterator<>(channel); items.hasNext(); ) {
      E next = items.next();
      if (item != null && item.equals(next)) {
        if (items.tryRemove()) {
          return true;
        }
        items = new QueueIterator<>(channel); // It was popped, and an equal one may have come.
      }
    }
    return false;
  }

  @Override
  public boolean removeIf(Predicate<? super E> filter) {
    requireNonNull(filter, "filter");
    QueueIterator<E> items = new QueueIterator<>(channel);
    Context.touch(channel); // A step of its own, between the copy and the filter.
    LongStream.Builder doomed = LongStream.builder();
    while (items.hasNext()) {
      if (filter.test(items.next())) {
        doomed.add(items.number());
      }
    }
    return touched().removeAll(doomed.build().toArray());
  }

  @Override
  public boolean removeAll(Collection<?> items) {
    return removeIf(items::contains);
  }

  @Override
  public boolean retainAll(Collection<?> items) {
    return removeIf(Predicate.not(items::contains));
  }

  @Override
  public Iterator<E> iterator() {
    return new QueueIterator<>(channel);
  }

  @Override
  public Spliterator<E> spliterator() {
    return Spliterators.spliterator(
        this, Spliterator.ORDERED | Spliterator.NONNULL | Spliterator.CONCURRENT);
  }

  private Channel<E> queried() {
    Context.query(channel);
    return channel;
  }

  final Channel<E> touched() {
    Context.touch(channel);
    return channel;
  }
}
