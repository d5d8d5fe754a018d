package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DATA_RACE;
import static dev.rubato.race.RaceReport.Kind.DEADLOCK;
import static dev.rubato.race.RaceReport.Kind.EXCEPTION;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.start;
import static dev.rubato.race.Threads.together;
import static dev.rubato.race.Threads.unchecked;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.function.Action;
import dev.rubato.race.Threads.Counter;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Exchanger;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Threads, monitors, locks and interrupts of plain Java. */
class JavaThreadsTest {
  /** Loses an update unless the two calls run one after the other. */
  private static Runnable increment(AtomicInteger counter) {
    return () -> counter.set(counter.get() + 1);
  }

  private static int incrementOn(Function<Runnable, Thread> starter) throws InterruptedException {
    AtomicInteger counter = new AtomicInteger();
    Thread other = starter.apply(increment(counter));
    increment(counter).run();
    other.join();
    return counter.get();
  }

  private static Thread started(Thread thread) {
    List.of(thread).forEach(Thread::start);
    return thread;
  }

  @Test
  void everyWayToStartAThreadIsControlled() {
    assertOutcomes(() -> incrementOn(task -> started(new Thread(task))), 1, 2);
    assertOutcomes(() -> incrementOn(Thread.ofPlatform()::start), 1, 2);
    assertOutcomes(() -> incrementOn(Thread.ofVirtual().name("v")::start), 1, 2);
    assertOutcomes(() -> incrementOn(Thread::startVirtualThread), 1, 2);
    assertOutcomes(() -> incrementOn(task -> started(Thread.ofVirtual().unstarted(task))), 1, 2);
    assertOutcomes(
        () -> incrementOn(task -> started(Thread.ofVirtual().factory().newThread(task))), 1, 2);
    assertOutcomes(
        () ->
            incrementOn(
                ((Function<Runnable, Thread>) Thread::new).andThen(JavaThreadsTest::started)),
        1,
        2);
  }

  private static final class Worker extends Thread {
    boolean wasPrepared;
    Thread seen;

    @Override
    public void start() {
      wasPrepared = true;
      super.start();
    }

    @Override
    public void run() {
      seen = wasPrepared ? Thread.currentThread() : null;
    }
  }

  @Test
  void threadSubclassKeepsItsOverridesAndItsIdentity() {
    assertProven(
        () -> {
          Worker worker = new Worker();
          assertThat(worker.getState()).isEqualTo(Thread.State.NEW);
          started(worker).join();
          assertThat(worker.seen).isSameAs(worker);
          assertThat(worker.isDaemon()).isFalse();
          assertThat(worker.isAlive()).isFalse();
          assertThatThrownBy(worker::start).isInstanceOf(IllegalThreadStateException.class);
        });
  }

  @Test
  void threadsNamesAndIdsAreTheSameInEverySchedule() {
    assertOutcomes(
        () -> {
          AtomicInteger counter = new AtomicInteger();
          Thread thread = start(counter::incrementAndGet);
          counter.incrementAndGet();
          return thread.getName() + " " + thread.threadId();
        },
        "Thread-2 2");
  }

  @Test
  void assertStatementsAreOn() {
    assertFails(
        EXCEPTION,
        () -> {
          assert Thread.interrupted();
        });
  }

  @Test
  void uncaughtExceptionInAnyThreadFails() {
    RaceReport report = assertFails(EXCEPTION, () -> start(() -> Integer.parseInt("x")));
    assertThat(report.failure()).isInstanceOf(NumberFormatException.class);
    assertThat(report.toString()).startsWith("thread-1 failed at JavaThreadsTest.java:");
  }

  @Test
  void threadsOwnHandlerTakesItsException() {
    assertOutcomes(
        () -> {
          AtomicReference<String> handled = new AtomicReference<>();
          Thread.ofPlatform()
              .uncaughtExceptionHandler((_, e) -> handled.set(e.getClass().getSimpleName()))
              .start(() -> Integer.parseInt("x"))
              .join();
          return handled.get();
        },
        "NumberFormatException");
  }

  private static final class Account {
    private int balance;

    synchronized void add(int amount) {
      if (amount < 0) {
        throw new IllegalArgumentException();
      }
      assertThat(Thread.holdsLock(this)).isTrue();
      balance += amount;
    }

