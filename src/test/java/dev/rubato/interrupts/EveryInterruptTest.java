package dev.rubato.interrupts;

import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.interrupts.Victim.Running;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.Warnings;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Crosses each wait with each interrupt, each kind of thread and each way to swallow it. */
class EveryInterruptTest {
  private enum Interrupt {
    /** A kill, a stop or a cancel, as the victim has it. */
    KILL,
    RAISE,
    TIME_LIMIT,
    ABORT_ON_EXCEPTION
  }

  /** Longer than any interrupt waits before it comes again. */
  private static final Duration CLEAN_UP = Duration.ofMillis(1200);

  private static final class Blow extends RuntimeException {}

  private static final class Trial {
    private final Wait wait;
    private final Interrupt interrupt;
    private final Victim victim;
    private final Swallow swallow;

    /** The wait that follows the swallowing, or null if the body returns. */
    private final Wait next;

    private final ThreadQueue<Blow> fuse = new ThreadQueue<>();
    private volatile Thread waiter;
    private volatile boolean cleanedUp;

    Trial(Wait wait, Interrupt interrupt, Victim victim, Swallow swallow, Wait next) {
      this.wait = wait;
      this.interrupt = interrupt;
      this.victim = victim;
      this.swallow = swallow;
      this.next = next;
    }

    boolean makesSense() {
      boolean swallows = swallow.handlesExceptions();
      return (swallows || next == null)
          && switch (interrupt) {
            case KILL -> victim.canBeKilled();
            case RAISE -> victim.takesRaises() && !swallows;
            case TIME_LIMIT -> true;
            case ABORT_ON_EXCEPTION ->
                victim != Victim.TASK
                    && !swallows
                    && (victim.canBeKilled() || swallow != Swallow.WRAPPED_IN_AN_ERROR);
          };
    }

    private Object body() throws Exception {
      if (interrupt == Interrupt.ABORT_ON_EXCEPTION) {
        RubyThread<Void> failing = GlobalLock.none().start(this::failWhenTold);
        failing.setReportOnException(false);
        failing.setAbortOnException(true);
        if (!victim.canBeKilled()) {
          // A plain thread has no edge at which Rubato could throw, so it gets it at its next wait.
          try {
            work();
          } catch (InterruptedException | IOException answerOfTheJdk) {
            // It only stands for the raise.
          }
          RubyThread.stop();
        }
      }
      return interrupt == Interrupt.TIME_LIMIT ? Timeouts.call(SHORT, this::work) : work();
    }

    private void failWhenTold() throws InterruptedException {
      throw fuse.pop();
    }

    private Object work() throws Exception {
      try {
        waiter = Thread.currentThread();
        swallow.around(wait.action);
        if (next != null) {
          next.action.run();
        }
        return "finished";
      } finally {
        // Where code leaves the flag set, no wait of the JDK's can know that it need not end.
        if (wait.leavesTheFlagSet() || swallow == Swallow.CATCH_AND_SET_THE_FLAG) {
          RubyThread.sleep(CLEAN_UP);
        } else {
          Thread.sleep(CLEAN_UP);
        }
        cleanedUp = true;
      }
    }

    /** Returns what is wrong, or null. */
    String run() throws Exception {
      Running running = victim.start(this::body);
      if (interrupt != Interrupt.TIME_LIMIT) {
        until(() -> waiter != null && isWaiting(waiter));
      }
      switch (interrupt) {
        case KILL -> running.kill().run();
        case RAISE -> running.raise().accept(new Blow());
        case ABORT_ON_EXCEPTION -> fuse.push(new Blow());
        case TIME_LIMIT -> {}
      }
      Object outcome = outcomeOf(running);
      Object expected =
          switch (interrupt) {
            case KILL -> "killed";
            case TIME_LIMIT -> TimeoutExpiredException.class;
            case RAISE, ABORT_ON_EXCEPTION -> Blow.class;
          };
      if (!expected.equals(outcome)) {
        return "ended with " + outcome;
      }
      return cleanedUp || waiter == null ? null : "its finally block was cut short";
    }

    private boolean isWaiting(Thread thread) {
      StackTraceElement[] stack = thread.getStackTrace();
      return thread.getState() == Thread.State.WAITING
          || thread.getState() == Thread.State.TIMED_WAITING
          || (stack.length > 0 && stack[0].getMethodName().equals("accept"))
          || (thread.isVirtual() && Stream.of(stack).anyMatch(Trial::isAFiberSwitch));
    }

    private static boolean isAFiberSwitch(StackTraceElement frame) {
      return frame.getMethodName().equals("suspendFor");
    }

    private static Object outcomeOf(Running running) {
      try {
        Object value = running.outcome().call();
        return value == null ? "killed" : value;
      } catch (Throwable thrown) {
        Throwable cause = thrown;
        while (cause.getCause() != null) {
          cause = cause.getCause();
        }
        return cause.getClass();
      }
    }

    @Override
    public String toString() {
      return "%s of %s, swallowing %s%s"
          .formatted(interrupt, victim, swallow, next == null ? "" : ", then " + next);
    }
  }

  private static List<Trial> trialsOf(Wait wait) {
    List<Trial> trials = new ArrayList<>();
    for (Interrupt interrupt : Interrupt.values()) {
      for (Victim victim : Victim.values()) {
        for (Swallow swallow : Swallow.values()) {
          Stream.of(null, wait, Wait.THREAD_SLEEP, Wait.QUEUE_POP)
              .distinct()
              .forEach(next -> trials.add(new Trial(wait, interrupt, victim, swallow, next)));
        }
      }
    }
    return trials.stream().filter(Trial::makesSense).toList();
  }

  @ParameterizedTest
  @EnumSource
  void theInterruptEndsTheBodyAndSparesItsCleanUp(Wait wait) throws Exception {
    List<Trial> trials = trialsOf(wait);
    List<String> faults = new ArrayList<>();
    try (Warnings _ = new Warnings()) {
      List<Future<String>> results = trials.stream().map(EveryInterruptTest::start).toList();
      long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(Long.getLong("deadline", 90));
      for (int i = 0; i < trials.size(); i++) {
        String fault = faultOf(results.get(i), deadline);
        if (fault != null) {
          faults.add(trials.get(i) + ": " + fault);
        }
      }
    }
    assertThat(faults).isEmpty();
  }

  private static Future<String> start(Trial trial) {
    FutureTask<String> result = new FutureTask<>(trial::run);
    Thread.startVirtualThread(result);
    return result;
  }

  private static String faultOf(Future<String> result, long deadline) throws Exception {
    try {
      return result.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      return "hangs";
    }
  }
}
