package dev.rubato.interrupts;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.Timeouts;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Task;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.RactorPool;
import dev.rubato.sync.ThreadQueue;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CancellingTest {
  private final Port<String> events = new Port<>();

  private CompletableFuture<String> occupy(RactorPool pool) throws InterruptedException {
    CompletableFuture<String> future =
        pool.submit(
            events,
            out -> {
              try {
                out.send("started");
                Thread.sleep(LONG);
                return "slept";
              } finally {
                out.send("unwound");
              }
            });
    assertThat(events.receive()).isEqualTo("started");
    return future;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void cancellingEndsTheJobOfAFutureThatHasTimedOut(boolean withAValue) throws Exception {
    try (RactorPool pool = RactorPool.create(1)) {
      CompletableFuture<String> future = occupy(pool);
      CompletableFuture<String> limited =
          withAValue
              ? future.completeOnTimeout("late", 1, TimeUnit.MILLISECONDS)
              : future.orTimeout(1, TimeUnit.MILLISECONDS);
      until(limited::isDone);
      limited.cancel(true);
      assertThat(events.receive()).isEqualTo("unwound");
      assertThat(pool.map(List.of(1), n -> n + 1)).containsExactly(2);
    }
  }

  @Test
  void aForkJoinPoolMakesUpForAWorkerThatJoinsAJob() throws Exception {
    try (RactorPool pool = RactorPool.create(1);
        ForkJoinPool workers = new ForkJoinPool(1)) {
      Callable<Integer> joins =
          () -> pool.submit(1, n -> n).thenApplyAsync(n -> n + 1, workers).join();
      assertThat(workers.submit(joins).get()).isEqualTo(2);
    }
  }

  @Test
  void abandonedWaitsLeaveNoStagesBehind() throws Exception {
    try (RactorPool pool = RactorPool.create(1)) {
      CompletableFuture<String> future = occupy(pool);
      for (int i = 0; i < 5; i++) {
        assertThatThrownBy(() -> Timeouts.call(SHORT, future::join))
            .isInstanceOf(TimeoutExpiredException.class);
      }
      assertThat(future.getNumberOfDependents()).isOne();
      pool.stop();
    }
  }

  @Test
  void aCancelledJobFreesExactlyItsPlaceInTheBacklog() throws Exception {
    int backlog = 200;
    try (RactorPool pool = RactorPool.create(1, backlog)) {
      CompletableFuture<String> blocker = occupy(pool);
      Deque<CompletableFuture<Integer>> waiting = new ArrayDeque<>();
      for (int i = 0; i < 5 * backlog; i++) {
        if (i >= backlog) {
          assertThatThrownBy(() -> waiting.add(pool.submit(0, n -> n, Duration.ZERO)))
              .isInstanceOf(RejectedExecutionException.class);
          waiting.remove().cancel(false);
        }
        waiting.add(pool.submit(i, n -> n, Duration.ZERO));
      }
      blocker.cancel(true);
      assertThat(waiting.stream().map(CompletableFuture::join))
          .hasSize(backlog)
          .startsWith(4 * backlog);
    }
  }

  @Test
  void withTimeoutStopsOnlyTheChildrenOfTheLimitThatRanOut() throws Exception {
    ThreadQueue<String> queue = new ThreadQueue<>();
    List<Task<String>> children = new ArrayList<>();
    Async.run(
        task -> {
          assertThatThrownBy(
                  () ->
                      task.withTimeout(
                          LONG,
                          () -> {
                            children.add(task.async(_ -> queue.pop()));
                            return task.withTimeout(
                                SHORT,
                                () -> {
                                  children.add(task.async(_ -> queue.pop()));
                                  return queue.pop();
                                });
                          }))
              .isInstanceOf(TimeoutExpiredException.class);
          queue.push("for the first");
        });
    assertThat(children.getFirst().value()).isEqualTo("for the first");
    assertThat(children.stream().skip(1)).allMatch(child -> child.status() == Task.Status.STOPPED);
  }
}
