package dev.rubato.internal.engine;

import java.util.concurrent.TimeUnit;

/** The watchdog's record of one fiber scheduler. */
final class HogWatch {
  private static final long HOG_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final Gate gate;
  private int dispatch;
  private long since;
  private boolean reported;

  HogWatch(Gate gate) {
    this.gate = gate;
  }

  /** Takes one look at a running fiber, and reports it once if it has long kept others waiting. */
  void observe(Strand running, long now) {
    if (gate.dispatches != dispatch || gate.backlog.get() == 0) {
      dispatch = gate.dispatches;
      since = now;
      reported = false;
    } else if (now - since >= HOG_NANOS && !reported) {
      reported = true;
      Reports.hog(running, now - since);
    }
  }
}
