package dev.rubato.sync;

import dev.rubato.error.ClosedQueueException;
import dev.rubato.internal.engine.support.Times;
import java.time.Duration;

/**
 * A queue whose producers wait while it is full. Ruby's {@code Thread::SizedQueue}.
 *
 * @param <E> the items
 */
public final class SizedQueue<E> extends ClosableQueue<E> {
  /**
   * Creates an empty queue. It takes memory for its items, not for its maximum.
   *
   * @throws IllegalArgumentException if {@code max} is not positive
   */
  public SizedQueue(int max) {
    super(checked(max));
  }

  private static int checked(int max) {
    if (max <= 0) {
      throw new IllegalArgumentException(
          "a queue's maximum must be positive, but is " + max + ". For no limit, use ThreadQueue.");
    }
    return max;
  }

  /**
   * Adds an item at the end, waiting for room.
   *
   * @throws ClosedQueueException if the queue is closed, or closes first
   */
  public void push(E item) throws InterruptedException {
    pushWithin(item, Times.FOREVER);
  }

  /** As {@link #push(Object)}, with a time limit. Returns whether the item was added. */
  public boolean push(E item, Duration timeout) throws InterruptedException {
    return pushWithin(item, Times.nanos(timeout));
  }

  /** Returns the number of items at which producers wait. */
  public int max() {
    return touched().capacity();
  }

  /**
   * Changes the maximum. A larger one admits waiting producers, and a smaller one keeps all items.
   *
   * @throws IllegalArgumentException if {@code max} is not positive
   */
  public void setMax(int max) {
    touched().setCapacity(checked(max));
  }
}
