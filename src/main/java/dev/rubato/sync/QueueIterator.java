package dev.rubato.sync;

import dev.rubato.internal.engine.sync.Channel;
import dev.rubato.internal.engine.thread.Context;
import java.util.Iterator;
import java.util.NoSuchElementException;

/** Walks a copy of a queue's items, and removes from the queue itself. */
final class QueueIterator<E> implements Iterator<E> {
  private final Channel<E> channel;
  private final Channel.Snapshot<E> snapshot;

  private int next;
  private boolean mayRemove;

  QueueIterator(Channel<E> channel) {
    Context.touch(channel);
    this.channel = channel;
    snapshot = channel.snapshot();
  }

  @Override
  public boolean hasNext() {
    return next < snapshot.items().size();
  }

  @Override
  public E next() {
    if (!hasNext()) {
      throw new NoSuchElementException("the iterator has no more items. Ask hasNext() first.");
    }
    mayRemove = true;
    return snapshot.items().get(next++);
  }

  /** Returns the channel's number for the item that {@link #next} returned last. */
  long number() {
    return snapshot.numbers()[next - 1];
  }

  @Override
  public void remove() {
    tryRemove();
  }

  /** Returns false if the item has left the queue already. */
  boolean tryRemove() {
    if (!mayRemove) {
      throw new IllegalStateException("call next() before each remove()");
    }
    mayRemove = false;
    Context.touch(channel);
    return channel.remove(number());
  }
}