    synchronized void moveTo(Account other) {
      other.add(balance);
    }
  }

  @Test
  void synchronizedMethodExcludesAndUnlocksOnFailure() {
    assertOutcomes(
        () -> {
          Account account = new Account();
          together(
              () -> account.add(1),
              () -> account.add(1),
              () -> assertThatThrownBy(() -> account.add(-1)));
          return account.balance;
        },
        2);
  }

  @Test
  void lockOrderDeadlockSaysWhoHoldsWhat() {
    RaceReport report =
        assertFails(
            DEADLOCK,
            () -> {
              Account a = new Account();
              Account b = new Account();
              together(() -> a.moveTo(b), () -> b.moveTo(a));
            });
    assertThat(report.toString())
        .containsPattern(
            "thread-1 waits for Account#2 at JavaThreadsTest.java:\\d+, held by thread-2 since JavaThreadsTest.java:\\d+")
        .contains("thread-2 waits for Account at", "main waits for the end of thread-1");
  }

  @Test
  @SuppressWarnings("WaitNotInLoop") // The bug to find.
  void lostNotifyIsADeadlockEvenAfterTheBodyHasEnded() {
    RaceReport report =
        assertFails(
            DEADLOCK,
            () -> {
              Object monitor = new Object();
              start(
                  () -> {
                    synchronized (monitor) {
                      monitor.wait();
                    }
                  });
              synchronized (monitor) {
                monitor.notify();
              }
            });
    assertThat(report.toString()).contains("thread-1 waits for a signal on monitor (Object)");
  }

  @Test
  @SuppressWarnings("WaitNotInLoop") // Each waiter is woken once.
  void notifyMayWakeAnyWaiter() {
    assertOutcomes(
        () -> {
          Object monitor = new Object();
          BlockingQueue<String> woken = new LinkedBlockingQueue<>();
          for (String name : List.of("first", "second")) {
            Thread.ofVirtual()
                .start(
                    unchecked(
                        () -> {
                          synchronized (monitor) {
                            monitor.wait();
                          }
                          woken.add(name);
                        }));
            SECONDS.sleep(5);
          }
          synchronized (monitor) {
            monitor.notify();
          }
          return woken.take();
        },
        "first",
        "second");
  }

  @Test
  void waitWithoutTheMonitorIsRefused() {
    assertProven(
        () ->
            assertThatThrownBy(new Object()::wait)
                .isInstanceOf(IllegalMonitorStateException.class));
  }

  private static void assertInterruptible(RaceAction wait) {
    assertProven(
        () -> {
          Thread thread =
              start(
                  () -> {
                    assertThatThrownBy(wait::run).isInstanceOf(InterruptedException.class);
                    assertThat(Thread.currentThread().isInterrupted()).isFalse();
                  });
          thread.interrupt();
          thread.join();
        });
  }

  @Test
  @SuppressWarnings("WaitNotInLoop") // Only an interrupt ends it.
  void interruptEndsEveryKindOfWait() {
    assertInterruptible(() -> HOURS.sleep(1));
    assertInterruptible(() -> new CountDownLatch(1).await());
    assertInterruptible(() -> new SynchronousQueue<>().take());
    assertInterruptible(() -> new Semaphore(0).tryAcquire(1, HOURS));
    assertInterruptible(() -> new CompletableFuture<>().get());
    assertInterruptible(() -> new FutureTask<>(() -> 1).get());
    assertInterruptible(() -> Thread.currentThread().join());
    assertInterruptible(
        () -> {
          Object monitor = new Object();
          synchronized (monitor) {
            monitor.wait();
          }
        });
    assertInterruptible(
        () -> {
          Lock lock = new ReentrantLock();
          lock.lock();
          lock.newCondition().await();
        });
  }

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
  void pollingForAThreadsStateEnds() {
    Races.configure()
        .maxSchedules(200)
        .check(
            () -> {
              CountDownLatch latch = new CountDownLatch(1);
              Thread thread = start(latch::await);
              while (thread.getState() != Thread.State.WAITING) {
                Thread.onSpinWait();
              }
              latch.countDown();
            });
  }
}
