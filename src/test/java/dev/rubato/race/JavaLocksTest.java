package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DATA_RACE;
import static dev.rubato.race.RaceReport.Kind.EXCEPTION;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.start;
import static dev.rubato.race.Threads.together;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.function.Action;
import dev.rubato.race.Threads.Counter;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Exchanger;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;
import org.junit.jupiter.api.Test;

/** The locks and other synchronizers of {@code java.util.concurrent}. */
class JavaLocksTest {
  private static int handOver(Lock lock) throws InterruptedException {
    Condition filled = lock.newCondition();
    Counter slot = new Counter();
    start(
        () -> {
          lock.lock();
          try {
            slot.value = 7;
            filled.signal();
          } finally {
            lock.unlock();
          }
        });
    lock.lock();
    try {
      while (slot.value == 0) {
        assertThat(filled.awaitNanos(HOURS.toNanos(1))).isPositive();
      }
      return slot.value;
    } finally {
      lock.unlock();
    }
  }

  @Test
  void conditionsWorkOnEveryKindOfLock() {
    assertOutcomes(() -> handOver(new ReentrantLock()), 7);
    assertOutcomes(() -> handOver(new ReentrantLock(true)), 7);
    assertOutcomes(() -> handOver(new ReentrantReadWriteLock().writeLock()), 7);
  }

  @Test
  void writeUnderAReadLockIsARace() {
    assertFails(
        DATA_RACE,
        () -> {
          Lock shared = new ReentrantReadWriteLock().readLock();
          Counter counter = new Counter();
          Action<?> write =
              () -> {
                shared.lock();
                try {
                  counter.value = 1;
                } finally {
                  shared.unlock();
                }
              };
          together(write, write);
        });
  }

  @Test
  void barriersAndExchangersOrderTheirParties() {
    assertProven(
        () -> {
          CyclicBarrier barrier = new CyclicBarrier(2);
          Exchanger<Integer> exchanger = new Exchanger<>();
          Counter counter = new Counter();
          start(
              () -> {
                counter.value = 1;
                barrier.await();
                exchanger.exchange(5);
              });
          barrier.await();
          assertThat(counter.value + exchanger.exchange(0)).isEqualTo(6);
        });
  }

  private static final class OwnLock extends AbstractQueuedSynchronizer {
    @Override
    protected boolean tryAcquire(int ignored) {
      return compareAndSetState(0, 1);
    }

    @Override
    protected boolean tryRelease(int ignored) {
      setState(0);
      return true;
    }
  }

  @Test
  void synchronizerOfTheProgramsOwnExcludes() {
    assertOutcomes(
        () -> {
          OwnLock lock = new OwnLock();
          Counter counter = new Counter();
          Action<?> increment =
              () -> {
                lock.acquire(1);
                counter.value++;
                lock.release(1);
              };
          together(increment, increment);
          return counter.value;
        },
        2);
  }

  @Test
  void checkThenActInASynchronizersCallbackIsFound() {
    assertFails(
        EXCEPTION,
        () -> {
          var careless =
              new AbstractQueuedSynchronizer() {
                @Override
                protected boolean tryAcquire(int ignored) {
                  boolean isFree = getState() == 0;
                  setState(1);
                  return isFree;
                }
              };
          AtomicInteger holders = new AtomicInteger();
          Action<?> enter =
              () ->
                  assertThat(careless.tryAcquireNanos(1, 0) ? holders.incrementAndGet() : 1)
                      .isOne();
          together(enter, enter);
        });
  }

  @Test
  void optimisticReadIsNoRace() {
    assertOutcomes(
        () -> {
          StampedLock lock = new StampedLock();
          Counter counter = new Counter();
          start(
              () -> {
                long stamp = lock.writeLock();
                counter.value = 1;
                counter.value = 2;
                lock.unlockWrite(stamp);
              });
          long stamp = lock.tryOptimisticRead();
          int seen = counter.value;
          return lock.validate(stamp) ? seen : -1;
        },
        -1,
        0,
        2);
  }

  @Test
  void locksKnowWhoIsQueued() {
    for (boolean isFair : List.of(false, true)) {
      Races.configure()
          .maxSchedules(50)
          .check(
              () -> {
                ReentrantLock lock = new ReentrantLock(isFair);
                lock.lock();
                try {
                  Thread thread = start(lock::lock);
                  while (!lock.hasQueuedThread(thread)) {
                    Thread.onSpinWait();
                  }
                } finally {
                  lock.unlock();
                }
              });
    }
  }

  @Test
  void eitherThreadMayWinAnAttemptOnAStampedLock() {
    assertOutcomes(
        () -> {
          StampedLock lock = new StampedLock();
          long[] stamps = new long[2];
          together(() -> stamps[0] = lock.tryWriteLock(), () -> stamps[1] = lock.tryWriteLock());
          return stamps[0] != 0;
        },
        true,
        false);
  }
}
