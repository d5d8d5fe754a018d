package dev.rubato;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.settled;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.error.DeadlockException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Fiber;
import dev.rubato.function.Action;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.sync.ConditionVariable;
import dev.rubato.sync.Mutex;
import dev.rubato.testing.OnRubyThread;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Waits that look like deadlocks and are not, beside those that differ from them only slightly. */
@ExtendWith(OnRubyThread.class)
// The tests take the steps one by one.
@SuppressWarnings({"LockNotBeforeTry", "WaitNotInLoop"})
class DeadlockPrecisionTest {
  private final Mutex first = new Mutex();
  private final Mutex second = new Mutex();

  @Test
  void twoThreadsThatJoinEachOtherAreADeadlock() throws Exception {
    RubyThread<?> main = RubyThread.current();
    RubyThread<Void> other = parked(() -> main.join());
    assertThatThrownBy(other::join).isInstanceOf(DeadlockException.class);
  }

  @Test
  void aWaitThatWasRefusedIsNoPartOfALaterCycle() throws Exception {
    first.lock();
    second.lock();
    RubyThread<Void> other = parked(() -> first.synchronize(() -> second.synchronize(() -> {})));
    assertThatThrownBy(other::join).isInstanceOf(DeadlockException.class);
    first.unlock();
    until(() -> second.numWaiting() == 1 || !other.isAlive());
    second.unlock();
    other.join();
  }

  @Test
  void twoTasksThatCrossTheirLocksAreADeadlock() throws Exception {
    Async.run(
        task -> {
          first.lock();
          task.spawn(() -> second.synchronize(() -> first.synchronize(() -> {})));
          until(() -> first.numWaiting() == 1);
          assertThatThrownBy(second::lock).isInstanceOf(DeadlockException.class);
          first.unlock();
        });
  }

  @Test
  void aLockOfASuspendedFiberThatAnotherTaskResumesClosesNoCycle() throws Exception {
    Fiber<Void, Void> holder = Fiber.create((self, _) -> first.synchronize(() -> self.yield(null)));
    Async.run(
        task -> {
          second.lock();
          task.spawn(
              () -> {
                holder.resume(null);
                second.synchronize(() -> {});
              });
          task.spawn(
              () -> {
                until(() -> first.numWaiting() == 1);
                holder.resume(null);
              });
          until(() -> second.numWaiting() == 1);
          assertThat(first.synchronize(holder::isAlive)).isFalse();
          second.unlock();
        });
  }

  @Test
  void aClosedWorldNamesAWaitForASignal() {
    Action<InterruptedException> unsignalled =
        () -> first.synchronize(() -> new ConditionVariable().await(first));
    assertThatThrownBy(() -> GlobalLock.closedWorld().run(unsignalled))
        .isInstanceOf(DeadlockException.class)
        .hasMessageContaining("waits for a signal");
  }

  @Test
  void aClosedWorldMaySelectAmongPorts() throws Exception {
    Port<String> silent = new Port<>();
    Port<String> port = new Port<>();
    RubyThread<String> selector =
        settled(GlobalLock.closedWorld().start(() -> Ractor.select(silent, port).value()));
    assertThat(selector.join(SHORT)).isFalse();
    port.send("message");
    assertThat(selector.value()).isEqualTo("message");
  }

  @Test
  void aWaitThatHasEndedIsNoPartOfALaterCycle() throws Exception {
    second.lock();
    RubyThread<Void> earlier = parked(() -> first.synchronize(() -> RubyThread.stop()));
    earlier.wakeup();
    first.synchronize(() -> {});
    RubyThread<Void> later = parked(() -> first.synchronize(() -> second.synchronize(() -> {})));
    second.unlock();
    later.join();
  }

  @Test
  void aTimeoutExcusesACycleOnlyWhileItLasts() throws Exception {
    first.lock();
    RubyThread<Void> other = parked(first::lock);
    assertThatThrownBy(() -> Timeouts.run(SHORT, other::join))
        .isInstanceOf(TimeoutExpiredException.class);
    assertThatThrownBy(other::join).isInstanceOf(DeadlockException.class);
  }

  @Test
  void aClosedWorldIsNotStuckOnAFreeMutexThatAnOutsiderIsAboutToTake() throws Exception {
    Mutex mutex = new Mutex();
    GlobalLock other = GlobalLock.create(LONG);
    AtomicBoolean busy = new AtomicBoolean();
    mutex.lock();
    RubyThread<Void> outsider = other.start(() -> mutex.synchronize(() -> {}));
    until(() -> mutex.numWaiting() == 1);
    RubyThread<Integer> insider = GlobalLock.closedWorld().start(() -> mutex.synchronize(() -> 1));
    until(() -> mutex.numWaiting() == 2);
    other.start(
        () -> {
          busy.set(true);
          while (busy.get()) {
            Thread.onSpinWait(); // The outsider cannot run to take the mutex.
          }
        });
    until(busy::get);

    mutex.unlock();
    try {
      assertThat(insider.join(Duration.ofMillis(100))).isFalse();
    } finally {
      busy.set(false);
    }

    assertThat(insider.value()).isEqualTo(1);
    outsider.join();
  }
}
