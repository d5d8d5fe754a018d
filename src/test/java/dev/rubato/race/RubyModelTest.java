package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DATA_RACE;
import static dev.rubato.race.RaceReport.Kind.DEADLOCK;
import static dev.rubato.race.RaceReport.Kind.EXCEPTION;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertProven;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.DeadlockException;
import dev.rubato.error.RactorFailedException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Fiber;
import dev.rubato.fiber.Task;
import dev.rubato.function.Action;
import dev.rubato.race.Threads.Counter;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.RactorPool;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.SizedQueue;
import dev.rubato.sync.ThreadQueue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** Rubato's own threads, locks, queues, fibers and Ractors under the explorer. */
class RubyModelTest {
  private static final class Mailbox {
    int data;
    boolean ready;
  }

  private record Point(int x, int y) {}

  private static final class Frozen {
    final int value = 3;
  }

  private static final List<Integer> CONSTANT = List.of(1, 2);

  private static void under(GlobalLock lock, Action<?> one, Action<?> other)
      throws InterruptedException {
    RubyThread<?> first = lock.start(one);
    RubyThread<?> second = lock.start(other);
    first.join();
    second.join();
  }

  @Test
  void incrementLosesAnUpdateUnderTheGlobalLock() {
    assertOutcomes(
        () -> {
          Counter counter = new Counter();
          under(GlobalLock.create(), () -> counter.value += 1, () -> counter.value += 1);
          return counter.value;
        },
        1,
        2);
  }

  @Test
  void incrementIsWholeUnderAMutex() {
    assertOutcomes(
        () -> {
          Counter counter = new Counter();
          Mutex mutex = new Mutex();
          Action<?> increment = () -> mutex.synchronize(() -> counter.value += 1);
          under(GlobalLock.none(), increment, increment);
          return counter.value;
        },
        2);
  }

  private static List<Integer> appendTwice(GlobalLock lock) throws InterruptedException {
    List<Integer> list = new ArrayList<>();
    under(lock, () -> list.add(1), () -> list.add(2));
    return list;
  }

  @Test
  void listAddIsSafeUnderTheLockAndReportedWithoutIt() {
    assertOutcomes(() -> appendTwice(GlobalLock.create()), List.of(1, 2), List.of(2, 1));
    assertThat(assertFails(DATA_RACE, () -> appendTwice(GlobalLock.none())).toString())
        .contains("ArrayList", "calls add()");
  }

  private static int publish(GlobalLock lock) throws InterruptedException {
    Mailbox box = new Mailbox();
    int[] seen = {-1};
    under(
        lock,
        () -> {
          box.data = 42;
          box.ready = true;
        },
        () -> seen[0] = box.ready ? box.data : -1);
    return seen[0];
  }

  @Test
  void dataAndFlagAreSafeUnderTheLockAndReportedWithoutIt() {
    assertOutcomes(() -> publish(GlobalLock.create()), -1, 42);
    assertThat(assertFails(DATA_RACE, () -> publish(GlobalLock.none())).toString())
        .contains("Mailbox.ready");
  }

  @Test
  void codeOutsideTheLockIsParallel() {
    assertFails(
        DATA_RACE,
        () -> {
          List<Integer> list = new ArrayList<>();
          under(
              GlobalLock.create(), () -> GlobalLock.without(() -> list.add(1)), () -> list.add(2));
        });
  }

  @Test
  void mutexDeadlockNamesTheHolders() {
    RaceReport report =
        assertFails(
            DEADLOCK,
            () -> {
              Mutex a = new Mutex();
              Mutex b = new Mutex();
              under(
                  GlobalLock.create(),
                  () -> a.synchronize(() -> b.synchronize(() -> 1)),
                  () -> b.synchronize(() -> a.synchronize(() -> 1)));
            });
    assertThat(report.toString())
        .contains(
            "thread-1 waits in synchronize() on b (Mutex)", "held by thread-2", "held by thread-1");
    assertThat(report.failure()).isInstanceOf(DeadlockException.class);
  }

  @Test
  void queueHandsOverItemsAndTheirContents() {
    assertOutcomes(
        () -> {
          SizedQueue<Counter> queue = new SizedQueue<>(1);
          RubyThread<Integer> consumer =
              GlobalLock.none()
                  .start(
                      () -> {
                        int sum = 0;
                        for (Counter item = queue.pop(); item != null; item = queue.pop()) {
                          sum += item.value;
                        }
                        return sum;
                      });
          for (int i = 1; i <= 2; i++) {
            Counter item = new Counter();
            item.value = i;
            queue.push(item);
          }
          queue.close();
          return consumer.value();
        },
        3);
  }

  @Test
  void failureOfARubyThreadCountsUnlessItIsTaken() {
    assertFails(EXCEPTION, () -> RubyThread.start(() -> Integer.parseInt("x")));
    assertProven(
        () -> {
          RubyThread<Integer> thread = RubyThread.start(() -> Integer.parseInt("x"));
          assertThatThrownBy(thread::value).isInstanceOf(NumberFormatException.class);
        });
  }

  @Test
  void killMayComeAtAnyCheckpoint() {
    assertOutcomes(
        () -> {
          Counter counter = new Counter();
          RubyThread<?> thread =
              RubyThread.start(
                  () -> {
                    counter.value = 1;
                    GlobalLock.checkpoint();
                    counter.value = 2;
                    RubyThread.sleep(Duration.ofHours(1));
                    counter.value = 3;
                  });
          thread.kill();
          thread.join();
          return counter.value;
        },
        0,
        1,
        2);
  }

