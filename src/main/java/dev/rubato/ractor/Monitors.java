package dev.rubato.ractor;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The ports to tell when a Ractor ends. */
final class Monitors {
  /** How often each is to be told, in order. Made on first use, since most Ractors have none. */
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
    return ports != null && ports.remove(port) != null;
  }

  /** Admits no more ports, and hands over those that there are. */
  synchronized List<Port<? super Exit>> close() {
    closed = true;
    if (ports == null) {
      return List.of();
    }
    List<Port<? super Exit>> all = new ArrayList<>(ports.size());
    ports.forEach((port, times) -> all.addAll(Collections.nCopies(times, port)));
    ports = null;
    return all;
  }
}
