package dev.rubato.internal.engine.interrupt;

import dev.rubato.error.KilledError;
import dev.rubato.error.TimeLimitError;
import dev.rubato.internal.engine.carrier.Alarms;
import dev.rubato.internal.engine.support.Reports;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Names, in the log, the threads that an interrupt has not ended. */
final class Survivors {
  private static final long GATHERING_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private record Survivor(Interruptible fiber, Throwable interrupt, long millis) {
    @Override
    public String toString() {
      String what =
          switch (interrupt) {
            case KilledError _ -> "was killed or stopped";
            case TimeLimitError _ -> "ran out of time";
            default -> "was sent a " + interrupt.getClass().getName();
          };
      return "A thread %s %d ms ago, and goes on.\n".formatted(what, millis);
    }
  }

  /** Only the errands use it. */
  private static final List<Survivor> SURVIVORS = new ArrayList<>();

  private Survivors() {}

  /** Those of one moment share a warning. */
  static void report(Interruptible fiber, Throwable interrupt, long nanos) {
    SURVIVORS.add(new Survivor(fiber, interrupt, TimeUnit.NANOSECONDS.toMillis(nanos)));
    if (SURVIVORS.size() == 1) {
      Alarms.set(GATHERING_NANOS, _ -> tellOfSurvivors());
    }
  }

  private static void tellOfSurvivors() {
    List<Survivor> all = List.copyOf(SURVIVORS);
    SURVIVORS.clear();
    StringBuilder text = new StringBuilder(Reports.stacks(all, one -> one + one.fiber.stack()));
    if (all.size() > Reports.MOST_STACKS) {
      List<String> others =
          all.stream().skip(Reports.MOST_STACKS).map(one -> one.fiber.name()).distinct().toList();
      text.append("So do %d more, in %s.\n".formatted(all.size() - Reports.MOST_STACKS, others));
    }
    text.append(
        """
        An interrupt needs a checkpoint or a wait that it can end. If the code catches it, throw it \
        again; if it is cleaning up, give that a time limit.\
        """);
    Reports.warn(text.toString());
  }
}
