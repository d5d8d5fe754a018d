package dev.rubato.fiber;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.RubyThread;
import dev.rubato.internal.engine.support.Spinner;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.Caller;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A fiber that a plain thread resumes again and again, and that stays mounted between the turns.
 */
class TightLoopTest {
  private static final int RUN = 50;

  private static Generator<Integer> naturals() {
    return Generator.of(
        out -> {
          for (int i = 0; ; i++) {
            out.yield(i);
          }
        });
  }

  private static void read(Generator<Integer> numbers, AtomicInteger expected, int count) {
    int wrong = 0;
    for (int i = 0; i < count; i++) {
      wrong += numbers.next() == expected.getAndIncrement() ? 0 : 1;
    }
    assertThat(wrong).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"PLATFORM_THREAD", "VIRTUAL_THREAD"})
  void anythingMayFollowARunOfResumes(Caller caller) throws Throwable {
    caller.run(
        () -> {
          Random random = new Random(1);
          Generator<Integer> numbers = naturals();
          Generator<Integer> others = naturals();
          AtomicInteger next = new AtomicInteger();
          AtomicInteger nextOther = new AtomicInteger();
          List<Runnable> sequels =
              List.of(
                  () -> Spinner.pause(random.nextInt(8_000)),
                  () -> read(others, nextOther, random.nextInt(RUN)),
                  () -> Fiber.create((_, _) -> numbers.hasNext()).resume(null),
                  () -> {
                    Fiber.setScheduler(new EventLoop());
                    Fiber.schedule(() -> read(numbers, next, 2));
                    Fiber.setScheduler(null);
                  },
                  () -> {
                    numbers.rewind();
                    next.set(0);
                  });
          for (int round = 0; round < 5_000; round++) {
            read(numbers, next, random.nextInt(RUN));
            sequels.get(random.nextInt(sequels.size())).run();
          }
        });
  }

  @Test
  void theFiberMayWakeOthersAndWaitForThem() throws Exception {
    ThreadQueue<Integer> there = new ThreadQueue<>();
    ThreadQueue<Integer> back = new ThreadQueue<>();
    RubyThread<Void> echo =
        RubyThread.start(
            () -> {
              for (Integer item = there.pop(); item != null; item = there.pop()) {
                back.push(item);
              }
            });
    Generator<Integer> numbers =
        Generator.of(
            out -> {
              for (int i = 0; ; i++) {
                if (i % RUN == 0) {
                  there.push(i);
                }
                out.yield(i % RUN == RUN - 1 ? back.take() + RUN - 1 : i);
              }
            });
    try (there) {
      read(numbers, new AtomicInteger(), 1_000 * RUN);
    }
    echo.join();
  }

  @Test
  void theResumerKeepsItsMonitorAndItsInterruptReachesAWait() throws Throwable {
    Object monitor = new Object();
    Generator<Integer> numbers =
        Generator.of(
            out -> {
              for (int i = 0; i < 1_000 * RUN; i++) {
                out.yield(i);
              }
              Thread.sleep(LONG);
            });
    Caller.PLATFORM_THREAD.run(
        () -> {
          synchronized (monitor) {
            Thread.currentThread().interrupt();
            AtomicInteger next = new AtomicInteger();
            assertThatThrownBy(() -> read(numbers, next, Integer.MAX_VALUE))
                .hasCauseInstanceOf(InterruptedException.class);
            assertThat(Thread.holdsLock(monitor)).isTrue();
          }
        });
  }

  @Test
  void aFiberThatIsDroppedAfterARunIsCollected() {
    Generator<Thread> runners =
        Generator.of(
            out -> {
              while (true) {
                out.yield(Thread.currentThread());
              }
            });
    for (int i = 0; i < 1_000 * RUN; i++) {
      runners.next();
    }
    WeakReference<Thread> fiber = new WeakReference<>(runners.next());
    runners = null;
    until(
        () -> {
          System.gc();
          return fiber.refersTo(null);
        });
  }
}
