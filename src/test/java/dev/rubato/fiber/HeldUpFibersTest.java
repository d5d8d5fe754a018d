package dev.rubato.fiber;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.quiet;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.DeadlockException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Action;
import dev.rubato.race.Races;
import dev.rubato.sync.ConditionVariable;
import dev.rubato.sync.Monitor;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.Caller;
import dev.rubato.testing.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Locks, and scheduled fibers that cannot run because other code of their thread waits. */
@SuppressWarnings("LockNotBeforeTry") // The tests take the steps one by one.
class HeldUpFibersTest {
  private final Mutex mutex = new Mutex();
  private final List<String> steps = new CopyOnWriteArrayList<>();

  /** How many must wait before the holder lets go. */
  private final CompletableFuture<Integer> letGoAt = new CompletableFuture<>();

  @AfterEach
  void nothingIsLeftBehind() {
    assertThat(mutex.isLocked()).isFalse();
    assertThat(mutex.numWaiting()).isZero();
  }

  private Action<RuntimeException> visit(String name) {
    return () -> mutex.synchronize(() -> steps.add(name));
  }

  /** Returns once another thread holds the mutex. */
  private void holdElsewhere() {
    RubyThread.start(
        () ->
            mutex.synchronize(
                () -> {
                  int waiters = letGoAt.join();
                  until(() -> mutex.numWaiting() == waiters);
                }));
    until(mutex::isLocked);
  }

  private static void withScheduler(Caller caller, Action<?> body) throws Throwable {
    caller.run(
        () -> {
          Fiber.setScheduler(new EventLoop());
          body.run();
          Fiber.setScheduler(null);
        });
  }

  @ParameterizedTest
  @EnumSource
  void aBodyGoesAheadOfItsOwnFibers(Caller caller) throws Throwable {
    holdElsewhere();
    withScheduler(
        caller,
        () -> {
          Fiber.schedule(visit("first"));
          Fiber.schedule(visit("second"));
          letGoAt.complete(3);
          visit("body").run();
          assertThat(mutex.numWaiting()).isEqualTo(2);
        });
    assertThat(steps).startsWith("body").containsExactlyInAnyOrder("body", "first", "second");
  }

  @Test
  void aTimedWaitGoesAheadOfAFiberInTheMiddleOfTheLine() throws Throwable {
    holdElsewhere();
    RubyThread.start(visit("thread"));
    until(() -> mutex.numWaiting() == 1);
    withScheduler(
        Caller.PLATFORM_THREAD,
        () -> {
          Fiber.schedule(visit("fiber"));
          letGoAt.complete(3);
          assertThat(mutex.tryLock(LONG)).isTrue();
          steps.add("body");
          mutex.unlock();
        });
    assertThat(steps).containsExactly("thread", "body", "fiber");
  }

  @Test
  void aBodyTakesItsMutexBackAfterAConditionAheadOfItsOwnFiber() throws Throwable {
    ConditionVariable variable = new ConditionVariable();
    withScheduler(
        Caller.RUBY_THREAD,
        () -> {
          mutex.lock();
          Fiber.schedule(visit("fiber"));

          RubyThread.start(
              () -> {
                until(mutex::tryLock);
                variable.signal();
                until(() -> mutex.numWaiting() == 2);
                mutex.unlock();
              });
          variable.await(mutex);
          steps.add("body");
          mutex.unlock();
        });
    assertThat(steps).containsExactly("body", "fiber");
  }

  @ParameterizedTest
  @EnumSource
  void otherThreadsGoAheadOfAFiberWhoseLoopHasNotBegun(Caller caller) throws Throwable {
    holdElsewhere();
    withScheduler(
        caller,
        () -> {
          Fiber.schedule(visit("fiber"));
          letGoAt.complete(2);
          Caller.VIRTUAL_THREAD.start(visit("thread")).get();
        });
    assertThat(steps).containsExactly("thread", "fiber");
  }

