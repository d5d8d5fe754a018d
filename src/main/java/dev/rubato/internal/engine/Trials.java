package dev.rubato.internal.engine;

/**
 * Learns, one window of time after another, whether a storm of messages is faster narrow (on one
 * carrier) or wide (on all). It keeps to the faster way, and tries the other ever more seldom.
 */
final class Trials {
  /** Each trial that changes nothing doubles the number of windows to the next, up to this. */
  static final int LONGEST_INTERVAL = 256;

  /** One core needs this many windows to gather what some thousand Ractors keep in the others. */
  static final int NARROWING_WINDOWS = 4;

  /** So many windows still prove nothing, because the last change has left the caches cold. */
  private int unsettled;

  private boolean narrow;
  private boolean narrowIsFaster;

  /** The rate of the way that is thought to be faster, of late. Zero before the first storm. */
  private double usualRate;

  private int interval = 1;
  private int windowsSinceTrial;

  /** Whether the next window should be narrow. */
  boolean isNarrow() {
    return narrow;
  }

  /** Takes in a window without a storm. Other work always gets every carrier. */
  void noteCalm() {
    narrow = false;
    unsettled = 1;
  }

  /** Takes in a window of storm, and the rate at which it delivered messages. */
  void noteStorm(double rate) {
    if (unsettled == 0) {
      choose(weigh(rate));
    } else {
      unsettled--;
      if (narrowIsFaster && windowsSinceTrial < interval) {
        choose(true);
      }
    }
  }

  /** Returns whether the next window should be narrow. */
  private boolean weigh(double rate) {
    if (narrow == narrowIsFaster) {
      usualRate = usualRate == 0 ? rate : (usualRate + rate) / 2;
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

  private void choose(boolean one) {
    if (one != narrow) {
      narrow = one;
      unsettled = one ? NARROWING_WINDOWS : 1;
    }
  }
}
