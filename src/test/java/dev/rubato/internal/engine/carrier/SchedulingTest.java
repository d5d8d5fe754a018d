package dev.rubato.internal.engine.carrier;

import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.error.ClosedQueueException;
import dev.rubato.fiber.Fiber;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.sync.SizedQueue;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.Exclusion;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** What the JDK does to a custom scheduler, and what carriers owe to strands. */
class SchedulingTest {
  @Test
  void stackDumpsBreakNeitherExclusionNorProgress() throws Exception {
    Exclusion section = new Exclusion();
    List<Thread> stacks = new CopyOnWriteArrayList<>();
    AtomicBoolean stop = new AtomicBoolean();
    AtomicLong rounds = new AtomicLong();
    try (GlobalLock lock = GlobalLock.create()) {
      for (int t = 0; t < 4; t++) {
        lock.start(
            () -> {
              Fiber<Void, Void> fiber =
                  Fiber.create(
                      (self, _) -> {
                        stacks.add(Thread.currentThread());
                        while (true) {
                          section.visit();
                          self.yield(null);
                        }
                      });
              stacks.add(Thread.currentThread());
              while (!stop.get()) {
                section.visit();
                fiber.resume(null);
                if (rounds.incrementAndGet() % 16 == 0) {
                  LockSupport.parkNanos(1_000);
                } else {
                  RubyThread.pass();
                }
              }
              fiber.close();
            });
      }
      until(() -> stacks.size() == 8);
      for (int dump = 0; dump < 4_000; dump++) {
        assertThat(stacks.get(dump % 8).getStackTrace()).isNotEmpty();
      }
      stop.set(true);
    }
    assertThat(section.overlaps()).isZero();
    assertThat(section.visits()).isEqualTo(2 * rounds.get());
  }

  @Test
  void aCallerInsideSynchronizedKeepsItsMonitor() throws Exception {
    Object monitor = new Object();
    synchronized (monitor) {
      Fiber<Void, Boolean> fiber =
          Fiber.create(
              (self, _) -> {
                self.yield(Thread.holdsLock(monitor));
                return false;
              });
      assertThat(fiber.resume(null)).isFalse();
      assertThat(Thread.holdsLock(monitor)).isTrue();
      GlobalLock.create().run(RubyThread::pass);
      assertThat(Thread.holdsLock(monitor)).isTrue();
    }
  }

  @Test
  void moreBusyLocksThanCarriersAllMakeProgress() throws Exception {
    int locks = 3 * CarrierPool.PARALLELISM + 1;
    AtomicInteger arrived = new AtomicInteger();
    List<RubyThread<Void>> threads = new ArrayList<>();
    for (int i = 0; i < locks; i++) {
      threads.add(
          GlobalLock.create()
              .start(
                  () -> {
                    arrived.incrementAndGet();
                    while (arrived.get() < locks) {
                      Thread.onSpinWait();
                    }
                  }));
    }
    RubyThread.values(threads);
    assertThat(arrived).hasValue(locks);
  }

  @Test
  void aWokenThreadRunsAlthoughItsWakerNeverBlocks() throws Exception {
    ThreadQueue<String> queue = new ThreadQueue<>();
    AtomicBoolean received = new AtomicBoolean();
    GlobalLock.create().start(() -> received.set(queue.pop() != null));
    until(() -> queue.numWaiting() == 1);
    GlobalLock.create()
        .run(
            () -> {
              queue.push("wake up");
              while (!received.get()) {
                Thread.onSpinWait();
              }
            });
    assertThat(received).isTrue();
  }

  @Test
  void endlessHandOffsDoNotStarveOtherLocks() throws Exception {
    List<SizedQueue<Integer>> queues = new ArrayList<>();
    try (GlobalLock none = GlobalLock.none()) {
      for (int pair = 0; pair < 2 * CarrierPool.PARALLELISM; pair++) {
        SizedQueue<Integer> there = new SizedQueue<>(1);
        SizedQueue<Integer> back = new SizedQueue<>(1);
        queues.add(there);
        there.push(0);
        none.start(() -> relay(there, back));
        none.start(() -> relay(back, there));
      }
      for (int i = 0; i < 20; i++) {
        assertThat(GlobalLock.create().call(() -> "served")).isEqualTo("served");
      }
      queues.forEach(SizedQueue::close);
    }
  }

  private static void relay(SizedQueue<Integer> from, SizedQueue<Integer> to) throws Exception {
    try (to) {
      for (Integer ball = from.pop(); ball != null; ball = from.pop()) {
        to.push(ball);
      }
    } catch (ClosedQueueException _) {
      from.close();
    }
  }

  @Test
  void aVirtualThreadStartedUnderALockDoesNotNeedIt() throws Exception {
    AtomicBoolean childRan = new AtomicBoolean();
    GlobalLock.create()
        .run(
            () -> {
              Thread.startVirtualThread(
                  () -> {
                    LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
                    childRan.set(true);
                  });
              while (!childRan.get()) {
                Thread.onSpinWait();
              }
            });
    assertThat(childRan).isTrue();
  }

  @Test
  void aStrandThatReplacesItsExceptionHandlerIsStillRecognised() throws Exception {
    RubyThread<RubyThread<?>> thread =
        RubyThread.start(
            () -> {
              Thread.currentThread().setUncaughtExceptionHandler(null);
              Thread.sleep(1);
              return RubyThread.current();
            });
    assertThat(thread.value()).isSameAs(thread);
  }

  @Test
  void noWakeUpIsLostWhileCarriersGoToRest() throws Exception {
    GlobalLock lock = GlobalLock.create();
    for (int i = 0; i < 3_000; i++) {
      CountDownLatch ran = new CountDownLatch(1);
      lock.start(ran::countDown);
      ran.await();
      for (long start = System.nanoTime(); System.nanoTime() - start < i % 100 * 1_000L; ) {
        Thread.onSpinWait();
      }
    }
    lock.close();
    until(() -> CarrierPool.SHARED.isEmpty());
  }

  @Test
  void stackDumpsOfAWaitingStrandLoseNoMessage() throws Exception {
    AtomicReference<Thread> pinger = new AtomicReference<>();
    RubyThread<Integer> game =
        GlobalLock.create()
            .start(
                () -> {
                  pinger.set(Thread.currentThread());
                  Port<Integer> replies = new Port<>();
                  Ractor<Integer, Void> ponger =
                      Ractor.spawn(
                          inbox -> {
                            for (int number : inbox) {
                              replies.send(number + 1);
                            }
                          });
                  int number = 0;
                  for (int i = 0; i < 200_000; i++) {
                    ponger.send(number);
                    number = replies.receive();
                  }
                  ponger.finish();
                  return number;
                });
    until(() -> pinger.get() != null);
    for (int dumps = 0; dumps < 20_000 && game.isAlive(); dumps++) {
      assertThat(pinger.get().getStackTrace()).isNotNull();
    }
    assertThat(game.value()).isEqualTo(200_000);
  }
}
