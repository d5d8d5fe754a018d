package dev.rubato.fiber;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.quiet;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.DeadlockException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Action;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.sync.Mutex;
import dev.rubato.testing.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A raise, a kill or a timeout waits until a scheduler's hook has returned. */
class RaiseInAHookTest {
  private final List<String> steps = new ArrayList<>();

  /** Runs an action in each call of one hook. */
  private record Hooked(String hook, Action<?> action, EventLoop loop) implements FiberScheduler {
    Hooked(String hook, Action<?> action) {
      this(hook, action, new EventLoop());
    }

    private void enter(String name) {
      try {
        if (name.equals(hook)) {
          action.run();
        }
      } catch (Exception e) {
        throw Failures.sneak(e);
      }
    }

    @Override
    public void start(ScheduledFiber fiber) {
      enter("start");
    }

    @Override
    public void unblock(ScheduledFiber fiber) {
      enter("unblock");
      loop.unblock(fiber);
    }

    @Override
    public ScheduledFiber next() {
      enter("next");
      return loop.next();
    }

    @Override
    public void close() {
      enter("close");
    }
  }

  private static void sleepLong() throws InterruptedException {
    RubyThread.sleep(LONG);
  }

  @ParameterizedTest
  @ValueSource(strings = {"unblock", "next", "close"})
  void aKillOutlastsALoopThatIsUnwindingForAnEarlierRaise(String hook) throws Exception {
    RuntimeException earlier = new IllegalStateException("raised");
    quiet(
            () -> {
              RubyThread<?> self = RubyThread.current();
              Fiber.setScheduler(new Hooked(hook, self::kill));
              Fiber.schedule(RaiseInAHookTest::sleepLong);
              Fiber.schedule(() -> self.raise(earlier));
              try {
                Fiber.setScheduler(null);
              } catch (IllegalStateException e) {
                steps.add(e.getMessage());
              }
              GlobalLock.checkpoint();
              return steps.add("went on");
            })
        .join();
    assertThat(steps).containsExactly("raised");
  }

  @Test
  void aHookThatCatchesEverythingDoesNotCatchAKill() throws Exception {
    Action<?> careless =
        () -> {
          try {
            RubyThread.current().kill();
            Thread.sleep(SHORT);
            steps.add("hook ended");
          } catch (Throwable t) {
            steps.add("caught");
          }
        };
    RubyThread.start(
            () -> {
              Fiber.setScheduler(new Hooked("start", careless));
              Fiber.schedule(() -> {});
              GlobalLock.checkpoint();
              steps.add("went on");
            })
        .join();
    assertThat(steps).containsExactly("hook ended");
  }

  /** Runs a fiber under a scheduler whose start hook does this for the fibers that it starts. */
  private void inAFiberWhoseHook(Action<?> hook, Action<?> body) throws Exception {
    Action<?> inTheFiber =
        () -> {
          if (Context.self().track().gate() != null) {
            hook.run();
            steps.add("hook ended");
          }
        };
    RubyThread.start(
            () -> {
              Fiber.setScheduler(new Hooked("start", inTheFiber));
              Fiber.schedule(
                  () -> {
                    RubyThread.sleep(Duration.ZERO);
                    body.run();
                  });
              Fiber.setScheduler(null);
              steps.add("thread ended");
            })
        .join();
  }

  private static void startAFiberAndSleep() throws InterruptedException {
    Fiber.schedule(() -> {});
    sleepLong();
  }

  @Test
  void aFiberThatIsKilledInAHookEndsAlone() throws Exception {
    inAFiberWhoseHook(
        () -> {
          Context.self().track().kill();
          GlobalLock.checkpoint();
        },
        RaiseInAHookTest::startAFiberAndSleep);
    assertThat(steps).containsExactly("hook ended", "thread ended");
  }

  @Test
  void aTimeoutThatRunsOutInAHookReachesItsOwnBlock() throws Exception {
    inAFiberWhoseHook(
        () -> {
          until(Context.self().track()::hasPendingRaise);
          GlobalLock.checkpoint();
        },
        () -> {
          assertThatThrownBy(() -> Timeouts.run(SHORT, RaiseInAHookTest::startAFiberAndSleep))
              .isInstanceOf(TimeoutExpiredException.class);
          steps.add("expired");
        });
    assertThat(steps).endsWith("expired", "thread ended"); // It may run out before the hook, too.
  }

  @Test
  void aHooksOwnTimeoutFiresInsideIt() throws Exception {
    inAFiberWhoseHook(
        () ->
            assertThatThrownBy(() -> Timeouts.run(SHORT, RaiseInAHookTest::sleepLong))
                .isInstanceOf(TimeoutExpiredException.class),
        () -> Fiber.schedule(() -> {}));
    assertThat(steps).containsExactly("hook ended", "thread ended");
  }

  @Test
  void aRaiseThatCutAWaitShortOutlastsAHook() {
    RuntimeException raised = new IllegalStateException();
    RubyThread<Void> thread =
        Waits.parked(
            () -> {
              Fiber.setScheduler(new Hooked("close", () -> {}));
              try {
                Thread.sleep(LONG);
              } catch (InterruptedException e) {
                steps.add("swallowed");
              }
            });
    thread.raise(raised);
    assertThatThrownBy(thread::join).isSameAs(raised);
  }

  @Test
  void aTimeoutThatHasToWaitForAHookDoesNotHideItsDeadlock() {
    Mutex mutex = new Mutex();
    RubyThread<Void> thread =
        quiet(
            () -> {
              mutex.lock();
              RubyThread<Void> rival = Waits.parked(() -> mutex.synchronize(() -> {}));
              Fiber.setScheduler(new Hooked("close", rival::join));
              Timeouts.run(LONG, () -> Fiber.setScheduler(null));
              return null;
            });
    assertThatThrownBy(thread::join).isInstanceOf(DeadlockException.class);
  }

  @Test
  void aHookCannotReplaceItsScheduler() {
    RubyThread<Void> thread =
        quiet(
            () -> {
              Fiber.setScheduler(new Hooked("unblock", () -> Fiber.setScheduler(null)));
              Fiber.schedule(() -> RubyThread.sleep(Duration.ZERO));
              return null;
            });
    assertThatThrownBy(thread::join).hasMessageContaining("hook cannot replace the scheduler");
  }
}
