package dev.rubato.fiber;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.DeadlockException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Action;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Waits among tasks that could never end, and some that only look so. */
class TaskDeadlockTest {
  private final List<String> steps = new ArrayList<>();

  private static void refused(String cause, Task.Block<?> body) {
    assertThatThrownBy(() -> Async.run(body))
        .isInstanceOf(DeadlockException.class)
        .hasMessageContaining(cause);
  }

  private static void letOthersRun() throws InterruptedException {
    RubyThread.sleep(Duration.ZERO);
  }

  @Test
  void aTaskCannotWaitForItsAncestor() {
    refused("ancestor", root -> root.async(child -> child.async(_ -> root.value())));
    refused("ancestor", root -> Async.run(_ -> root.value()));
  }

  @Test
  void exceptWithATimeLimit() throws Exception {
    Async.run(
        root ->
            root.spawn(
                () ->
                    assertThatThrownBy(() -> root.withTimeout(SHORT, root::value))
                        .isInstanceOf(TimeoutExpiredException.class)));
  }

  @Test
  void twoTasksCannotWaitForEachOther() {
    CompletableFuture<Task<?>> second = new CompletableFuture<>();
    refused(
        "waits for it",
        root -> {
          Task<?> first = root.async(task -> task.async(_ -> second.join().value()).value());
          second.complete(root.async(_ -> first.value()));
        });
  }

  @Test
  void aTaskMayWaitForAWaiterThatItHasStopped() throws Exception {
    Async.run(
        root ->
            root.async(
                self -> {
                  Task<?> waiter = root.async(_ -> self.value());
                  waiter.stop();
                  return assertThatThrownBy(waiter::value).hasMessageContaining("was stopped");
                }));
  }

  @Test
  void orForOneWhoseDescendantIsTheWaiter() throws Exception {
    Async.run(
        root ->
            root.async(
                    self -> {
                      Task<?> outer =
                          root.async(task -> task.async(_ -> Async.call(_ -> self.value())));
                      outer.stop();
                      return assertThatThrownBy(outer::value).hasMessageContaining("was stopped");
                    })
                .value());
  }

  @Test
  void butNotIfTheStoppedTaskWaitsForThatDescendantAsItUnwinds() {
    Task.Body<Object, InterruptedException> stopped =
        self -> {
          Task<?> child =
              self.async(
                  _ -> {
                    RubyThread.sleep(Duration.ZERO);
                    return self.value();
                  });
          try {
            self.stop();
          } finally {
            child.value();
          }
          return "not reached";
        };
    assertThatThrownBy(() -> Async.call(stopped)).isInstanceOf(DeadlockException.class);
  }

  @Test
  void aTaskMayWaitForAWaiterThatItHasInterrupted() throws Exception {
    CompletableFuture<Thread> thread = new CompletableFuture<>();
    Async.run(
        root ->
            root.async(
                    self -> {
                      Task<?> waiter =
                          root.spawn(
                              () -> {
                                thread.complete(Thread.currentThread());
                                assertThatThrownBy(self::value)
                                    .isInstanceOf(InterruptedException.class);
                              });
                      thread.join().interrupt();
                      return waiter.value();
                    })
                .value());
  }

  @Test
  void aTimeLimitAroundANestedCallCountsForItsTasks() throws Exception {
    Async.run(
        root ->
            root.async(
                    self -> {
                      Task<?> waiter = root.async(_ -> self.value());
                      Action<?> nested = () -> Async.run(_ -> waiter.value());
                      assertThatThrownBy(() -> Timeouts.run(SHORT, nested))
                          .isInstanceOf(TimeoutExpiredException.class)
                          .hasNoSuppressedExceptions();
                      return null;
                    })
                .value());
  }