  @Test
  void fibersOfTwoThreadsInterleave() {
    assertOutcomes(
        () -> {
          Counter counter = new Counter();
          Action<?> increment =
              () -> {
                try (Fiber<Integer, Integer> fiber =
                    Fiber.create((self, _) -> counter.value = self.yield(counter.value))) {
                  fiber.resume(fiber.resume(0) + 1);
                }
              };
          under(GlobalLock.create(), increment, increment);
          return counter.value;
        },
        1,
        2);
  }

  @Test
  void scheduledFibersTakeTurnsAtEveryKindOfWait() {
    assertOutcomes(
        () ->
            Async.call(
                task -> {
                  List<String> log = new ArrayList<>();
                  CountDownLatch latch = new CountDownLatch(1);
                  Semaphore semaphore = new Semaphore(0);
                  List<Task<?>> children =
                      List.of(
                          task.spawn(
                              () -> {
                                latch.await();
                                log.add("latch");
                                semaphore.release();
                              }),
                          task.spawn(
                              () -> {
                                semaphore.acquire();
                                log.add("semaphore " + semaphore.tryAcquire(1, HOURS));
                              }),
                          task.spawn(
                              () -> {
                                Thread.sleep(5_000);
                                log.add("sleep");
                                RubyThread.sleep(Duration.ofHours(1));
                                latch.countDown();
                              }));
                  for (Task<?> child : children) {
                    child.value();
                  }
                  return log + " " + Duration.ofNanos(System.nanoTime());
                }),
        "[sleep, latch, semaphore false] PT2H5S");
  }

  @Test
  void scheduledFibersLoseAnUpdateOnlyAcrossAWait() {
    for (boolean waits : List.of(false, true)) {
      assertOutcomes(
          () -> {
            Counter counter = new Counter();
            Action<?> increment =
                () -> {
                  int seen = counter.value;
                  if (waits) {
                    Thread.sleep(1);
                  }
                  counter.value = seen + 1;
                };
            Async.call(task -> List.of(task.spawn(increment), task.spawn(increment)));
            return counter.value;
          },
          waits ? 1 : 2);
    }
  }

  @Test
  void scheduledFibersCanDeadlock() {
    RaceReport report =
        assertFails(DEADLOCK, () -> Async.call(task -> task.spawn(new CountDownLatch(1)::await)));
    assertThat(report.toString()).contains("fiber-2 waits for CountDownLatch");
  }

  @Test
  void timeoutRacesItsBlock() {
    assertOutcomes(
        () -> {
          ThreadQueue<String> queue = new ThreadQueue<>();
          RubyThread.start(() -> queue.push("item"));
          try {
            return Timeouts.call(Duration.ofMillis(10), queue::pop);
          } catch (TimeoutExpiredException expired) {
            return "expired, and left " + queue.pop();
          }
        },
        "item",
        "expired, and left item");
  }

  @Test
  void ractorPoolCompletesItsFutures() {
    Races.configure()
        .maxSchedules(300)
        .check(
            () -> {
              try (RactorPool pool = RactorPool.create(2)) {
                CompletableFuture<Integer> doubled = pool.submit(2, copy -> 2 * copy);
                while (!doubled.isDone()) {
                  Thread.onSpinWait();
                }
                assertThat(pool.map(List.of(1, doubled.join()), copy -> copy + 1))
                    .containsExactly(2, 5);
              }
            });
  }

  @Test
  void suspendedFiberIsNoDeadlock() {
    assertOutcomes(
        () -> Fiber.<Integer, Integer>create((self, first) -> self.yield(first + 1)).resume(1), 2);
  }

  @Test
  void messagesOfTwoRactorsArriveInEitherOrder() {
    assertOutcomes(
        () -> {
          Port<Point> port = new Port<>();
          Frozen frozen = new Frozen();
          Ractor.spawn(_ -> port.send(new Point(CONSTANT.size(), frozen.value)));
          Ractor.spawn(_ -> port.send(new Point(0, 0)));
          return List.of(port.receive(), port.receive());
        },
        List.of(new Point(2, 3), new Point(0, 0)),
        List.of(new Point(0, 0), new Point(2, 3)));
  }

  @Test
  void ractorGetsItsOwnCopyOfAMessage() {
    assertOutcomes(
        () -> {
          Ractor<Counter, Integer> ractor = Ractor.start(inbox -> inbox.receive().value++);
          Counter counter = new Counter();
          ractor.send(counter);
          counter.value = 5;
          return ractor.value();
        },
        0);
  }

  @Test
  void selectSeesEitherPort() {
    assertOutcomes(
        () -> {
          Port<String> left = new Port<>();
          Port<String> right = new Port<>();
          Ractor.spawn(_ -> left.send("left"));
          Ractor.spawn(_ -> right.send("right"));
          return Ractor.select(left, right).value();
        },
        "left",
        "right");
  }

  @Test
  void ractorThatFailsUnseenFailsTheTest() {
    assertFails(EXCEPTION, () -> Ractor.spawn(_ -> Integer.parseInt("x")));
    assertProven(
        () ->
            assertThatThrownBy(Ractor.spawn(_ -> Integer.parseInt("x"))::join)
                .isInstanceOf(RactorFailedException.class));
  }

  @Test
  void ractorsThatWaitForEachOtherAreADeadlock() {
    assertFails(DEADLOCK, () -> Ractor.start(inbox -> inbox.receive()).join());
  }
}
