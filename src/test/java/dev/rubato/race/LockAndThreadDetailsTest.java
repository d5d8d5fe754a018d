package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DEADLOCK;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertPasses;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.start;
import static dev.rubato.race.Threads.together;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.race.Threads.Counter;
import dev.rubato.sync.Mutex;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;

@SuppressWarnings({"serial", "JavaUtilDate", "WaitNotInLoop", "LockNotBeforeTry"})
class LockAndThreadDetailsTest {
  private static final class OpenLock extends ReentrantLock {
    OpenLock(boolean isFair) {
      super(isFair);
    }

    void interruptWaiters(Condition condition) {
      assertThat(getOwner()).isSameAs(Thread.currentThread());
      getWaitingThreads(condition).forEach(Thread::interrupt);
    }

    List<Thread> queued() {
      return List.copyOf(getQueuedThreads());
    }
  }

  @Test
  void subclassOfALockSeesTheProgramsThreads() {
    assertProven(() -> interruptAWaiter(new OpenLock(false)));
    assertProven(() -> interruptAWaiter(new OpenLock(true)));
  }

  private static void interruptAWaiter(OpenLock lock) throws InterruptedException {
    Condition never = lock.newCondition();
    lock.lock();
    Thread waiter =
        start(
            () -> {
              lock.lock();
              try {
                assertThatThrownBy(
                        () -> {
                          while (true) {
                            never.await();
                          }
                        })
                    .isInstanceOf(InterruptedException.class);
              } finally {
                lock.unlock();
              }
            });
    Thread.sleep(Duration.ofMinutes(1));
    assertThat(lock.queued()).containsExactly(waiter);
    lock.unlock();
    Thread.sleep(Duration.ofMinutes(1));
    together(
        () -> {
          lock.lock();
          try {
            lock.interruptWaiters(never);
          } finally {
            lock.unlock();
          }
        });
    waiter.join();
  }

  @Test
  void threadsThatCanKeepBackingOffAreNamed() {
    RaceReport report =
        assertPasses(
            () -> {
              Lock first = new ReentrantLock();
              Lock second = new ReentrantLock();
              together(() -> takeBoth(first, second), () -> takeBoth(second, first));
            });
    assertThat(report.exhaustive()).isFalse();
    assertThat(report.toString()).contains("keep each other in a loop for ever");
  }

  private static void takeBoth(Lock first, Lock second) {
    first.lock();
    while (!second.tryLock()) {
      first.unlock();
      first.lock();
    }
    second.unlock();
    first.unlock();
  }

  @Test
  void threadThatEndsNotifiesItsMonitorOnce() {
    assertProven(
        () -> {
          Thread worker = start(() -> {});
          synchronized (worker) {
            while (worker.isAlive()) {
              worker.wait();
            }
          }
        });
    assertFails(
        DEADLOCK,
        () -> {
          Thread worker = start(() -> {});
          worker.join();
          synchronized (worker) {
            while (!worker.isAlive()) {
              worker.wait();
            }
          }
        });
  }

  @Test
  void joinLetsGoOfTheThreadsMonitor() {
    assertOutcomes(
        () -> {
          Counter counter = new Counter();
          Thread worker =
              new Thread() {
                @Override
                public synchronized void run() {
                  counter.value++;
                }
              };
          synchronized (worker) {
            worker.start();
            worker.join();
            return counter.value;
          }
        },
        1);
  }

  @Test
  void timedWaitsOfEveryConditionFollowVirtualTime() {
    assertOutcomes(() -> minutesWaited(new ReentrantLock()), 3L);
    assertOutcomes(() -> minutesWaited(new ReentrantLock(true)), 3L);
    assertOutcomes(() -> minutesWaited(new Mutex()), 3L);
  }

  private static long minutesWaited(Lock lock) throws InterruptedException {
    Condition never = lock.newCondition();
    long start = System.currentTimeMillis();
    lock.lock();
    try {
      assertThat(never.awaitUntil(new Date(start + 60_000))).isFalse();
      assertThat(never.awaitUntil(new Date(start))).isFalse();
      assertThat(never.await(1, MINUTES)).isFalse();
      assertThat(never.awaitNanos(MINUTES.toNanos(1))).isNotPositive();
    } finally {
      lock.unlock();
    }
    return Duration.ofMillis(System.currentTimeMillis() - start).toMinutes();
  }
}
