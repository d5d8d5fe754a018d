package dev.rubato.fiber;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.quiet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.function.Action;
import dev.rubato.sync.ConditionVariable;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.Caller;
import dev.rubato.testing.Exclusion;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FiberSchedulerTest {
  private final List<Object> steps = new ArrayList<>();

  /** Runs the ready fiber that has the highest "priority" in its storage. */
  private static final class PriorityScheduler implements FiberScheduler {
    private final Queue<ScheduledFiber> ready =
        new PriorityQueue<>(Comparator.comparingInt(fiber -> -(Integer) fiber.get("priority")));

    @Override
    public void unblock(ScheduledFiber fiber) {
      ready.add(fiber);
    }

    @Override
    public ScheduledFiber next() {
      return ready.remove();
    }
  }

  private static void withScheduler(FiberScheduler scheduler, Action<?> body) throws Exception {
    Fiber.setScheduler(scheduler);
    body.run();
    Fiber.setScheduler(null);
  }

  @ParameterizedTest
  @EnumSource
  void aUsersSchedulerDecidesTheOrder(Caller caller) throws Throwable {
    CompletableFuture<Void> go = new CompletableFuture<>();
    caller.run(
        () ->
            withScheduler(
                new PriorityScheduler(),
                () -> {
                  for (int priority : List.of(2, 5, 1, 4, 3)) {
                    Fiber.schedule(
                        () -> {
                          Fiber.set("priority", priority);
                          go.join();
                          steps.add(priority);
                        });
                  }
                  go.complete(null);
                }));
    assertThat(steps).containsExactly(5, 4, 3, 2, 1);
  }

  @Test
  void aWaitInJdkCodeIsNotReportedAsAnEarlierOneThatKeptTheTurn() throws Throwable {
    EventLoop loop = new EventLoop();
    FiberScheduler noting =
        new FiberScheduler() {
          @Override
          public void block(ScheduledFiber fiber, Object blocker, Duration timeout) {
            steps.add(blocker + " " + timeout);
          }

          @Override
          public void unblock(ScheduledFiber fiber) {
            loop.unblock(fiber);
          }

          @Override
          public ScheduledFiber next() {
            return loop.next();
          }
        };
    Action<?> twoWaits =
        () -> {
          Fiber.blocking(() -> new ThreadQueue<>().pop(SHORT));
          Thread.sleep(LONG);
        };
    Caller.RUBY_THREAD.run(() -> withScheduler(noting, () -> Fiber.schedule(twoWaits).kill()));
    assertThat(steps).containsOnly("null null");
  }

  @ParameterizedTest
  @EnumSource
  void unmodifiedBlockingSuspendsOnlyTheFiberAndFibersNeverOverlap(Caller caller) throws Throwable {
    Exclusion section = new Exclusion();
    CountDownLatch allStarted = new CountDownLatch(50);
    ReentrantLock jdkLock = new ReentrantLock();
    Action<Exception> work =
        () -> {
          allStarted.countDown();
          allStarted.await();
          for (int i = 0; i < 20; i++) {
            section.visit();
            jdkLock.lock();
            try {
              Thread.sleep(Duration.ofNanos(i % 2 * 1_000L));
            } finally {
              jdkLock.unlock();
            }
          }
        };
    caller.run(
        () ->
            withScheduler(
                new EventLoop(), () -> IntStream.range(0, 50).forEach(_ -> Fiber.schedule(work))));
    assertThat(section.overlaps()).isZero();
    assertThat(section.visits()).isEqualTo(1_000);
  }

  @Test
  void theEndOfATimesliceSwitchesThreadsButNotFibers() throws Exception {
    GlobalLock.create(Duration.ofMillis(1))
        .run(
            () -> {
              Fiber.setScheduler(new EventLoop());
              for (String name : List.of("busy", "ready")) {
                Fiber.schedule(
                    () -> {
                      RubyThread.sleep(Duration.ZERO);
                      for (var other = RubyThread.start(() -> {}); other.isAlive(); ) {
                        GlobalLock.checkpoint();
                      }
                      RubyThread.pass();
                      GlobalLock.without(() -> RubyThread.pass());
                      steps.add(name);
                    });
              }
            });
    assertThat(steps).containsExactly("busy", "ready");
  }

  @Test
  void aSignalFromAnotherFiberEndsATimedConditionWaitAtOnce() throws Exception {
    Mutex mutex = new Mutex();
    ConditionVariable variable = new ConditionVariable();
    withScheduler(
        new EventLoop(),
        () -> {
          Fiber.schedule(() -> steps.add(mutex.synchronize(() -> variable.await(mutex, LONG))));
          Fiber.schedule(variable::signal);
        });
    assertThat(steps).containsExactly(true);
  }

  @Test
  void anInterruptedFiberHoldsItsMutexAgainBeforeItUnwinds() throws Exception {
    Mutex mutex = new Mutex();
    ConditionVariable variable = new ConditionVariable();
    withScheduler(
        new EventLoop(),
        () -> {
          ScheduledFiber waiter =
              Fiber.schedule(
                  () ->
                      mutex.synchronize(
                          () -> {
                            try {
                              variable.await(mutex);
                            } finally {
                              steps.add(mutex.isOwned());
                            }
                          }));
          Fiber.schedule(
              () ->
                  mutex.synchronize(
                      () -> {
                        waiter.kill();
                        Thread.sleep(SHORT);
                        steps.add(waiter.isAlive() ? "still waiting" : "unwound without it");
                      }));
        });
    assertThat(steps).containsExactly("still waiting", true);
  }

  @Test
  void fibersTheirThreadAndAnOutsiderCanAllStartThreadsAtOnce() throws Exception {
    AtomicInteger finished = new AtomicInteger();
    try (GlobalLock lock = GlobalLock.create()) {
      Action<?> startSome =
          () -> {
            for (int i = 0; i < 100; i++) {
              lock.start(finished::incrementAndGet).join();
            }
          };
      lock.start(
          () -> {
            Fiber.setScheduler(new EventLoop());
            Fiber.schedule(startSome);
            Fiber.schedule(startSome);
            startSome.run();
          });
      startSome.run();
    }
    assertThat(finished).hasValue(400);
  }

  @Test
  void aGeneratorThatBlocksSuspendsOnlyTheFiberThatReadsIt() throws Exception {
    ThreadQueue<String> queue = new ThreadQueue<>();
    withScheduler(
        new EventLoop(),
        () -> {
          Generator<String> items =
              Generator.of(
                  out -> {
                    out.yield(queue.pop());
                    out.yield(queue.pop());
                  });
          Fiber.schedule(
              () -> {
                steps.add(items.next());
                Fiber.schedule(() -> steps.add(items.next()));
                queue.push("second");
              });
          Fiber.schedule(() -> queue.push("first"));
        });
    assertThat(steps).containsExactly("first", "second");
  }

  private void sleepUntilKilled() throws InterruptedException {
    try {
      Thread.sleep(LONG);
    } finally {
      steps.add("unwound");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"start", "sleep", "unblock", "next", "close", "wrong fiber"})
  void aHookThatThrowsFailsItsThreadAfterTheFibersHaveUnwound(String broken) {
    FiberScheduler scheduler =
        new FiberScheduler() {
          private final EventLoop loop = new EventLoop();
          private int started;

          private void hook(String name) {
            if (name.equals(broken) && started > 1) {
              throw new UnsupportedOperationException(name);
            }
          }

          @Override
          public void start(ScheduledFiber fiber) {
            started++;
            hook("start");
          }

          @Override
          public void sleep(ScheduledFiber fiber, Duration duration) {
            hook("sleep");
          }

          @Override
          public void unblock(ScheduledFiber fiber) {
            hook("unblock");
            loop.unblock(fiber);
          }

          @Override
          public ScheduledFiber next() {
            hook("next");
            return broken.equals("wrong fiber") ? null : loop.next();
          }

          @Override
          public void close() {
            hook("close");
          }
        };
    RubyThread<Void> thread =
        quiet(
            () -> {
              Fiber.setScheduler(scheduler);
              ScheduledFiber sleeper = Fiber.schedule(this::sleepUntilKilled);
              Fiber.schedule(
                  () -> {
                    RubyThread.sleep(Duration.ZERO);
                    sleeper.kill();
                  });
              return null;
            });
    assertThatThrownBy(thread::join)
        .hasMessageContaining(broken.equals("wrong fiber") ? "next() must return" : broken);
    assertThat(steps).containsExactly("unwound");
  }

  @Test
  void killingTheThreadKillsItsFibersEvenOneThatIsBusy() throws Exception {
    CountDownLatch spinning = new CountDownLatch(1);
    RubyThread<Void> thread =
        RubyThread.start(
            () -> {
              Fiber.setScheduler(new EventLoop());
              Fiber.schedule(this::sleepUntilKilled);
              Fiber.schedule(
                  () -> {
                    RubyThread.sleep(Duration.ZERO);
                    spinning.countDown();
                    while (true) {
                      GlobalLock.checkpoint();
                    }
                  });
            });
    spinning.await();
    thread.kill();
    thread.join();
    assertThat(steps).containsExactly("unwound");
  }

  @Test
  void thePlainThreadThatEndsWithoutClosingStillHasItsFibersFinished() throws Exception {
    CompletableFuture<String> finished = new CompletableFuture<>();
    Thread.ofPlatform()
        .start(
            () -> {
              Fiber.setScheduler(new EventLoop());
              Fiber.schedule(
                  () -> {
                    Thread.sleep(SHORT);
                    finished.complete("finished");
                  });
            });
    assertThat(finished.get()).isEqualTo("finished");
  }

  @Test
  void aScheduledFibersFailureIsReported() throws Exception {
    withScheduler(
        new EventLoop(),
        () ->
            Fiber.schedule(
                () -> {
                  Thread.currentThread().setUncaughtExceptionHandler((_, e) -> steps.add(e));
                  throw new IOException();
                }));
    assertThat(steps).singleElement().isInstanceOf(IOException.class);
  }
}
