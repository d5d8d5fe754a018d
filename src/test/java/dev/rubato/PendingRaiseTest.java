package dev.rubato;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.settled;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rubato.RubyThread.Timing;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.fiber.Fiber;
import dev.rubato.function.Action;
import dev.rubato.sync.ConditionVariable;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.OnRubyThread;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * What becomes of a raise, a kill or a timeout between its arrival and its throw. The test's thread
 * holds the lock, so its target stands still until the test waits.
 */
@ExtendWith(OnRubyThread.class)
@SuppressWarnings("WaitNotInLoop") // Each test is about how one wait ends.
class PendingRaiseTest {
  private final IllegalStateException raised = new IllegalStateException("raised");
  private final ThreadQueue<String> steps = new ThreadQueue<>();

  @Test
  void aThreadThatIsKilledBeforeItsFirstTurnNeverRunsItsBody() throws Exception {
    AtomicBoolean ran = new AtomicBoolean();
    RubyThread<Void> thread = RubyThread.start(() -> ran.set(true));
    thread.kill();
    thread.join();
    assertThat(ran).isFalse();
  }

  @Test
  void aThreadThatKillsItselfGoesNoFurther() throws Exception {
    RubyThread<String> thread =
        RubyThread.start(
            () -> {
              RubyThread.current().kill();
              return "went on";
            });
    assertThat(thread.value()).isNull();
  }

  @Test
  void anItemThatBeatsARaiseIsKeptAndTheNextOperationThrowsWithoutEffect() {
    ThreadQueue<String> items = new ThreadQueue<>();
    AtomicReference<String> taken = new AtomicReference<>();
    RubyThread<Void> consumer =
        parked(
            () -> {
              taken.set(items.pop());
              steps.push("went on");
            });
    consumer.raise(raised);
    items.push("item");
    assertThatThrownBy(consumer::join).isSameAs(raised);
    assertThat(taken).hasValue("item");
    assertThat(steps).isEmpty();
  }

  @Test
  void aMaskEndsWithABodyThatThrows() {
    Action<IOException> failing =
        () -> {
          throw new IOException("inside");
        };
    assertThatThrownBy(() -> RubyThread.handleInterrupt(Exception.class, Timing.NEVER, failing))
        .hasMessage("inside");
    assertThatThrownBy(() -> RubyThread.current().raise(raised)).isSameAs(raised);
  }

  @Test
  void aRaiseThatWasHeldBackEndsAJdkWaitOnceTheMaskAllowsIt() {
    Action<InterruptedException> sleepUnmasked =
        () ->
            RubyThread.handleInterrupt(
                Exception.class, Timing.ON_BLOCKING, () -> Thread.sleep(LONG));
    RubyThread.handleInterrupt(
        Exception.class,
        Timing.NEVER,
        () -> {
          RubyThread.current().raise(raised);
          assertThatThrownBy(sleepUnmasked::run).isSameAs(raised);
        });
    assertThat(Thread.interrupted()).isFalse();
  }

  /** Raises in a thread that must first get its mutex back, and then runs the sequel. */
  private <T> RubyThread<T> raisedDuringRelock(Callable<T> sequel) {
    Mutex mutex = new Mutex();
    ConditionVariable variable = new ConditionVariable();
    RubyThread<T> waiter =
        parked(
            () -> {
              mutex.synchronize(() -> variable.await(mutex));
              return sequel.call();
            });
    mutex.synchronize(
        () -> {
          variable.signal();
          until(() -> mutex.numWaiting() == 1);
          waiter.raise(raised);
          RubyThread.pass();
        });
    return waiter;
  }

  @Test
  void aRaiseDuringAConditionsRelockEndsTheNextJdkWait() {
    RubyThread<Boolean> waiter =
        raisedDuringRelock(() -> new Semaphore(0).tryAcquire(1, TimeUnit.DAYS));
    assertThatThrownBy(waiter::join).isSameAs(raised);
  }

  @Test
  void aRaiseDuringAConditionsRelockLeavesNoInterruptOnceItIsThrown() throws Exception {
    RubyThread<Boolean> waiter =
        raisedDuringRelock(
            () -> {
              assertThatThrownBy(GlobalLock::checkpoint).isSameAs(raised);
              return Thread.interrupted();
            });
    assertThat(waiter.value()).isFalse();
  }

  @Test
  void aSecondRaiseThatComesTooLateDoesNotInterruptTheExceptionHandler() {
    AtomicReference<Boolean> interrupted = new AtomicReference<>();
    RubyThread<Void> thread =
        settled(
            RubyThread.start(
                () -> {
                  Thread.currentThread()
                      .setUncaughtExceptionHandler((_, _) -> interrupted.set(Thread.interrupted()));
                  RubyThread.stop();
                }));
    thread.raise(raised);
    thread.raise(new IllegalStateException("second"));
    assertThatThrownBy(thread::join).isSameAs(raised);
    assertThat(interrupted).hasValue(false);
  }

  @Test
  void aBodyThatSwallowsItsTimeoutStillTimesOut() {
    assertThatThrownBy(() -> Timeouts.call(SHORT, () -> catchThrowable(RubyThread::stop)))
        .isInstanceOf(TimeoutExpiredException.class);
  }

  @Test
  void aTimeoutCarriesWhatItsBodyThrewOnTheWayOut() {
    Action<IOException> translating =
        () -> {
          assertThatThrownBy(() -> Thread.sleep(LONG)).isInstanceOf(InterruptedException.class);
          throw new IOException("cut short");
        };
    assertThatThrownBy(() -> Timeouts.run(SHORT, translating))
        .isInstanceOf(TimeoutExpiredException.class)
        .hasSuppressedException(new IOException("cut short"));
  }

  @Test
  void aPassThrowsARaiseThatCameMeanwhile() {
    RubyThread<?> main = RubyThread.current();
    RubyThread.start(() -> main.raise(raised));
    assertThat(main.hasPendingInterrupt()).isFalse();
    assertThatThrownBy(RubyThread::pass).isSameAs(raised);
    assertThat(main.hasPendingInterrupt()).isFalse();
  }

  @Test
  void aBusyThreadsNextOperationThrowsAlthoughAnEarlierRaiseEndedASleep() throws Exception {
    AtomicBoolean busy = new AtomicBoolean();
    RubyThread<Throwable> thread =
        GlobalLock.none()
            .start(
                () -> {
                  assertThatThrownBy(() -> Timeouts.run(SHORT, () -> Thread.sleep(LONG)))
                      .isInstanceOf(TimeoutExpiredException.class);
                  while (!Thread.currentThread().isInterrupted()) {
                    busy.set(true);
                  }
                  return catchThrowable(() -> steps.push("went on"));
                });
    until(busy::get);
    thread.raise(raised);
    assertThat(thread.value()).isSameAs(raised);
    assertThat(steps).isEmpty();
  }

  @Test
  void aMaskOfTheFirstFiberCoversOneThatItTransferredTo() {
    Fiber<Void, Boolean> fiber =
        Fiber.create(
            (_, _) -> {
              RubyThread.current().raise(raised);
              steps.push("went on");
              return true;
            });
    assertThatThrownBy(
            () ->
                RubyThread.handleInterrupt(
                    Exception.class, Timing.NEVER, () -> fiber.transfer(null)))
        .isSameAs(raised);
    assertThat(steps).containsExactly("went on");
  }

  @Test
  void anotherThreadsPendingRaiseDoesNotEndTheTimeslice() {
    RubyThread<Void> waiting = RubyThread.start(() -> {});
    waiting.kill();
    GlobalLock.checkpoint();
    assertThat(waiting.isAlive()).isTrue();
  }
}
