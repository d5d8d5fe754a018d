package dev.rubato.internal.engine;

import java.util.concurrent.TimeUnit;

/**
 * Runs a storm of small messages on one carrier, when that is faster than on all. A Ractor that
 * changes cores takes its stack and its port along, which can cost more than a short turn gains.
 * Whether it does depends on the program and the machine, so {@link Trials} tries both.
 */
final class Throttle {
  /** It is a storm while every busy carrier switches often, and receives at least this often. */
  private static final long MESSAGE_NANOS = 4_000;

  private static final long WINDOW_NANOS = TimeUnit.MICROSECONDS.toNanos(900);

  private final Trials trials = new Trials();
  private long windowBegan;

  /** Follows each of the watchdog's looks at the carriers. */
  void observe(Carrier[] carriers, long now) {
    long elapsed = now - windowBegan;
    if (elapsed < WINDOW_NANOS) {
      return;
    }
    windowBegan = now;
    long messages = 0;
    int busy = 0;
    boolean storm = true;
    for (Carrier carrier : carriers) {
      int received = carrier.watch.takeReceived();
      messages += received;
      if (!carrier.isResting()) {
        busy++;
        storm &= carrier.watch.isBrisk() && received * MESSAGE_NANOS >= elapsed;
      }
    }
    boolean wasNarrow = trials.isNarrow();
    if (storm && busy >= (wasNarrow ? 1 : 2)) {
      trials.noteStorm((double) messages / elapsed);
    } else {
      trials.noteCalm();
    }
    if (trials.isNarrow() && !wasNarrow) {
      narrow(carriers);
    } else if (wasNarrow && !trials.isNarrow()) {
      CarrierPool.setWidth(CarrierPool.PARALLELISM);
    }
  }

  private static void narrow(Carrier[] carriers) {
    CarrierPool.setWidth(1);
    boolean keptOne = false;
    for (Carrier carrier : carriers) {
      if (keptOne) {
        carrier.excuse();
      }
      keptOne |= !carrier.isResting();
    }
  }
}
