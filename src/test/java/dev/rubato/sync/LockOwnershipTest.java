package dev.rubato.sync;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.quiet;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.RubyThread;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Who holds a mutex or a monitor after a call that may fail, and how the lock says so. */
class LockOwnershipTest {
  private final Mutex mutex = new Mutex();
  private final Monitor monitor = new Monitor();

  @Test
  void aTimedTryLockSaysWhetherItGotTheMutex() throws Exception {
    assertThat(mutex.tryLock(1, TimeUnit.DAYS)).isTrue();
    assertThat(quiet(() -> mutex.tryLock(1, TimeUnit.MILLISECONDS)).value()).isFalse();
    RubyThread<Boolean> patient = parked(() -> mutex.tryLock(LONG) && mutex.isOwned());
    mutex.unlock();
    assertThat(patient.value()).isTrue();
  }

  @Test
  void aTryLockWithNoTimeToWaitIsAPlainTryLock() throws Exception {
    assertThat(mutex.tryLock(Duration.ZERO)).isTrue();
    assertThat(mutex.tryLock(Duration.ZERO)).isFalse();
    assertThat(mutex.isOwned()).isTrue();
  }

  @Test
  void anInterruptEndsATimedTryLockThatIsWaiting() throws Exception {
    mutex.lock();
    FutureTask<Boolean> attempt = new FutureTask<>(() -> mutex.tryLock(LONG));
    Thread waiter = Thread.ofPlatform().daemon().start(attempt);
    until(() -> mutex.numWaiting() == 1);
    waiter.interrupt();
    assertThatThrownBy(attempt::get).hasCauseInstanceOf(InterruptedException.class);
    assertThat(mutex.numWaiting()).isZero();
  }

  @Test
  void aMutexPrintsItsHolder() throws Exception {
    assertThat(mutex).hasToString("Mutex[unlocked]");
    RubyThread<String> holder =
        quiet(
            () -> {
              RubyThread.current().setName("teller");
              return mutex.synchronize(mutex::toString);
            });
    assertThat(holder.value()).isEqualTo("Mutex[locked by teller]");
  }

  @Test
  void oneExitUndoesOneTryEnter() throws Exception {
    assertThat(monitor.tryEnter()).isTrue();
    monitor.exit();
    assertThat(monitor.isLocked()).isFalse();
    assertThat(monitor.tryEnter(LONG)).isTrue();
    monitor.exit();
    assertThat(monitor.isLocked()).isFalse();
  }

  @Test
  void anotherThreadsFailedCallsLeaveTheOwnersEntriesAlone() throws Exception {
    monitor.enter();
    monitor.enter();
    assertThat(quiet(() -> monitor.tryEnter() || monitor.tryEnter(SHORT)).value()).isFalse();
    assertThatThrownBy(parked(monitor::exit)::join)
        .isInstanceOf(IllegalMonitorStateException.class);
    monitor.exit();
    assertThat(monitor.isOwned()).isTrue();
    monitor.exit();
    assertThat(monitor.isLocked()).isFalse();
  }

  @Test
  void aMonitorCountsThoseWhoWaitToEnter() throws Exception {
    monitor.enter();
    RubyThread<Integer> waiter = quiet(() -> monitor.synchronize(monitor::numWaiting));
    until(() -> monitor.numWaiting() == 1);
    monitor.exit();
    assertThat(waiter.value()).isZero();
  }

  @Test
  void awaitUntilNeedsTheMonitorEvenIfItsTestIsTrue() {
    assertThatThrownBy(() -> monitor.newCondition().awaitUntil(() -> true))
        .isInstanceOf(IllegalMonitorStateException.class);
  }
}
