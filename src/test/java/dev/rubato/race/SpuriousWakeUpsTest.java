package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DEADLOCK;
import static dev.rubato.race.RaceReport.Kind.EXCEPTION;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.start;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.race.Threads.Counter;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.junit.jupiter.api.Test;

@SuppressWarnings({"WaitNotInLoop", "UnnecessaryAsync"})
class SpuriousWakeUpsTest {
  private interface Waiting {
    void run(Condition condition) throws InterruptedException;
  }

  private static void awaitFlag(Lock lock, boolean loops, Waiting waiting)
      throws InterruptedException {
    Condition changed = lock.newCondition();
    Counter flag = new Counter();
    start(
        () -> {
          lock.lock();
          try {
            flag.value = 1;
            changed.signal();
          } finally {
            lock.unlock();
          }
        });
    lock.lock();
    try {
      for (int waits = 0; flag.value == 0 && (loops || waits == 0); waits++) {
        waiting.run(changed);
      }
      assertThat(flag.value).isOne();
    } finally {
      lock.unlock();
    }
  }

  @Test
  void awaitNeedsALoopOnEveryLockOfTheJdks() {
    for (int i = 0; i < 3; i++) {
      int kind = i;
      assertFails(EXCEPTION, () -> awaitFlag(lockOf(kind), false, Condition::await));
      assertFails(
          EXCEPTION,
          () ->
              awaitFlag(
                  lockOf(kind), false, changed -> assertThat(changed.await(1, HOURS)).isTrue()));
      assertProven(() -> awaitFlag(lockOf(kind), true, Condition::awaitUninterruptibly));
    }
  }

  private static Lock lockOf(int kind) {
    return kind == 2 ? new ReentrantReadWriteLock().writeLock() : new ReentrantLock(kind == 1);
  }

  @Test
  void parkNeedsALoopAndTheTokenReplaysTheWakeUp() {
    RaceReport report = assertFails(EXCEPTION, () -> parkForFlag(false));
    assertThat(report.toString()).contains("spurious wake-up");
    assertThat(Races.replay(report.token(), () -> parkForFlag(false)).failed()).isTrue();
    assertProven(() -> parkForFlag(true));
  }

  private static void parkForFlag(boolean loops) {
    Thread waiter = Thread.currentThread();
    AtomicBoolean flag = new AtomicBoolean();
    start(
        () -> {
          flag.set(true);
          LockSupport.unpark(waiter);
        });
    do {
      LockSupport.park();
    } while (loops && !flag.get());
    assertThat(flag.get()).isTrue();
  }

  @Test
  void lostNotificationIsStillADeadlock() {
    RaceReport report =
        assertFails(
            DEADLOCK,
            () -> {
              Object monitor = new Object();
              start(
                  () -> {
                    synchronized (monitor) {
                      monitor.notifyAll();
                    }
                  });
              synchronized (monitor) {
                monitor.wait();
              }
            });
    assertThat(report.toString()).doesNotContain("spurious");
  }

  @Test
  void weakCompareAndSetMayFailOnce() {
    assertOutcomes(
        () -> {
          AtomicInteger own = new AtomicInteger();
          start(() -> {});
          int attempts = 1;
          while (!own.weakCompareAndSetVolatile(0, 1)) {
            attempts++;
          }
          return attempts;
        },
        1,
        2);
  }
}
