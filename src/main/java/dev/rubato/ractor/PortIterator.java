package dev.rubato.ractor;

import dev.rubato.internal.engine.support.Times;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Receives from a port until it is closed and empty. */
final class PortIterator<T extends @Nullable Object> implements Iterator<T> {
  private final Port<T> port;
  private @Nullable Object taken;

  PortIterator(Port<T> port) {
    this.port = port;
  }

  @Override
  public boolean hasNext() {
    if (taken == null) {
      try {
        taken = port.take(Times.FOREVER);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        CancellationException cancelled =
            new CancellationException("interrupted while waiting for a message");
        cancelled.initCause(e);
        throw cancelled;
      }
    }
    return taken != null;
  }

  @Override
  public T next() {
    Object item = hasNext() ? taken : null;
    if (item == null) {
      throw new NoSuchElementException("the port is closed and has no message left");
    }
    taken = null;
    return port.unwrap(item);
  }
}
