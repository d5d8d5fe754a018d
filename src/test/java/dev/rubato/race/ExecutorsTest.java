package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DATA_RACE;
import static dev.rubato.race.RaceReport.Kind.DEADLOCK;
import static dev.rubato.race.RaceReport.Kind.EXCEPTION;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.unchecked;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.race.Threads.Counter;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionService;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Pools and futures. */
@SuppressWarnings("FutureReturnValueIgnored") // Often the point.
class ExecutorsTest {
  private interface Pools extends Serializable {
    ExecutorService create();
  }

  private static void assertIncrements(Pools pools, Object... expected) {
    assertOutcomes(
        () -> {
          AtomicInteger counter = new AtomicInteger();
          try (ExecutorService pool = pools.create()) {
            pool.execute(() -> counter.set(counter.get() + 1));
            pool.submit(() -> counter.set(counter.get() + 1));
          }
          return counter.get();
        },
        expected);
  }

  @Test
  void tasksOverlapJustWhereThePoolAllows() {
    assertIncrements(() -> Executors.newFixedThreadPool(2), 1, 2);
    assertIncrements(() -> Executors.newCachedThreadPool(), 1, 2);
    assertIncrements(() -> Executors.newVirtualThreadPerTaskExecutor(), 1, 2);
    assertIncrements(() -> Executors.newWorkStealingPool(), 1, 2);
    assertIncrements(() -> Executors.newScheduledThreadPool(2), 1, 2);
    assertIncrements(() -> Executors.newFixedThreadPool(2, Thread.ofVirtual().factory()), 1, 2);
    assertIncrements(() -> Optional.of(2).map(Executors::newFixedThreadPool).orElseThrow(), 1, 2);
    assertIncrements(
        () -> new ThreadPoolExecutor(2, 2, 0, SECONDS, new LinkedBlockingQueue<>()), 1, 2);
    assertIncrements(() -> Executors.newSingleThreadExecutor(), 2);
  }

  @Test
  void serializableMethodReferenceIsControlledToo() {
    assertIncrements(Executors::newCachedThreadPool, 1, 2);
  }

  @Test
  void idlePoolAndDaemonThreadsAreNoDeadlock() {
    assertProven(
        () -> {
          assertThat(Executors.newFixedThreadPool(2).submit(() -> 1).get(5, SECONDS)).isOne();
          Thread.ofPlatform().daemon().start(unchecked(new LinkedBlockingQueue<>()::take));
        });
  }

  @Test
  void taskThatWaitsForALaterTaskOfItsOnlyWorkerIsADeadlock() {
    RaceReport report =
        assertFails(
            DEADLOCK,
            () -> {
              ExecutorService pool = Executors.newSingleThreadExecutor();
              pool.submit(() -> pool.submit(() -> 1).get()).get();
            });
    assertThat(report.toString()).contains("worker-1 waits for FutureTask");
  }

  @Test
  void failedAssertionInATaskFailsThoughNobodyAsks() {
    assertFails(
        EXCEPTION, () -> Executors.newCachedThreadPool().submit(() -> assertThat(1).isZero()));
    assertFails(EXCEPTION, () -> CompletableFuture.runAsync(() -> assertThat(1).isZero()));
  }

  @Test
  void otherExceptionsOfATaskBelongToItsFuture() {
    assertProven(
        () -> {
          Future<Integer> future =
              Executors.newCachedThreadPool().submit(() -> Integer.parseInt("x"));
          assertThatThrownBy(future::get).hasCauseInstanceOf(NumberFormatException.class);
        });
  }

  @Test
  void fullPoolRejectsUnlessItsWorkerIsQuick() {
    assertOutcomes(
        () -> {
          var pool = new ThreadPoolExecutor(1, 1, 0, SECONDS, new ArrayBlockingQueue<>(1));
          try {
            for (int i = 0; i < 3; i++) {
              pool.execute(() -> {});
            }
            return "accepted";
          } catch (RejectedExecutionException e) {
            return "rejected";
          }
        },
        "accepted",
        "rejected");
  }

  @Test
  void subclassSeesItsHooksRun() {
    assertOutcomes(
        () -> {
          List<String> calls = new CopyOnWriteArrayList<>();
          var pool =
              new ThreadPoolExecutor(1, 1, 0, SECONDS, new LinkedBlockingQueue<>()) {
                @Override
                public void execute(Runnable task) {
                  calls.add("execute");
                  super.execute(task);
                }

                @Override
                protected void afterExecute(Runnable task, Throwable failure) {
                  calls.add("after");
                }

                @Override
                protected void terminated() {
                  calls.add("terminated");
                }
              };
          pool.submit(() -> calls.add("task"));
          pool.shutdown();
          assertThat(pool.awaitTermination(1, HOURS)).isTrue();
          return String.join(" ", calls);
        },
        "execute task after terminated");
  }

  @Test
  void shutdownNowInterruptsAndReturnsTheRest() {
    assertProven(
        () -> {
          ExecutorService pool = Executors.newSingleThreadExecutor();
          pool.submit(() -> new SynchronousQueue<>().take());
          pool.submit(() -> 1);
          assertThat(pool.shutdownNow()).hasSize(1);
          assertThat(pool.awaitTermination(1, HOURS)).isTrue();
          assertThatThrownBy(() -> pool.execute(() -> {}))
              .isInstanceOf(RejectedExecutionException.class);
        });
  }

  @Test
  void invokeAllAndInvokeAnyWaitForTheirTasks() {
    assertOutcomes(
        () -> {
          List<Future<Integer>> all =
              Executors.newFixedThreadPool(2)
                  .invokeAll(List.<Callable<Integer>>of(() -> 1, () -> 2));
          return all.get(0).resultNow() + all.get(1).resultNow();
        },
        3);
    assertThat(
            Races.configure()
                .maxSchedules(500)
                .outcomes(
                    () ->
                        Executors.newFixedThreadPool(2)
                            .invokeAny(List.<Callable<Integer>>of(() -> 1, () -> 2))))
        .containsExactlyInAnyOrder(1, 2);
  }

  @Test
  void completionServicePublishesWhatItsTaskDid() {
    assertOutcomes(
        () -> {
          Counter counter = new Counter();
          CompletionService<Integer> service =
              new ExecutorCompletionService<>(Executors.newCachedThreadPool());
          service.submit(() -> counter.value = 1);
          service.take();
          return counter.value;
        },
        1);
  }

  @Test
  void asyncStagesInterleaveAndPublish() {
    assertOutcomes(
        () -> {
          AtomicInteger counter = new AtomicInteger();
          Counter result = new Counter();
          Function<Runnable, CompletableFuture<Void>> async = CompletableFuture::runAsync;
          Runnable increment = () -> counter.set(counter.get() + 1);
          CompletableFuture.allOf(async.apply(increment), async.apply(increment))
              .thenRunAsync(() -> result.value = counter.get())
              .join();
          return result.value;
        },
        1,
        2);
  }

  @Test
  void asyncStagesThatShareAVariableRace() {
    assertFails(
        DATA_RACE,
        () -> {
          Counter counter = new Counter();
          CompletableFuture<Integer> other =
              CompletableFuture.supplyAsync(() -> counter.value = 1, ForkJoinPool.commonPool());
          CompletableFuture.supplyAsync(() -> counter.value = 1)
              .thenCombine(other, Integer::sum)
              .join();
        });
  }
}
