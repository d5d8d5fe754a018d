package dev.rubato.ractor;

import dev.rubato.internal.engine.thread.Context;
import org.jspecify.annotations.Nullable;

/**
 * The way that one message takes from a {@link Sender} to a port.
 *
 * @param last the last sender on the way, which may be the port itself
 */
record Route(Sender<?> last, Port<?> port) {
  static <T extends @Nullable Object> Route of(Sender<? super T> sender, T message) {
    return switch (sender) {
      case Port<?> port -> new Route(port, port);
      case Ractor<?, ?> ractor -> new Route(ractor, ractor.inbox);
      case CountedSender<?> counted -> new Route(counted, counted.port);
      case KeyedSender<? super T> keyed -> keyed.routeOf(message);
    };
  }

  /** Whether a send would be refused. The caller's step is on the port when this returns. */
  boolean isClosed(Context self) {
    return port.refuses(self) || hasFinished();
  }

  /** Whether the last sender refuses, although the port may not. */
  boolean hasFinished() {
    return last instanceof CountedSender<?> counted && counted.hasFinished();
  }
}
