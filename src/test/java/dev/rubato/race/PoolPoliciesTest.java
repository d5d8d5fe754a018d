package dev.rubato.race;

import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.unchecked;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored")
class PoolPoliciesTest {
  @Test
  void idleWorkersRetireDownToTheCoreSize() {
    assertOutcomes(
        () -> {
          var pool = new ThreadPoolExecutor(1, 2, 1, MINUTES, new SynchronousQueue<>());
          CountDownLatch gate = new CountDownLatch(1);
          pool.execute(unchecked(gate::await));
          pool.execute(gate::countDown);
          Thread.sleep(30_000);
          int early = pool.getPoolSize();
          Thread.sleep(60_000);
          int late = pool.getPoolSize();
          pool.allowCoreThreadTimeOut(true);
          Thread.sleep(90_000);
          return List.of(early, late, pool.getPoolSize(), pool.getLargestPoolSize());
        },
        List.of(2, 1, 0, 2));
  }

  @Test
  void threadLocalIsLostWhenItsWorkerRetires() {
    assertOutcomes(
        () -> {
          ThreadLocal<String> local = ThreadLocal.withInitial(() -> "lost");
          var pool =
              new ThreadPoolExecutor(0, 1, 10, TimeUnit.MILLISECONDS, new LinkedBlockingQueue<>());
          pool.submit(() -> local.set("kept")).get();
          return pool.submit(local::get).get();
        },
        "kept",
        "lost");
  }

  @Test
  void largerCoreStartsWorkersForQueuedTasks() {
    assertProven(
        () -> {
          try (var pool = new ThreadPoolExecutor(1, 2, 1, MINUTES, new LinkedBlockingQueue<>(9))) {
            CountDownLatch gate = new CountDownLatch(1);
            pool.execute(unchecked(gate::await));
            pool.execute(gate::countDown);
            pool.setCorePoolSize(2);
          }
        });
  }

  @Test
  void shutdownKeepsTheTasksThatThePoliciesName() {
    assertOutcomes(() -> survivors(true, false), List.of(true, false));
    assertOutcomes(() -> survivors(false, true), List.of(false, true));
  }

  private static List<Boolean> survivors(boolean delayed, boolean periodic)
      throws InterruptedException {
    var pool = new ScheduledThreadPoolExecutor(1);
    pool.setExecuteExistingDelayedTasksAfterShutdownPolicy(delayed);
    pool.setContinueExistingPeriodicTasksAfterShutdownPolicy(periodic);
    CountDownLatch once = new CountDownLatch(1);
    CountDownLatch twice = new CountDownLatch(2);
    pool.schedule(once::countDown, 1, MINUTES);
    pool.scheduleWithFixedDelay(twice::countDown, 2, 2, MINUTES);
    pool.shutdown();
    List<Boolean> ran = List.of(once.await(5, MINUTES), twice.await(4, MINUTES));
    pool.setContinueExistingPeriodicTasksAfterShutdownPolicy(false);
    assertThat(pool.awaitTermination(10, SECONDS)).isTrue();
    return ran;
  }

  @Test
  void cancelledTaskStaysQueuedUnlessThePolicyRemovesIt() {
    assertOutcomes(
        () -> {
          var pool = new ScheduledThreadPoolExecutor(1);
          pool.schedule(() -> {}, 1, HOURS).cancel(false);
          pool.setRemoveOnCancelPolicy(true);
          pool.schedule(() -> {}, 2, HOURS).cancel(false);
          int queued = pool.getQueue().size();
          pool.shutdown();
          return List.of(queued, pool.awaitTermination(1, MINUTES));
        },
        List.of(1, true));
  }
}
