package dev.rubato.internal.engine.thread;

import dev.rubato.internal.engine.interrupt.Interruptible;
import dev.rubato.internal.engine.support.Errands;
import dev.rubato.internal.engine.support.Reports;
import java.util.concurrent.TimeUnit;

/** The watchdog's record of one fiber scheduler. */
final class HogWatch {
  private static final long HOG_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private int dispatch;
  private long since;
  private boolean reported;

  /** Takes one look at a running fiber, and reports it once if it has long kept others waiting. */
  void observe(Interruptible running, int dispatches, boolean othersWait, long now) {
    if (dispatches != dispatch || !othersWait) {
      dispatch = dispatches;
      since = now;
      reported = false;
    } else if (now - since >= HOG_NANOS && !reported) {
      reported = true;
      long millis = TimeUnit.NANOSECONDS.toMillis(now - since);
      Errands.add(
          () ->
              Reports.warn(
                  """
      A scheduled fiber has kept the others of its thread waiting for %d ms.
      %sLet them run with RubyThread.sleep(Duration.ZERO), or move the work to a RubyThread or a \
      Ractor.\
      """
                      .formatted(millis, running.stack())));
    }
  }
}
