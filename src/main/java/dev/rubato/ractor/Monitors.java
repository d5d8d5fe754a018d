package dev.rubato.ractor;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The ports to tell when a Ractor ends. */
final class Monitors {
  /** Those of every Ractor that has ended without any. */
  static final Monitors NONE = new Monitors();

  static {
    NONE.close();
  }

  /** How often each is to be told, in order. */
  private @Nullable Map<Port<? super Exit>, Integer> ports;

  private boolean closed;

  /** Returns false if it is too late. */
  synchronized boolean add(Port<? super Exit> port) {
    if (closed) {
      return false;
    }
    if (ports == null) {
      ports = new LinkedHashMap<>(2);
    }
    ports.merge(port, 1, Integer::sum);
    return true;
  }

  synchronized boolean remove(Port<?> port) {
    return !closed && ports != null && ports.remove(port) != null;
  }

  /** Lets no port come or go. */
  synchronized void close() {
    closed = true;
  }

  /** Tells each port, for the thread that has closed this. After a failure it can go on. */
  void drain(Consumer<Port<? super Exit>> tell) {
    while (ports != null && !ports.isEmpty()) {
      Map.Entry<Port<? super Exit>, Integer> first = ports.entrySet().iterator().next();
      Integer left = first.getValue() - 1;
      tell.accept(first.getKey());
      if (left == 0) {
        ports.remove(first.getKey());
      } else {
        first.setValue(left);
      }
    }
  }
}
