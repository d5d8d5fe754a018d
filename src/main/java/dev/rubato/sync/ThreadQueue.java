package dev.rubato.sync;

import dev.rubato.error.ClosedQueueException;
import dev.rubato.internal.engine.sync.Channel;
import java.util.Collection;

/**
 * A queue without a limit, so that a push never waits. Ruby's {@code Thread::Queue}.
 *
 * @param <E> the items
 */
public final class ThreadQueue<E> extends ClosableQueue<E> {
  /** Creates an empty queue. */
  public ThreadQueue() {
    super(Channel.UNBOUNDED);
  }

  /** Creates a queue that holds these items. */
  public ThreadQueue(Collection<? extends E> items) {
    this();
    addAll(items);
  }

  /**
   * Adds an item at the end.
   *
   * @throws ClosedQueueException if the queue is closed
   */
  public void push(E item) {
    add(item);
  }
}
