package dev.rubato.internal.engine;

import java.util.concurrent.TimeUnit;

/**
 * Decides whether a storm of small messages runs on all carriers or on one. A Ractor that changes
 * cores takes its stack and its port along, which can cost more than a short turn gains. Whether it
 * does depends on the program and the machine, so the watchdog tries both and keeps the faster.
 */
final class Throttle {
  /** It is a storm while every busy carrier switches often, and receives at least this often. */
  private static final long MESSAGE_NANOS = 4_000;

  private static final long WINDOW_NANOS = TimeUnit.MICROSECONDS.toNanos(900);

  /** Each trial that changes nothing doubles the number of windows to the next, up to this. */
  private static final int LONGEST_INTERVAL = 256;

  /** One core needs this many windows to gather what some thousand Ractors keep in the others. */
  private static final int NARROWING_WINDOWS = 4;

  private long windowBegan;

  /** So many windows still prove nothing, because the last change has left the caches cold. */
  private int unsettled;

  private boolean narrow;
  private boolean narrowIsFaster;

  /** Messages a nanosecond in the way that is thought to be faster, of late. */
  private double usualRate;

  private int interval = 1;
  private int windowsSinceTrial;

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
    if (!storm || busy < (narrow ? 1 : 2)) {
      choose(false, carriers);
      unsettled = 1;
    } else if (unsettled > 0) {
      unsettled--;
      if (narrowIsFaster && windowsSinceTrial < interval) {
        choose(true, carriers);
      }
    } else {
      choose(weigh((double) messages / elapsed), carriers);
    }
  }

  /** Takes in a window's rate. Returns whether the next window should be narrow. */
  private boolean weigh(double rate) {
    if (narrow == narrowIsFaster) {
      usualRate = (usualRate + rate) / 2;
      return narrowIsFaster != (++windowsSinceTrial >= interval);
    }
    windowsSinceTrial = 0;
    if (rate > usualRate) {
      narrowIsFaster = narrow;
      usualRate = rate;
      interval = 2;
    } else {
      interval = Math.min(2 * interval, LONGEST_INTERVAL);
    }
    return narrowIsFaster;
  }

  private void choose(boolean one, Carrier[] carriers) {
    if (one == narrow) {
      return;
    }
    narrow = one;
    unsettled = one ? NARROWING_WINDOWS : 1;
    CarrierPool.setWidth(one ? 1 : CarrierPool.PARALLELISM);
    if (one) {
      boolean keptOne = false;
      for (Carrier carrier : carriers) {
        if (keptOne) {
          carrier.excuse();
        }
        keptOne |= !carrier.isResting();
      }
    }
  }
}