  @Test
  void soDoTheFibersOfOtherThreads() throws Throwable {
    holdElsewhere();
    withScheduler(
        Caller.RUBY_THREAD,
        () -> {
          Fiber.schedule(visit("ours"));
          letGoAt.complete(2);
          RubyThread.start(
                  () -> {
                    Fiber.setScheduler(new EventLoop());
                    Fiber.schedule(visit("theirs"));
                  })
              .join();
        });
    assertThat(steps).containsExactly("theirs", "ours");
  }

  @Test
  void aBlockingTaskGoesAheadOfTheOthers() throws Exception {
    holdElsewhere();
    Async.run(
        task -> {
          task.spawn(visit("task"));
          letGoAt.complete(2);
          Fiber.blocking(visit("blocking"));
        });
    assertThat(steps).containsExactly("blocking", "task");
  }

  @Test
  void aTaskOfAnInnerLoopGoesAheadOfTheOuterOnes() throws Exception {
    holdElsewhere();
    Async.run(
        task -> {
          task.spawn(visit("outer"));
          letGoAt.complete(2);
          Fiber.blocking(() -> Async.run(_ -> visit("inner").run()));
        });
    assertThat(steps).containsExactly("inner", "outer");
  }

  /** Ways to wait for a thread that closes a queue as it ends. */
  enum WaitFor {
    JOIN,
    TIMED_JOIN,
    QUEUE,
    JDK_CODE,
    INNER_LOOP;