  /** A crowd on either side leaves the search from the other to find the cycle. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCycleIsFoundAmongTasksThatAreNoPartOfIt(boolean crowdWaits) {
    refused(
        "waits for it",
        root ->
            root.async(
                self -> {
                  Task<?> other =
                      root.async(
                          task -> {
                            for (int i = 0; i < 50; i++) {
                              task.spawn(crowdWaits ? () -> {} : () -> Thread.sleep(LONG));
                              root.spawn(crowdWaits ? self::value : () -> {});
                            }
                            return task.async(_ -> Async.call(_ -> self.value()));
                          });
                  return other.value();
                }));
  }

  /** It would not end in time if each wait looked at every waiter. */
  @Test
  void aTaskThatManyWaitForMayItselfWaitOften() throws Exception {
    Async.run(
        root -> {
          CompletableFuture<Void> awaited = new CompletableFuture<>();
          Task<?> busy =
              root.spawn(
                  () -> {
                    awaited.join();
                    for (int i = 0; i < 100_000; i++) {
                      root.spawn(TaskDeadlockTest::letOthersRun).value();
                    }
                  });
          for (int i = 0; i < 20_000; i++) {
            root.spawn(busy::value);
          }
          awaited.complete(null);
        });
  }

  @Test
  void eachOfManyTasksMayWaitForTheOneBefore() throws Exception {
    CompletableFuture<Integer> start = new CompletableFuture<>();
    int sum =
        Async.call(
            root -> {
              Task<Integer> last = root.async(_ -> start.join());
              for (int i = 0; i < 1_000; i++) {
                Task<Integer> before = last;
                last = root.async(_ -> before.value() + 1);
              }
              start.complete(0);
              return last.value();
            });
    assertThat(sum).isEqualTo(1_000);
  }

  @Test
  void aBlockingFiberCannotWaitForTasksThatHaveYetToEnd() {
    Action<?> work = TaskDeadlockTest::letOthersRun;
    refused("Fiber.blocking", root -> Fiber.blocking(() -> root.spawn(work).value()));
    for (boolean forRoom : List.of(false, true)) {
      refused(
          "Fiber.blocking",
          root -> {
            Barrier barrier = root.barrier(1);
            barrier.spawn(work);
            Action<?> wait = forRoom ? () -> barrier.spawn(work) : barrier::await;
            Fiber.blocking(wait);
          });
    }
  }

  @Test
  void aTaskCannotWaitForItsOwnBarrier() {
    refused(
        "its own barrier",
        root -> {
          Barrier barrier = root.barrier();
          barrier.async(member -> member.spawn(barrier::await));
          barrier.await();
        });
  }

  @Test
  void aDescendantThatAddsToAFailedBarrierIsStoppedWithTheRest() {
    RuntimeException failure = new IllegalStateException();
    CompletableFuture<Void> failing = new CompletableFuture<>();
    assertThatThrownBy(
            () ->
                Async.run(
                    root -> {
                      Barrier barrier = root.barrier();
                      barrier.async(
                          member ->
                              member.spawn(
                                  () -> {
                                    failing.join();
                                    barrier.spawn(() -> steps.add("added"));
                                  }));
                      barrier.spawn(
                          () -> {
                            failing.complete(null);
                            throw failure;
                          });
                      barrier.await();
                    }))
        .isSameAs(failure)
        .hasNoSuppressedExceptions();
    assertThat(steps).isEmpty();
  }

  private void fillAndAdd(Task<?> root, int limit) throws InterruptedException {
    Barrier barrier = root.barrier(limit);
    CompletableFuture<Void> filled = new CompletableFuture<>();
    for (int i = 0; i < 2; i++) {
      barrier.spawn(
          () -> {
            filled.join();
            barrier.spawn(() -> steps.add("added"));
          });
    }
    filled.complete(null);
    barrier.await();
  }

  @Test
  void theTasksThatFillABarrierCannotAllWaitForRoom() throws Exception {
    refused("waits for room", root -> fillAndAdd(root, 2));
    assertThat(steps).isEmpty();
    Async.run(root -> fillAndAdd(root, 3));
    assertThat(steps).containsExactly("added", "added");
  }

  @Test
  void aFailedCallDoesNotWaitForFibersThatAreNoTasks() {
    assertThatThrownBy(
            () ->
                Async.run(
                    _ -> {
                      Fiber.schedule(
                          () -> {
                            try {
                              Thread.sleep(LONG);
                            } finally {
                              steps.add("unwound");
                            }
                          });
                      throw new IOException();
                    }))
        .isInstanceOf(IOException.class);
    assertThat(steps).containsExactly("unwound");
  }
}
