package dev.rubato.internal.engine.support;

import java.util.function.BooleanSupplier;

/**
 * One thread's habit of spinning before it sleeps. A spin that outlasts the other side's wake-up
 * lets two threads converse without the kernel; one that fails only burns a core, so each failure
 * doubles the number of waits that go without.
 */
public final class Spinner {
  private static final long SPIN_NANOS = 50_000;
  private static final int POLLS_PER_CLOCK_READ = 16;
  private static final long CLOCK_READ_NANOS = 25;
  private static final int MAX_SKIPS = 63;

  private static final boolean ALONE = Runtime.getRuntime().availableProcessors() == 1;

  private int penalty;
  private int skipsLeft;

  /** Polls for a moment, or not at all. Returns whether the condition came true. */
  public boolean spinUntil(BooleanSupplier condition) {
    if (ALONE) {
      return false;
    }
    if (skipsLeft > 0) {
      skipsLeft--;
      return false;
    }
    if (spin(condition, SPIN_NANOS)) {
      penalty = 0;
      return true;
    }
    skipsLeft = penalty;
    penalty = Math.min(2 * penalty + 1, MAX_SKIPS);
    return false;
  }

  /** Does nothing for up to {@code nanos}, even under a tool that stops the clock. */
  public static void pause(long nanos) {
    long start = System.nanoTime();
    for (long reads = nanos / CLOCK_READ_NANOS; reads > 0; reads--) {
      if (System.nanoTime() - start >= nanos) {
        return;
      }
      Thread.onSpinWait();
    }
  }

  /** Polls for about {@code nanos}. Returns whether the condition came true. */
  public static boolean spin(BooleanSupplier condition, long nanos) {
    long start = System.nanoTime();
    do {
      for (int i = 0; i < POLLS_PER_CLOCK_READ; i++) {
        if (condition.getAsBoolean()) {
          return true;
        }
        Thread.onSpinWait();
      }
    } while (System.nanoTime() - start < nanos);
    return false;
  }
}
