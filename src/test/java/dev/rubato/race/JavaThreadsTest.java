package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.EXCEPTION;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.start;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Threads and interrupts of plain Java. */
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
            while (true) {
              monitor.wait();
            }
          }
        });
    assertInterruptible(
        () -> {
          Lock lock = new ReentrantLock();
          lock.lock();
          while (true) {
            lock.newCondition().await();
          }
        });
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
