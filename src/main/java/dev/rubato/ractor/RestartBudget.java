package dev.rubato.ractor;

import dev.rubato.internal.engine.support.Times;
import java.util.ArrayDeque;

/** Allows so many restarts in any stretch of time. The lives of one Ractor use it in turn. */
final class RestartBudget {
  private final int limit;
  private final long windowNanos;

  /** How many restarts still count. */
  private int spent;

  /** When they happened, oldest first. Empty if the window is endless, and none can leave it. */
  private final ArrayDeque<Long> recent = new ArrayDeque<>(0);

  RestartBudget(int limit, long windowNanos) {
    this.limit = limit;
    this.windowNanos = windowNanos;
  }

  boolean trySpend(long now) {
    while (!recent.isEmpty() && now - recent.getFirst() >= windowNanos) {
      recent.removeFirst();
      spent--;
    }
    if (spent == limit) {
      return false;
    }
    spent++;
    if (windowNanos != Times.FOREVER) {
      recent.add(now);
    }
    return true;
  }
}
