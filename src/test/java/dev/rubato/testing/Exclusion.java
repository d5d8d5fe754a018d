package dev.rubato.testing;

import java.util.concurrent.atomic.AtomicInteger;

/** Notices when two threads are in a section at once, or one misses the other's writes. */
public final class Exclusion {
  private final AtomicInteger inside = new AtomicInteger();
  private final AtomicInteger overlaps = new AtomicInteger();
  private long visits;

  /** Stays in the section for a moment, without blocking. */
  public void visit() {
    if (inside.incrementAndGet() != 1) {
      overlaps.incrementAndGet();
    }
    long seen = visits;
    for (int i = 0; i < 20; i++) {
      Thread.onSpinWait();
    }
    visits = seen + 1;
    inside.decrementAndGet();
  }

  public int overlaps() {
    return overlaps.get();
  }

  public long visits() {
    return visits;
  }
}
