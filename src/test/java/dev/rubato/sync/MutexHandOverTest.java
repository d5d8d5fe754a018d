package dev.rubato.sync;

import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.settled;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Fiber;
import dev.rubato.testing.OnRubyThread;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** An unlock reaches its waiter, wherever the two run and whatever the holder does next. */
@ExtendWith(OnRubyThread.class)
@SuppressWarnings("LockNotBeforeTry") // The tests take the steps one by one.
class MutexHandOverTest {
  private final Mutex mutex = new Mutex();
  private final AtomicBoolean served = new AtomicBoolean();

  private void serve() {
    mutex.synchronize(() -> served.set(true));
  }

  private void lockUntilSomeoneWaits(Callable<RubyThread<Void>> startWaiter) throws Exception {
    mutex.lock();
    settled(startWaiter.call());
    until(() -> mutex.numWaiting() == 1);
  }

  private void unlockAndSpinUntilServed() {
    mutex.unlock();
    while (!served.get()) {
      Thread.onSpinWait();
    }
    assertThat(mutex.numWaiting()).isZero();
  }

  @Test
  void aWaiterOfAnotherLockNeedsNoPauseOfTheHolder() throws Exception {
    lockUntilSomeoneWaits(() -> GlobalLock.create().start(this::serve));
    unlockAndSpinUntilServed();
  }

  @Test
  void aWaiterThatLeftTheLockNeedsNoPauseOfTheHolder() throws Exception {
    lockUntilSomeoneWaits(() -> RubyThread.start(() -> GlobalLock.without(this::serve)));
    unlockAndSpinUntilServed();
  }

  @Test
  void aWaiterNeedsNoPauseOfAHolderThatLeftTheLock() throws Exception {
    lockUntilSomeoneWaits(() -> RubyThread.start(this::serve));
    GlobalLock.without(this::unlockAndSpinUntilServed);
  }

  @Test
  void aWaiterIsServedWhileTheHolderIsAwayFromTheLock() throws Exception {
    lockUntilSomeoneWaits(() -> RubyThread.start(this::serve));
    mutex.unlock();
    GlobalLock.without(
        () -> {
          while (!served.get()) {
            Thread.onSpinWait();
          }
        });
    assertThat(mutex.numWaiting()).isZero();
  }

  @Test
  void twoUnlocksInOneTurnWakeBothWaiters() throws Exception {
    List<Mutex> both = List.of(mutex, new Mutex());
    both.forEach(Mutex::lock);
    List<RubyThread<Boolean>> waiters =
        both.stream().map(each -> parked(() -> each.synchronize(each::isOwned))).toList();
    both.forEach(Mutex::unlock);
    assertThat(RubyThread.values(waiters)).containsExactly(true, true);
  }

  @Test
  void aWaitingTaskIsServedAlthoughItsThreadNeverBlocks() throws Exception {
    Async.run(
        task -> {
          mutex.lock();
          task.spawn(this::serve);
          until(() -> mutex.numWaiting() == 1);
          mutex.unlock();
          while (!served.get()) {
            RubyThread.sleep(Duration.ZERO);
          }
        });
    assertThat(mutex.isLocked()).isFalse();
  }

  @Test
  void aBlockingFiberDoesNotGiveWayToAStarvingTaskThatItKeepsFromRunning() throws Exception {
    Async.run(
        task -> {
          mutex.lock();
          task.spawn(this::serve);
          Thread.sleep(SHORT);
          mutex.unlock();
          mutex.synchronize(() -> Thread.sleep(SHORT)); // The task wakes, and is passed over.
          assertThat(Fiber.blocking(() -> mutex.synchronize(mutex::isOwned))).isTrue();
        });
    assertThat(served).isTrue();
  }
}
