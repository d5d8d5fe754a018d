package dev.rubato.ractor;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ports to tell when a Ractor ends. */
final class Monitors {
  /** Made on first use, since most Ractors have none. */
  private @Nullable List<Port<? super Exit>> ports;

  private boolean closed;

  /** Returns false if it is too late. */
  synchronized boolean add(Port<? super Exit> port) {
    if (closed) {
      return false;
    }
    if (ports == null) {
      ports = new ArrayList<>(1);
    }
    return ports.add(port);
  }

  synchronized boolean remove(Port<?> port) {
    return ports != null && ports.removeIf(port::equals);
  }

  /** Admits no more ports, and hands over those that there are. */
  synchronized List<Port<? super Exit>> close() {
    List<Port<? super Exit>> all = ports == null ? List.of() : ports;
    closed = true;
    ports = null;
    return all;
  }
}
