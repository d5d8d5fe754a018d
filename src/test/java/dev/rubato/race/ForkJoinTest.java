package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DATA_RACE;
import static dev.rubato.race.RaceReport.Kind.DEADLOCK;
import static dev.rubato.race.RaceReport.Kind.EXCEPTION;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertPasses;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.unchecked;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.race.Threads.Counter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CountedCompleter;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.Future;
import java.util.concurrent.RecursiveTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

@SuppressWarnings({"serial", "FutureReturnValueIgnored"})
class ForkJoinTest {
  private static final class Sum extends RecursiveTask<Integer> {
    private final int from;
    private final int to;

    Sum(int from, int to) {
      this.from = from;
      this.to = to;
    }

    @Override
    protected Integer compute() {
      if (to - from == 1) {
        return from;
      }
      Sum left = new Sum(from, (from + to) / 2);
      left.fork();
      return new Sum((from + to) / 2, to).compute() + left.join();
    }
  }

  private static final class Count extends CountedCompleter<Integer> {
    private final int depth;
    private final boolean announcesLate;
    private final List<Count> parts = new ArrayList<>();
    private int leaves;

    Count(@Nullable Count parent, int depth, boolean announcesLate) {
      super(parent);
      this.depth = depth;
      this.announcesLate = announcesLate;
    }

    @Override
    public void compute() {
      leaves++;
      for (int i = 0; depth > 0 && i < 2; i++) {
        parts.add(new Count(this, depth - 1, announcesLate));
      }
      for (Count part : parts) {
        addToPendingCount(announcesLate ? 0 : 1);
        part.fork();
        addToPendingCount(announcesLate ? 1 : 0);
      }
      tryComplete();
    }

    @Override
    public void onCompletion(CountedCompleter<?> caller) {
      for (Count part : parts) {
        leaves += part.leaves;
      }
    }

    @Override
    public Integer getRawResult() {
      return leaves;
    }
  }

  @Test
  void recursiveTaskGivesItsResultInAnyPool() {
    assertOutcomes(() -> new Sum(0, 3).invoke(), 3);
    assertOutcomes(() -> new ForkJoinPool(1).invoke(new Sum(0, 4)), 6);
    assertOutcomes(() -> new ForkJoinPool(2).invoke(new Sum(0, 3)), 3);
  }

  @Test
  void thousandsOfForksEnd() {
    Races.configure()
        .maxSchedules(3)
        .check(() -> assertThat(new Sum(0, 2_000).invoke()).isEqualTo(1_999_000));
  }

  @Test
  void forksRaceUnlessThePoolHasOneWorker() {
    assertFails(DATA_RACE, () -> incrementTwice(ForkJoinPool.commonPool()));
    assertFails(DATA_RACE, () -> incrementTwice(new ForkJoinPool(2)));
    assertProven(() -> incrementTwice(new ForkJoinPool(1)));
  }

  private static void incrementTwice(ForkJoinPool pool) {
    Counter counter = new Counter();
    Runnable increment = () -> counter.value++;
    try (pool) {
      pool.invoke(
          ForkJoinTask.adapt(
              () ->
                  ForkJoinTask.invokeAll(
                      ForkJoinTask.adapt(increment), ForkJoinTask.adapt(increment))));
    }
  }

  @Test
  void joinerMayRunTheTaskItself() {
    assertOutcomes(
        () -> ForkJoinTask.adapt(Thread::currentThread).fork().join() == Thread.currentThread(),
        true,
        false);
  }

  @Test
  void taskMayNotBeDoneWhenItsLastEffectShows() {
    assertOutcomes(
        () -> {
          CountDownLatch ran = new CountDownLatch(1);
          Future<?> task = new ForkJoinPool(2).submit(ran::countDown);
          ran.await();
          return task.isDone();
        },
        true,
        false);
  }

  @Test
  void completerWaitsForThePartsThatItHasAnnounced() {
    assertOutcomes(() -> new Count(null, 1, false).invoke(), 3);
    assertPasses(
        () -> assertThat(new ForkJoinPool(1).invoke(new Count(null, 2, false))).isEqualTo(7));
    assertThat(Races.explore(() -> new Count(null, 1, true).invoke()).failed()).isTrue();
  }

  @Test
  void failureStaysInTheTaskUnlessNobodyCanAskForIt() {

    assertProven(
        () ->
            assertThatThrownBy(new ForkJoinPool(2).submit(ForkJoinTest::fail)::get)
                .isInstanceOf(ExecutionException.class)
                .hasRootCauseMessage("broken"));
    assertFails(EXCEPTION, () -> new ForkJoinPool(2).execute(ForkJoinTest::fail));
    assertFails(EXCEPTION, () -> ForkJoinTask.adapt(() -> assertThat(1).isZero()).fork());
  }

