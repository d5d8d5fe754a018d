package dev.rubato.internal.engine;

import dev.rubato.error.KilledError;
import dev.rubato.error.TimeLimitError;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells the user about one thread or fiber that keeps others from running. */
final class Reports {
  /** A warning shows at most so many stacks. */
  static final int MOST_STACKS = 10;

  private static final long GATHERING_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  /** A thread that is lost, until there is memory to say so. */
  private static volatile @Nullable LogicalThread lost;

  private record Survivor(Context fiber, Throwable interrupt, long millis) {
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

  private static final List<Survivor> SURVIVORS = new ArrayList<>();

  private Reports() {}

  /**
   * For a strand that ran out of memory as it unmounted. The JDK sets the timer of a timed wait at
   * that point and, if it cannot, leaves the thread in a state from which nothing wakes it.
   */
  static void noteIfLost(Strand strand) {
    if (strand.thread().isAlive()) {
      strand.home.lost = true;
      lost = strand.home;
    }
  }

  /** For the watchdog, which tries again if this runs out of memory. */
  static void tellOfLoss() {
    LogicalThread thread = lost;
    if (thread != null) {
      inBackground(() -> log(stack(thread.running())));
      lost = null;
    }
  }

  /** Names a thread that an interrupt has not ended. Those of one moment share a warning. */
  static void survivor(Context fiber, Throwable interrupt, long nanos) {
    synchronized (SURVIVORS) {
      SURVIVORS.add(new Survivor(fiber, interrupt, TimeUnit.NANOSECONDS.toMillis(nanos)));
      if (SURVIVORS.size() == 1) {
        Alarms.set(GATHERING_NANOS, _ -> tellOfSurvivors());
      }
    }
  }

  private static void tellOfSurvivors() {
    List<Survivor> all;
    synchronized (SURVIVORS) {
      all = List.copyOf(SURVIVORS);
      SURVIVORS.clear();
    }
    StringBuilder text = new StringBuilder();
    all.stream().limit(MOST_STACKS).forEach(one -> text.append(one).append(stack(one.fiber)));
    if (all.size() > MOST_STACKS) {
      List<String> others =
          all.stream().skip(MOST_STACKS).map(one -> one.fiber.home.name()).distinct().toList();
      text.append("So do %d more, in %s.\n".formatted(all.size() - MOST_STACKS, others));
    }
    text.append(
        """
        An interrupt needs a checkpoint or a wait that it can end. If the code catches it, throw it \
        again; if it is cleaning up, give that a time limit.\
        """);
    warn(text.toString());
  }

  static void hog(Strand fiber, long nanos) {
    inBackground(
        () ->
            log(
                """
                A scheduled fiber has kept the others of its thread waiting for %d ms.
                %sLet them run with RubyThread.sleep(Duration.ZERO), or move the work to a \
                RubyThread or a Ractor.\
                """
                    .formatted(TimeUnit.NANOSECONDS.toMillis(nanos), stack(fiber, "is in"))));
  }

  /** The watchdog must not log, since a thread that is held up may have the logger's own lock. */
  private static void inBackground(Runnable report) {
    Thread.ofPlatform().daemon().name("rubato-report").start(report);
  }

  /** Logs a warning, and never waits for the logger. */
  static void warn(String message) {
    inBackground(() -> log(message));
  }

  private static void log(String message) {
    System.getLogger("dev.rubato").log(Level.WARNING, message);
  }

  static String stack(Strand strand, String role) {
    return stack(strand.home.name(), strand.thread(), role);
  }

  /** Returns the stacks of the first few. */
  static String stacks(List<Context> fibers) {
    return fibers.stream().limit(MOST_STACKS).map(Reports::stack).collect(Collectors.joining());
  }

  static String stack(Context fiber) {
    LogicalThread thread = fiber.home;
    // Asking for the stack of a lost thread would never return.
    return thread.lost
        ? "\"%s\" will never wake: the heap was full when the JDK set the timer of its wait.\n"
            .formatted(thread.name())
        : stack(thread.name(), fiber.thread(), "is in");
  }

  static String stack(String name, Thread thread, String role) {
    StringBuilder text = new StringBuilder();
    text.append('"').append(name).append("\" ").append(role).append(":\n");
    for (StackTraceElement frame : thread.getStackTrace()) {
      text.append("\tat ").append(frame).append('\n');
    }
    return text.toString();
  }
}
