package dev.rubato.fiber;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.quiet;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.FiberException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Action;
import dev.rubato.ractor.Ractor;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.Caller;
import dev.rubato.testing.Warnings;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AsyncTest {
  private final List<Object> steps = new ArrayList<>();
  private final IllegalStateException error = new IllegalStateException("child broke");

  /** The names of the endless tasks that have begun. A timeout may come before one does. */
  private final List<String> begun = new ArrayList<>();

  private void assertAllThatBeganHaveStopped() {
    assertThat(steps).isEqualTo(begun.stream().map(name -> name + " stopped").toList());
  }

  private Void endless(String name) throws InterruptedException {
    begun.add(name);
    try {
      Thread.sleep(LONG);
      return null;
    } finally {
      steps.add(name + " stopped");
    }
  }

  @Test
  void aFailureThatStopsTheChildrenIsNotLostToOneOfThem() {
    Task.Block<InterruptedException> body =
        root -> {
          Task<?> failing =
              root.async(
                  _ -> {
                    RubyThread.sleep(Duration.ZERO);
                    throw error;
                  });
          root.async(_ -> failing.value());
          RubyThread.sleep(Duration.ZERO); // So the body ends between the failure and its taking.
        };
    assertThatThrownBy(() -> Async.run(body)).isSameAs(error);
  }

  @Test
  void aKillThatComesWhileTheTasksUnwindFromARaiseIsNotLost() throws Exception {
    ThreadQueue<String> gate = new ThreadQueue<>();
    CountDownLatch unwinding = new CountDownLatch(1);
    Task.Block<InterruptedException> slowToStop =
        _ -> {
          try {
            RubyThread.current().raise(error);
            RubyThread.stop();
          } finally {
            unwinding.countDown();
            gate.pop();
          }
        };
    RubyThread<String> thread =
        quiet(
            () -> {
              try {
                Async.run(slowToStop);
              } catch (IllegalStateException raised) {
                RubyThread.pass();
              }
              return "survived";
            });
    unwinding.await();

    thread.kill();
    gate.close();

    assertThat(thread.value()).isNull();
  }

  @Test
  void tasksThatUnwindDoNotPreemptEachOtherForASecondRaise() throws Exception {
    ThreadQueue<String> gate = new ThreadQueue<>();
    CountDownLatch started = new CountDownLatch(2);
    StringBuilder log = new StringBuilder();
    Action<InterruptedException> slowToStop =
        () -> {
          try {
            started.countDown();
            RubyThread.stop();
          } finally {
            gate.pop();
            log.append('(').append(gate.size()).append(')');
          }
        };
    RubyThread<Object> thread =
        quiet(
            () -> {
              Async.run(task -> List.of(slowToStop, slowToStop).forEach(task::spawn));
              return "survived";
            });
    started.await();
    thread.raise(error);
    until(() -> gate.numWaiting() == 2);

    thread.kill();
    gate.close();

    until(() -> !thread.isAlive());
    assertThat(log).hasToString("(0)(0)");
  }

  private Void failSoon() throws InterruptedException {
    Thread.sleep(1);
    throw error;
  }

  @ParameterizedTest
  @EnumSource
  void tasksOverlapTheirWaitsAndNoneOutlivesTheCall(Caller caller) throws Throwable {
    CountDownLatch bothWaiting = new CountDownLatch(2);
    Task.Body<Integer, InterruptedException> half =
        task -> {
          task.spawn(
              () -> {
                Thread.sleep(SHORT);
                steps.add("grandchild");
              });
          bothWaiting.countDown();
          bothWaiting.await();
          return 21;
        };
    caller.run(
        () -> {
          int sum =
              Async.call(
                  task -> {
                    Task<Integer> first = task.async(half);
                    return task.async(half).value() + first.value();
                  });
          assertThat(sum).isEqualTo(42);
          assertThat(steps).containsExactly("grandchild", "grandchild");
        });
  }

  @Test
  void worksInARactorAndNests() throws Exception {
    Ractor<Void, Integer> ractor =
        Ractor.start(_ -> Async.call(outer -> Async.call(inner -> inner.async(_ -> 42).value())));
    assertThat(ractor.value()).isEqualTo(42);
  }

  @Test
  void theBodysCheckedExceptionKeepsItsTypeAndStopsTheChildren() {
    assertThatThrownBy(
            () ->
                Async.run(
                    task -> {
                      task.async(_ -> endless("child"));
                      throw new IOException("body");
                    }))
        .isInstanceOf(IOException.class);
    assertThat(steps).containsExactly("child stopped");
  }

  @Test
  void stopReachesEveryDescendant() throws Exception {
    Async.run(
        task -> {
          Task<Void> child =
              task.async(
                  self -> {
                    self.async(grandchild -> grandchild.async(_ -> endless("leaf")));
                    return endless("child");
                  });
          child.stop();
          assertThatThrownBy(child::value).isInstanceOf(CancellationException.class);
          assertThat(child.status()).isEqualTo(Task.Status.STOPPED);
          assertThat(steps).containsExactly("child stopped", "leaf stopped");
        });
  }

  @Test
  void aFailureThatIsTakenIsHandledAndOneThatIsNotFailsTheParent() throws Exception {
    Async.run(task -> assertThatThrownBy(task.async(_ -> failSoon())::value).isSameAs(error));
    assertThatThrownBy(
            () ->
                Async.run(
                    task -> {
                      task.async(_ -> endless("sibling"));
                      task.async(_ -> failSoon());
                    }))
        .isSameAs(error);
    assertThat(steps).containsExactly("sibling stopped");
  }

  @Test
  void aSpawnedChildsFailureStopsItsParentAtOnce() {
    assertThatThrownBy(
            () ->
                Async.run(
                    task -> {
                      task.spawn(this::failSoon);
                      endless("parent");
                    }))
        .isSameAs(error);
    assertThat(steps).containsExactly("parent stopped");
  }

  @Test
  void everyFailureIsKept() {
    Throwable thrown =
        catchThrowable(
            () ->
                Async.run(
                    task -> {
                      task.async(_ -> Integer.parseInt("one"));
                      task.async(_ -> Integer.parseInt("two"));
                    }));
    assertThat(thrown).hasMessageContaining("one");
    assertThat(thrown.getSuppressed()).singleElement().asString().contains("two");
  }

  @Test
  void aBarrierThrowsTheFirstFailureAndStopsTheOtherTask() throws Exception {
    Async.run(
        task -> {
          Barrier barrier = task.barrier();
          barrier.async(_ -> endless("first"));
          barrier.async(_ -> failSoon());
          assertThatThrownBy(barrier::await).isSameAs(error);
          assertThat(steps).containsExactly("first stopped");
        });
  }

  @Test
  void aBarrierWithALimitRunsThatManyAtATime() throws Exception {
    int[] running = {0};
    Async.run(
        task -> {
          Barrier barrier = task.barrier(3);
          for (int i = 0; i < 20; i++) {
            barrier.spawn(
                () -> {
                  steps.add(++running[0]);
                  Thread.sleep(1);
                  running[0]--;
                });
          }
          barrier.await();
          assertThat(running[0]).isZero();
          assertThatIllegalArgumentException().isThrownBy(() -> task.barrier(0));
        });
    assertThat(steps).hasSize(20).contains(3).isSubsetOf(1, 2, 3);
  }

  @Test
  void aTimeoutEndsOnlyItsOwnTaskAndTheChildrenStartedInside() throws Exception {
    Async.run(
        task -> {
          ThreadQueue<String> gate = new ThreadQueue<>();
          Task<String> bystander = task.async(_ -> gate.pop());
          assertThatThrownBy(
                  () ->
                      task.withTimeout(
                          Duration.ofMillis(100), () -> task.async(_ -> endless("slow")).value()))
              .isInstanceOf(TimeoutExpiredException.class);
          assertThatThrownBy(() -> bystander.value(SHORT))
              .isInstanceOf(TimeoutExpiredException.class);
          gate.push("unharmed");
          assertThat(bystander.value()).isEqualTo("unharmed");
        });
    assertAllThatBeganHaveStopped();
  }

  @ParameterizedTest
  @EnumSource
  void aTimeoutOrAnInterruptOfTheCallerStopsAllTasksFirst(Caller caller) throws Throwable {
    caller.run(
        () -> {
          Thread self = Thread.currentThread();
          assertThatThrownBy(
                  () ->
                      Async.run(
                          task -> {
                            task.async(_ -> endless("interrupted"));
                            self.interrupt();
                          }))
              .isInstanceOf(InterruptedException.class);
          assertThatThrownBy(
                  () ->
                      Timeouts.call(Duration.ofMillis(200), () -> Async.call(_ -> endless("late"))))
              .isInstanceOf(TimeoutExpiredException.class);
          assertThat(steps).startsWith("interrupted stopped");
          assertAllThatBeganHaveStopped();
          assertThat(Thread.interrupted()).isFalse();
        });
  }

  @Test
  void aTaskThatHasEndedOrAnotherThreadCannotStartChildren() throws Exception {
    Task<?> ended =
        Async.call(
            task -> {
              assertThatThrownBy(quiet(() -> task.async(_ -> 1))::join)
                  .isInstanceOf(FiberException.class);
              Task<Integer> child = task.async(_ -> 1);
              assertThatThrownBy(() -> child.async(_ -> 2)).hasMessageContaining("has ended");
              return task;
            });
    assertThatThrownBy(() -> ended.async(_ -> 1)).isInstanceOf(FiberException.class);
  }

  @Test
  void aTaskThatHogsTheLoopIsReportedWithItsStack() throws Exception {
    try (Warnings warnings = new Warnings()) {
      Async.run(
          task -> {
            CountDownLatch ready = new CountDownLatch(1);
            task.spawn(() -> ready.await());
            hogUntil(warnings.first, ready);
          });
      assertThat(warnings.first.get()).contains("AsyncTest.hogUntil", "Duration.ZERO");
    }
  }

  private static void hogUntil(Future<?> reported, CountDownLatch neighbour) {
    neighbour.countDown();
    while (!reported.isDone()) {
      Thread.onSpinWait();
    }
  }
}