  private static void fail() {
    throw new IllegalStateException("broken");
  }

  @Test
  void blockedWorkersStarveThePoolUnlessTheyBlockInAManagedWay() {
    assertFails(DEADLOCK, () -> waitForASecondTask(latch -> unchecked(latch::await).run()));
    assertProven(
        () ->
            waitForASecondTask(
                latch ->
                    unchecked(
                            () ->
                                ForkJoinPool.managedBlock(
                                    new ForkJoinPool.ManagedBlocker() {
                                      @Override
                                      public boolean block() throws InterruptedException {
                                        latch.await();
                                        return true;
                                      }

                                      @Override
                                      public boolean isReleasable() {
                                        return latch.getCount() == 0;
                                      }
                                    }))
                        .run()));
    assertOutcomes(
        () -> {
          ForkJoinPool pool = new ForkJoinPool(1);
          return pool.submit(() -> CompletableFuture.supplyAsync(() -> 1, pool).join()).get();
        },
        1);
  }

  private static void waitForASecondTask(Consumer<CountDownLatch> waiting) {
    CountDownLatch latch = new CountDownLatch(1);
    try (ForkJoinPool pool = new ForkJoinPool(1)) {
      pool.execute(() -> waiting.accept(latch));
      pool.execute(latch::countDown);
    }
  }

  @Test
  void quiescenceOfTheCommonPoolPublishesWhatItsTasksDid() {
    assertOutcomes(
        () -> {
          Counter counter = new Counter();
          CompletableFuture.runAsync(() -> counter.value++);
          assertThat(ForkJoinPool.commonPool().awaitQuiescence(1, MINUTES)).isTrue();
          return counter.value;
        },
        1);
  }

  @Test
  void shutdownRefusesTasksAndShutdownNowInterruptsThem() {
    assertProven(
        () -> {
          ForkJoinPool pool = new ForkJoinPool(2);
          Future<?> endless = pool.submit(() -> new CountDownLatch(1).await(9, HOURS));
          pool.shutdown();
          assertThatThrownBy(() -> pool.execute(() -> {}))
              .isInstanceOf(RejectedExecutionException.class);
          assertThat(pool.awaitTermination(1, MINUTES)).isFalse();
          pool.shutdownNow();
          assertThat(pool.awaitTermination(1, MINUTES)).isTrue();
          assertThat(endless.isDone()).isTrue();
        });
  }

  @Test
  void poolServesAsAnyExecutorService() {
    assertOutcomes(() -> new ForkJoinPool(2).invokeAny(List.of(() -> 1, () -> 2)), 1, 2);
    assertOutcomes(
        () ->
            Executors.newWorkStealingPool()
                .invokeAll(List.<Callable<Integer>>of(() -> 1, () -> 2))
                .getLast()
                .resultNow(),
        2);
    assertOutcomes(
        () -> {
          var service = new ExecutorCompletionService<Integer>(ForkJoinPool.commonPool());
          service.submit(() -> 1);
          service.submit(() -> 2);
          return service.take().get();
        },
        1,
        2);
  }

  @Test
  void scheduledTasksFollowVirtualTime() {
    assertOutcomes(
        () -> {
          AtomicInteger ticks = new AtomicInteger();
          try (ForkJoinPool pool = new ForkJoinPool(2)) {
            pool.scheduleAtFixedRate(ticks::incrementAndGet, 1, 2, HOURS);
            return pool.schedule(ticks::get, 4, HOURS).get();
          }
        },
        2);
  }

  @Test
  void workersComeFromTheFactoryAndRunTheirHooks() {
    assertOutcomes(
        () -> {
          List<String> events = new CopyOnWriteArrayList<>();
          ForkJoinPool.ForkJoinWorkerThreadFactory factory =
              pool ->
                  new ForkJoinWorkerThread(pool) {
                    @Override
                    protected void onStart() {
                      events.add("start");
                    }

                    @Override
                    protected void onTermination(@Nullable Throwable failure) {
                      events.add("end");
                    }
                  };
          try (ForkJoinPool pool = new ForkJoinPool(1, factory, null, false)) {
            pool.execute(() -> events.add(Thread.currentThread().getName()));
            pool.execute(() -> events.add(String.valueOf(ForkJoinTask.getPool() == pool)));
          }
          return String.join(" ", events);
        },
        "start ForkJoinPool-1-worker-1 true end");
  }
}
