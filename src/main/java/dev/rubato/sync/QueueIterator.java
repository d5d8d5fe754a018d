package dev.rubato.sync;

import dev.rubato.internal.engine.Channel;
import dev.rubato.internal.engine.Context;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Walks a copy of a queue's items, and removes from the queue itself. */
final class QueueIterator<E> implements Iterator<E> {
  private final Channel<E> channel;
  private final Iterator<E> items;

  /** The channel's position of the next item, allowing for those that this iterator removed. */
  private long position;

  private @Nullable E last;

  QueueIterator(Channel<E> channel) {
    Context.touch(channel);
    Channel.Snapshot<E> snapshot = channel.snapshot();
    this.channel = channel;
    items = snapshot.items().iterator();
    position = snapshot.firstPosition();
  }

  @Override
  public boolean hasNext() {
    return items.hasNext();
  }

  @Override
  public E next() {
    E item = items.next();
    last = item;
    position++;
    return item;
  }

  @Override
  public void remove() {
    tryRemove();
  }

  /** Returns false if the item has left the queue already. */
  boolean tryRemove() {
    E item = last;
    if (item == null) {
      throw new IllegalStateException("call next() before each remove()");
    }
    last = null;
    Context.touch(channel);
    boolean removed = channel.remove(item, position - 1);
    if (removed) {
      position--;
    }
    return removed;
  }
}
