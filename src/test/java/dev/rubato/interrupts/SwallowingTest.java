package dev.rubato.interrupts;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.KilledError;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Action;
import dev.rubato.race.Races;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.Warnings;
import java.nio.channels.Selector;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What {@link EveryInterruptTest} does not cross: loops, nesting, the log and the explorer. */
class SwallowingTest {
  private final ThreadQueue<String> queue = new ThreadQueue<>();

  @Test
  void aRetryLoopIsStruckUntilItGivesUp() throws Exception {
    AtomicInteger kills = new AtomicInteger();
    RubyThread<String> thread =
        parked(
            () -> {
              while (kills.get() < 3) {
                try {
                  queue.pop();
                } catch (KilledError _) {
                  kills.incrementAndGet();
                }
              }
              return "gave up";
            });
    thread.kill();
    assertThat(thread.value()).isNull();
    assertThat(kills).hasValue(3);
  }

  @Test
  void aThreadThatCannotBeEndedIsNamedInTheLog() throws Exception {
    AtomicBoolean stubborn = new AtomicBoolean(true);
    try (Warnings warnings = new Warnings()) {
      RubyThread<Void> thread = parked(() -> sleepWhile(stubborn));
      thread.setName("the stubborn one");
      thread.kill();
      assertThat(warnings.about("the stubborn one")).contains("was killed", "sleepWhile");
      stubborn.set(false);
      thread.join();
    }
  }

  private static void sleepWhile(AtomicBoolean stubborn) {
    while (stubborn.get()) {
      try {
        Thread.sleep(LONG);
      } catch (InterruptedException _) {
        // It tries again.
      }
    }
  }

  @Test
  void aTimeLimitInsideAFinallyBlockStillRunsOut() throws Exception {
    AtomicBoolean expired = new AtomicBoolean();
    RubyThread<Void> thread =
        parked(
            () -> {
              try {
                RubyThread.stop();
              } finally {
                assertThatThrownBy(() -> Timeouts.call(SHORT, queue::pop))
                    .isInstanceOf(TimeoutExpiredException.class);
                expired.set(true);
              }
            });
    thread.kill();
    thread.join();
    assertThat(expired).isTrue();
  }

  @Test
  void aLockThatCleanUpMakesIsWaitedFor() throws Exception {
    RubyThread<Void> thread =
        parked(
            () -> {
              try {
                RubyThread.stop();
              } finally {
                try (GlobalLock lock = GlobalLock.create()) {
                  lock.start(() -> queue.push(Timeouts.call(LONG, () -> "flushed")));
                }
              }
            });
    thread.kill();
    thread.join();
    assertThat(queue).containsExactly("flushed");
  }

  @Test
  void aTimeLimitLeavesNothingBehindAfterItWasSwallowed() throws Exception {
    assertThatThrownBy(() -> Timeouts.run(SHORT, () -> Swallow.FUTURE_TASK.around(queue::pop)))
        .isInstanceOf(TimeoutExpiredException.class);

    queue.push("next");
    assertThat(queue.pop()).isEqualTo("next");
    assertThat(Thread.interrupted()).isFalse();
  }

  @Test
  void aBlockThatReadsTheFlagThroughALambdaDoesNotReturnAsIfItHadFinished() {
    BooleanSupplier stop = () -> Thread.currentThread().isInterrupted();
    List<Action<?>> blocks =
        List.of(
            () -> {
              while (!stop.getAsBoolean()) {
                compute();
              }
            },
            () ->
                Stream.generate(() -> 0)
                    .takeWhile(_ -> !stop.getAsBoolean())
                    .forEach(_ -> compute()),
            () -> {
              try (Selector selector = Selector.open()) {
                selector.select();
              }
            });
    for (Action<?> block : blocks) {
      assertThatThrownBy(() -> Timeouts.run(SHORT, block))
          .isInstanceOf(TimeoutExpiredException.class);
    }
  }

  private static void compute() {
    for (long start = System.nanoTime(); System.nanoTime() - start < 1_000_000; ) {
      Thread.onSpinWait();
    }
  }

  @Test
  void aSwallowedKillComesAgainInEverySchedule() {
    assertThat(
            Races.outcomes(
                () -> {
                  ThreadQueue<String> empty = new ThreadQueue<>();
                  RubyThread<String> thread =
                      RubyThread.start(
                          () -> {
                            try {
                              empty.pop();
                            } catch (KilledError _) {
                              // It waits again.
                            }
                            return empty.pop();
                          });
                  thread.kill();
                  return "" + thread.value();
                }))
        .containsExactly("null");
  }
}
