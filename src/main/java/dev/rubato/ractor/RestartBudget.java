package dev.rubato.ractor;

import java.util.ArrayDeque;

/** Allows so many restarts in any stretch of time. The lives of one Ractor use it in turn. */
final class RestartBudget {
  private final int limit;
  private final long windowNanos;

  /** When the restarts that still count happened, oldest first. */
  private final ArrayDeque<Long> recent = new ArrayDeque<>(0);

  RestartBudget(int limit, long windowNanos) {
    this.limit = limit;
    this.windowNanos = windowNanos;
  }

  boolean trySpend(long now) {
    while (!recent.isEmpty() && now - recent.getFirst() >= windowNanos) {
      recent.removeFirst();
    }
    return recent.size() < limit && recent.add(now);
  }
}