    void await(RubyThread<?> thread, ThreadQueue<?> queue) throws InterruptedException {
      switch (this) {
        case JOIN -> thread.join();
        case TIMED_JOIN -> thread.join(LONG);
        case QUEUE -> queue.pop();
        case JDK_CODE -> until(queue::isClosed);
        case INNER_LOOP -> Async.run(_ -> queue.pop());
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aThreadThatABlockingTaskWaitsForGoesAheadOfTheOtherTasks(WaitFor way) throws Exception {
    ThreadQueue<String> queue = new ThreadQueue<>();
    Async.run(
        task -> {
          mutex.lock();
          task.spawn(visit("task"));
          RubyThread<Void> thread =
              RubyThread.start(
                  () -> {
                    visit("thread").run();
                    queue.close();
                  });
          until(() -> mutex.numWaiting() == 2);
          Waits.settled(thread);
          mutex.unlock();
          Fiber.blocking(() -> way.await(thread, queue));
        });
    assertThat(steps).containsExactly("thread", "task");
  }

  @Test
  void noScheduleLeavesAThreadBehindATaskThatItsJoinerHoldsUp() {
    Races.configure()
        .maxSchedules(1_000)
        .outcomes(
            () -> {
              Mutex shared = new Mutex();
              Action<RuntimeException> visit = () -> shared.synchronize(() -> {});
              return Async.call(
                  task -> {
                    shared.lock();
                    task.spawn(visit);
                    RubyThread<Void> thread = RubyThread.start(visit);
                    shared.unlock();
                    Fiber.blocking(() -> thread.join());
                    return true;
                  });
            });
  }

  @Test
  void fibersThatWerePassedOverGetTheirPlacesBack() throws Exception {
    holdElsewhere();
    Async.run(
        task -> {
          List.of("first", "second", "third").forEach(name -> task.spawn(visit(name)));
          Future<Void> thread = Caller.PLATFORM_THREAD.start(visit("thread"));
          until(() -> mutex.numWaiting() == 4);
          for (int i = 0; i < 3; i++) {
            assertThat(Fiber.blocking(() -> mutex.tryLock(SHORT))).isFalse();
            RubyThread.sleep(Duration.ZERO);
          }
          letGoAt.complete(4);
          thread.get();
        });
    assertThat(steps).containsExactly("first", "second", "third", "thread");
  }

  @Test
  void aHoldWakesOneOfTheFibersThatItPassesOver() throws Throwable {
    int count = 100;
    List<ScheduledFiber> waiters = new ArrayList<>();
    List<ScheduledFiber> woken = new ArrayList<>();
    EventLoop loop = new EventLoop();
    FiberScheduler counting =
        new FiberScheduler() {
          @Override
          public void unblock(ScheduledFiber fiber) {
            woken.add(fiber);
            loop.unblock(fiber);
          }

          @Override
          public ScheduledFiber next() {
            return loop.next();
          }
        };
    Action<?> holdUpOften =
        () -> {
          until(() -> mutex.numWaiting() == count);
          for (int i = 0; i < count; i++) {
            Fiber.blocking(() -> mutex.tryLock(Duration.ofNanos(1)));
            RubyThread.sleep(Duration.ZERO);
          }
          steps.add(woken.stream().filter(waiters::contains).count() < 10L * count ? "few" : "all");
          letGoAt.complete(count);
        };
    holdElsewhere();
    Caller.RUBY_THREAD.run(
        () -> {
          Fiber.setScheduler(counting);
          for (int i = 0; i < count; i++) {
            waiters.add(Fiber.schedule(() -> mutex.synchronize(() -> {})));
          }
          Fiber.schedule(holdUpOften);
          Fiber.setScheduler(null);
        });
    assertThat(steps).containsExactly("few");
  }

  @Test
  void fibersComeBackAlthoughThoseBeforeThemAreKilled() throws Throwable {
    holdElsewhere();
    withScheduler(
        Caller.RUBY_THREAD,
        () -> {
          ScheduledFiber first = Fiber.schedule(visit("first"));
          Fiber.schedule(visit("second"));
          ScheduledFiber third = Fiber.schedule(visit("third"));
          Fiber.schedule(visit("fourth"));
          letGoAt.complete(5);
          mutex.synchronize(() -> List.of(third, first).forEach(ScheduledFiber::kill));
        });
    assertThat(steps).containsSubsequence("second", "fourth");
  }

  @Test
  void aTaskOfARunningLoopKeepsItsPlace() throws Exception {
    Async.run(
        task -> {
          mutex.lock();
          task.spawn(visit("task"));
          Future<Void> thread = Caller.PLATFORM_THREAD.start(visit("thread"));
          until(() -> mutex.numWaiting() == 2);
          mutex.unlock();
          thread.get();
        });
    assertThat(steps).containsExactly("task", "thread");
  }

  @Test
  void evenAfterAGeneratorWasDroppedInABlockingCall() throws Exception {
    Async.run(
        task -> {
          task.async(_ -> Generator.of(out -> Fiber.blocking(() -> out.yield(1))).next()).value();
          mutex.lock();
          task.spawn(visit("task"));
          RubyThread<Void> thread = RubyThread.start(visit("thread"));
          until(() -> mutex.numWaiting() == 2);
          Waits.settled(thread);
          mutex.unlock();
          thread.join();
        });
    assertThat(steps).containsExactly("task", "thread");
  }

  @Test
  void aBlockingCallGoesWithTheGeneratorThatYieldsInIt() throws Exception {
    Generator<Boolean> flags =
        Generator.of(
            out -> {
              Fiber.blocking(
                  () -> {
                    out.yield(Fiber.isBlocking());
                    out.yield(Fiber.isBlocking());
                  });
              out.yield(Fiber.isBlocking());
            });
    Async.run(
        task -> {
          assertThat(flags.next()).isTrue();
          assertThat(Fiber.isBlocking()).isFalse();
          assertThat(task.async(_ -> flags.next()).value()).isTrue();
          assertThat(flags.next()).isFalse();
          assertThat(Fiber.blocking(() -> flags.hasNext() || Fiber.isBlocking())).isTrue();
        });
  }

  @Test
  void aFiberThatWasPassedOverCanBeKilled() throws Throwable {
    holdElsewhere();
    withScheduler(
        Caller.RUBY_THREAD,
        () -> {
          ScheduledFiber fiber = Fiber.schedule(visit("killed"));
          letGoAt.complete(2);
          visit("body").run();
          fiber.kill();
          mutex.synchronize(() -> Fiber.setScheduler(null));
        });
    assertThat(steps).containsExactly("body");
  }

  @Test
  void noScheduleLeavesABodyBehindItsFiber() {
    assertThat(
            Races.configure()
                .maxSchedules(1_000)
                .outcomes(
                    () -> {
                      Mutex shared = new Mutex();
                      int[] visits = {0};
                      Action<RuntimeException> visit = () -> shared.synchronize(() -> visits[0]++);
                      RubyThread<Void> rival = RubyThread.start(visit);
                      RubyThread.start(
                              () -> {
                                Fiber.setScheduler(new EventLoop());
                                Fiber.schedule(visit);
                                visit.run();
                                rival.join();
                              })
                          .join();
                      return visits[0];
                    }))
        .containsExactly(3);
  }

  @ParameterizedTest
  @EnumSource
  void aBodyCannotWaitForALockThatItsFiberHolds(Caller caller) throws Throwable {
    withScheduler(
        caller,
        () -> {
          Fiber.schedule(() -> mutex.synchronize(() -> RubyThread.sleep(Duration.ZERO)));
          assertThatThrownBy(mutex::lock)
              .isInstanceOf(DeadlockException.class)
              .hasMessageContainingAll("another fiber of this thread holds", "Fiber.schedule");
        });
  }

  @ParameterizedTest
  @EnumSource
  void aTaskCannotWaitForALockThatIsHeldAroundItsLoop(Caller caller) {
    Monitor monitor = new Monitor();
    Action<?> body = () -> monitor.synchronize(() -> Async.run(_ -> monitor.enter()));
    assertThatThrownBy(() -> caller.run(body))
        .isInstanceOf(DeadlockException.class)
        .hasMessageContainingAll("holds the Monitor", "Async.call");
    assertThat(monitor.isLocked()).isFalse();
  }

  @Test
  void butItMayTryForAWhile() throws Exception {
    mutex.synchronize(() -> Async.run(_ -> assertThat(mutex.tryLock(SHORT)).isFalse()));
  }

  @Test
  void aTaskMayWaitForAGeneratorThatAnotherWillResume() throws Exception {
    Generator<String> locking = Generator.of(out -> mutex.synchronize(() -> out.yield("inside")));
    steps.add(locking.next());
    Async.run(
        task -> {
          task.spawn(visit("task"));
          locking.close();
        });
    assertThat(steps).containsExactly("inside", "task");
  }

  @Test
  void evenIfItWasTheLastToResumeIt() throws Exception {
    Generator<String> locking = Generator.of(out -> mutex.synchronize(() -> out.yield("inside")));
    Async.run(
        task -> {
          steps.add(locking.next());
          task.spawn(
              () -> {
                until(() -> mutex.numWaiting() == 1);
                locking.close();
              });
          visit("task").run();
        });
    assertThat(steps).containsExactly("inside", "task");
  }

  @ParameterizedTest
  @EnumSource
  void butNotIfNoTaskIsLeftToResumeIt(Caller caller) throws Throwable {
    caller.run(
        () -> {
          try (Generator<String> locking =
              Generator.of(out -> mutex.synchronize(() -> out.yield("inside")))) {
            Task.Block<InterruptedException> body =
                task -> {
                  steps.add(locking.next());
                  Barrier barrier = task.barrier();
                  barrier.spawn(visit("never"));
                  task.spawn(
                      () -> {
                        Thread.sleep(SHORT);
                        steps.add("the last that could run");
                      });
                  barrier.await();
                };
            assertThatThrownBy(() -> Async.run(body))
                .isInstanceOf(DeadlockException.class)
                .hasMessageContainingAll("holds the Mutex", "generator");
          }
        });
    assertThat(steps).containsExactly("inside", "the last that could run");
  }

  @Test
  void aTaskCannotWaitForALockWhoseHolderWaitsForIt() {
    Task.Block<InterruptedException> body =
        task -> mutex.synchronize(() -> task.async(_ -> mutex.synchronize(() -> 1)).value());
    assertThatThrownBy(() -> Async.run(body)).isInstanceOf(DeadlockException.class);
  }

  @Test
  void unlessATimeLimitWillEndOneOfTheWaits() throws Exception {
    List<Task.Block<InterruptedException>> waits =
        List.of(child -> child.value(SHORT), child -> Timeouts.run(SHORT, child::value));
    for (Task.Block<InterruptedException> wait : waits) {
      Async.run(
          task -> {
            mutex.lock();
            Task<?> child = task.spawn(visit("child"));
            assertThatThrownBy(() -> wait.run(child)).isInstanceOf(TimeoutExpiredException.class);
            mutex.unlock();
          });
    }
    assertThat(steps).containsExactly("child", "child");

    Task.Block<InterruptedException> body =
        task -> mutex.synchronize(() -> task.spawn(visit("never")).value());
    assertThatThrownBy(() -> Timeouts.run(SHORT, () -> Async.run(body)))
        .isInstanceOf(TimeoutExpiredException.class);
  }

  @Test
  void orTheHolderWaitsForATaskOfAnotherThread() throws Exception {
    CompletableFuture<Task<?>> foreign = new CompletableFuture<>();
    CompletableFuture<Void> letGo = new CompletableFuture<>();
    RubyThread.start(
        () ->
            Async.run(
                task -> {
                  foreign.complete(task);
                  letGo.join();
                }));
    Task<?> awaited = foreign.get();
    RubyThread<Void> thread =
        RubyThread.start(
            () ->
                Async.run(
                    task ->
                        mutex.synchronize(
                            () -> {
                              task.spawn(visit("child"));
                              awaited.value();
                            })));
    until(() -> mutex.numWaiting() == 1);
    Waits.settled(thread);
    letGo.complete(null);
    thread.join();
    assertThat(steps).containsExactly("child");
  }

  @Test
  void aFiberMayWaitForALockThatTheHookWhichStartedItHolds() throws Throwable {
    EventLoop loop = new EventLoop();
    FiberScheduler starting =
        new FiberScheduler() {
          @Override
          public void unblock(ScheduledFiber fiber) {
            loop.unblock(fiber);
          }

          @Override
          public ScheduledFiber next() {
            if (steps.isEmpty()) {
              steps.add("hook");
              mutex.synchronize(() -> Fiber.schedule(visit("fiber")));
            }
            return loop.next();
          }
        };
    Caller.RUBY_THREAD.run(
        () -> {
          Fiber.setScheduler(starting);
          Fiber.schedule(() -> RubyThread.sleep(Duration.ZERO));
          Fiber.setScheduler(null);
        });
    assertThat(steps).containsExactly("hook", "fiber");
  }

  @ParameterizedTest
  @EnumSource
  void fibersFailIfTheirLoopBeginsWithTheirLockHeld(Caller caller) throws Throwable {
    Action<?> refused =
        () ->
            steps.add(
                assertThatThrownBy(mutex::lock)
                    .isInstanceOf(DeadlockException.class)
                    .actual()
                    .getMessage());
    withScheduler(
        caller,
        () ->
            mutex.synchronize(
                () -> {
                  Fiber.schedule(refused);
                  Fiber.schedule(refused);
                  Fiber.setScheduler(null);
                }));
    assertThat(steps).hasSize(2).allMatch(message -> message.contains("Fiber.setScheduler"));
  }

  /** Whichever of the two waits second gets the error, and the join passes the other's on. */
  private void joinAThreadThatWantsTheMutex() throws InterruptedException {
    RubyThread<Boolean> thread = quiet(() -> mutex.synchronize(() -> true));
    try {
      thread.join();
    } finally {
      thread.kill();
      until(() -> !thread.isAlive());
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCycleThroughAFiberAndItsThreadsBodyIsFound(Caller caller) throws Throwable {
    ThreadQueue<String> letGo = new ThreadQueue<>();
    withScheduler(
        caller,
        () -> {
          Fiber.schedule(() -> mutex.synchronize(() -> letGo.pop()));
          assertThatThrownBy(this::joinAThreadThatWantsTheMutex)
              .isInstanceOf(DeadlockException.class)
              .hasMessageContainingAll("waits for a Mutex", "holds up its scheduled fibers");
          letGo.close();
        });
  }

  @Test
  void aCycleThroughATaskAndABlockingOneIsFound() throws Exception {
    CountDownLatch letGo = new CountDownLatch(1);
    Async.run(
        task -> {
          task.spawn(() -> mutex.synchronize(() -> letGo.await()));
          assertThatThrownBy(() -> Fiber.blocking(this::joinAThreadThatWantsTheMutex))
              .isInstanceOf(DeadlockException.class);
          letGo.countDown();
        });
  }
}
