package dev.rubato.sync;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.parked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.RubyThread;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Condition;
import org.junit.jupiter.api.Test;

@SuppressWarnings("WaitNotInLoop") // Each test is about how one wait ends.
class MutexConditionTest {
  private final Mutex mutex = new Mutex();
  private final Condition condition = mutex.newCondition();

  @Test
  void aTimedWaitThatNobodySignalsReturnsFalseWithTheMutexHeld() throws Exception {
    mutex.synchronize(
        () -> {
          assertThat(condition.await(1, TimeUnit.MILLISECONDS)).isFalse();
          assertThat(condition.awaitUntil(Date.from(Instant.EPOCH))).isFalse();
          assertThat(mutex.isOwned()).isTrue();
        });
  }

  @Test
  void aSignalledWaitReportsTheTimeThatIsLeft() throws Exception {
    RubyThread<Long> waiter =
        parked(() -> mutex.synchronize(() -> condition.awaitNanos(LONG.toNanos())));
    mutex.synchronize(condition::signal);
    assertThat(waiter.value()).isBetween(1L, LONG.toNanos());
  }

  @Test
  void signalAllWakesEveryWaiter() throws Exception {
    Date later = Date.from(Instant.now().plus(LONG));
    Callable<Boolean> waitForSignal = () -> mutex.synchronize(() -> condition.awaitUntil(later));
    List<RubyThread<Boolean>> waiters = List.of(parked(waitForSignal), parked(waitForSignal));
    mutex.synchronize(condition::signalAll);
    assertThat(RubyThread.values(waiters)).containsExactly(true, true);
  }

  @Test
  void anUninterruptibleWaitOutlastsAnInterruptAndKeepsIt() throws Exception {
    AtomicBoolean signalled = new AtomicBoolean();
    RubyThread<List<Boolean>> waiter =
        parked(
            () ->
                mutex.synchronize(
                    () -> {
                      Thread.currentThread().interrupt();
                      condition.awaitUninterruptibly();
                      return List.of(signalled.get(), Thread.interrupted());
                    }));
    mutex.synchronize(
        () -> {
          signalled.set(true);
          condition.signal();
        });
    assertThat(waiter.value()).containsExactly(true, true);
  }

  @Test
  void aRaiseEndsAnUninterruptibleWaitWithTheMutexHeld() throws Exception {
    RuntimeException raised = new IllegalStateException("raised");
    RubyThread<Boolean> waiter =
        parked(
            () ->
                mutex.synchronize(
                    () -> {
                      assertThatThrownBy(condition::awaitUninterruptibly).isSameAs(raised);
                      return mutex.isOwned();
                    }));
    mutex.synchronize(() -> waiter.raise(raised));
    assertThat(waiter.value()).isTrue();
  }
}
