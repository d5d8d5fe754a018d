package dev.rubato.libraries.races;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.eventbus.AllowConcurrentEvents;
import com.google.common.eventbus.AsyncEventBus;
import com.google.common.eventbus.Subscribe;
import com.google.common.util.concurrent.AbstractScheduledService;
import com.google.common.util.concurrent.Monitor;
import dev.failsafe.Bulkhead;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.rubato.race.RaceAction;
import dev.rubato.race.RaceReport;
import dev.rubato.race.Races;
import io.netty.util.concurrent.DefaultEventExecutorGroup;
import io.reactivex.rxjava3.core.Flowable;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.pool2.BasePooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;
import org.apache.commons.pool2.impl.GenericObjectPool;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** Libraries that run on pools and timers: a correct use passes, and its buggy twin is found. */
class AsynchronousLibrariesTest {
  private static final String OWN = "the test's own check";

  private interface Twins extends Serializable {
    void run(boolean isCorrect) throws Exception;
  }

  private static void assertTwins(Twins twins) {
    RaceReport correct = explore(40, () -> twins.run(true));
    assertThat(correct.failed()).as("%s", correct).isFalse();
    assertThat(correct.uncontrolled()).isEmpty();
    RaceAction buggy = () -> twins.run(false);
    RaceReport found = explore(2_000, buggy);
    assertThat(found.failure()).as("%s", found).hasMessageContaining(OWN);
    assertThat(Races.replay(found.token(), buggy).failure()).hasMessageContaining(OWN);
  }

  private static RaceReport explore(int schedules, RaceAction body) {
    return Races.configure().maxSchedules(schedules).explore(body);
  }

  private static void expect(Object wanted, Object actual) {
    assertThat(actual).as(OWN).isEqualTo(wanted);
  }

  private static int increment(AtomicInteger count, boolean atomically) {
    if (atomically) {
      return count.incrementAndGet();
    }
    int next = count.get() + 1;
    count.set(next);
    return next;
  }

  @Test
  void caffeineLoadsAKeyOnceOnTheCommonPool() {
    assertTwins(
        isCorrect -> {
          AtomicInteger loads = new AtomicInteger();
          var cache =
              Caffeine.newBuilder()
                  .maximumSize(10)
                  .<String, Integer>buildAsync(_ -> loads.incrementAndGet());
          Runnable load =
              () -> {
                if (isCorrect) {
                  cache.get("key").join();
                } else if (cache.getIfPresent("key") == null) {
                  cache.put("key", CompletableFuture.completedFuture(loads.incrementAndGet()));
                }
              };
          Thread other = Thread.ofPlatform().start(load);
          load.run();
          other.join();
          expect(1, loads.get());
        });
  }

  @Test
  void caffeineTellsItsRemovalListenerLater() {
    assertTwins(
        isCorrect -> {
          CountDownLatch removed = new CountDownLatch(1);
          var cache =
              Caffeine.newBuilder()
                  .expireAfterWrite(Duration.ofMinutes(1))
                  .removalListener((_, _, _) -> removed.countDown())
                  .build();
          cache.put("key", 1);
          Thread.sleep(Duration.ofMinutes(2));
          cache.cleanUp();
          expect(true, removed.await(isCorrect ? 1 : 0, MINUTES));
        });
  }

  @Test
  void reactorRailsRunInParallel() {
    assertTwins(
        isCorrect -> {
          AtomicInteger count = new AtomicInteger();
          Flux.just(1, 2)
              .delayElements(Duration.ofMillis(1))
              .parallel(2)
              .runOn(Schedulers.boundedElastic())
              .map(_ -> increment(count, isCorrect))
              .sequential()
              .blockLast(Duration.ofMinutes(1));
          expect(2, count.get());
        });
  }

  @Test
  void rxJavaMergesWorkFromItsSchedulers() {
    assertTwins(
        isCorrect -> {
          AtomicInteger count = new AtomicInteger();
          Flowable.just(1, 2)
              .flatMap(
                  _ ->
                      Flowable.fromCallable(() -> increment(count, isCorrect))
                          .subscribeOn(io.reactivex.rxjava3.schedulers.Schedulers.io()))
              .timeout(1, MINUTES)
              .blockingSubscribe();
          expect(2, count.get());
        });
  }

  @Test
  void failsafeRetriesOnTheCommonPool() {
    assertTwins(
        isCorrect -> {
          AtomicInteger attempts = new AtomicInteger();
          var policy =
              RetryPolicy.<Integer>builder()
                  .handleResult(1)
                  .withDelay(Duration.ofSeconds(5))
                  .build();
          var first = Failsafe.with(policy).getAsync(() -> increment(attempts, isCorrect));
          var second = Failsafe.with(policy).getAsync(() -> increment(attempts, isCorrect));
          CompletableFuture.allOf(first, second).join();
          expect(3, attempts.get());
        });
  }

  /** Failsafe 3.3.2 hands a permit to a waiter that has given up, and so loses it. */
  @Test
  void failsafeBulkheadLosesAPermitToATimeout() {
    assertTwins(
        isCorrect -> {
          Bulkhead<Object> bulkhead = Bulkhead.of(1);
          Callable<Object> use =
              () -> {
                if (bulkhead.tryAcquirePermit(Duration.ofMillis(isCorrect ? 60_000 : 100))) {
                  bulkhead.releasePermit();
                }
                return bulkhead;
              };
          ForkJoinPool.commonPool().invokeAll(List.of(use, use));
          expect(true, bulkhead.tryAcquirePermit());
        });
  }

  @Test
  void guavaServiceStopsTickingOnceItHasTerminated() {
    assertTwins(
        isCorrect -> {
          AtomicBoolean isOpen = new AtomicBoolean(true);
          var service =
              new AbstractScheduledService() {
                @Override
                protected void runOneIteration() {}

                @Override
                protected void shutDown() {
                  isOpen.set(false);
                }

                @Override
                protected Scheduler scheduler() {
                  return Scheduler.newFixedRateSchedule(0, 10, SECONDS);
                }
              };
          service.startAsync().awaitRunning();
          service.stopAsync();
          if (isCorrect) {
            service.awaitTerminated(1, MINUTES);
          }
          expect(false, isOpen.get());
        });
  }

  @Test
  void guavaEventBusKeepsASubscriberToOneEventAtATime() {
    assertTwins(
        isCorrect -> {
          AtomicInteger count = new AtomicInteger();
          try (ForkJoinPool pool = new ForkJoinPool(2)) {
            AsyncEventBus bus = new AsyncEventBus(pool);
            bus.register(
                new Object() {
                  @Subscribe
                  void alone(String event) {
                    increment(count, false);
                  }

                  @Subscribe
                  @AllowConcurrentEvents
                  void together(Integer event) {
                    increment(count, false);
                  }
                });
            bus.post(isCorrect ? "first" : 1);
            bus.post(isCorrect ? "second" : 2);
          }
          expect(2, count.get());
        });
  }

  @Test
  void guavaMonitorWaitsForItsGuard() {
    assertTwins(
        isCorrect -> {
          Monitor monitor = new Monitor(true);
          AtomicInteger count = new AtomicInteger();
          Thread.ofPlatform()
              .start(
                  () -> {
                    monitor.enter();
                    count.incrementAndGet();
                    monitor.leave();
                  });
          boolean entered =
              monitor.enterWhen(
                  monitor.newGuard(() -> count.get() > 0), isCorrect ? 5_000 : 5, MILLISECONDS);
          expect(true, entered);
        });
  }

  @Test
  void nettyLoopRunsItsOwnTasksInTurn() {
    assertTwins(
        isCorrect -> {
          AtomicInteger count = new AtomicInteger();
          var group = new DefaultEventExecutorGroup(isCorrect ? 1 : 2);
          var first = group.submit(() -> increment(count, false));
          group.schedule(() -> increment(count, false), 10, MILLISECONDS).sync();
          first.sync();
          group.shutdownGracefully(0, 5, SECONDS).sync();
          expect(2, count.get());
        });
  }

  @Test
  void awaitilityPollsOnVirtualTime() {
    assertTwins(
        isCorrect -> {
          AtomicInteger count = new AtomicInteger();
          AtomicBoolean isStarted = new AtomicBoolean();
          ForkJoinPool.commonPool()
              .execute(
                  () -> {
                    isStarted.set(true);
                    count.incrementAndGet();
                  });
          Awaitility.await().until(() -> isCorrect ? count.get() > 0 : isStarted.get());

          expect(1, count.get());
        });
  }

  @Test
  void closingAnObjectPoolInterruptsThoseWhoWaitForIt() {
    assertTwins(
        isCorrect -> {
          var pool =
              new GenericObjectPool<>(
                  new BasePooledObjectFactory<AtomicInteger>() {
                    @Override
                    public AtomicInteger create() {
                      return new AtomicInteger();
                    }

                    @Override
                    public PooledObject<AtomicInteger> wrap(AtomicInteger object) {
                      return new DefaultPooledObject<>(object);
                    }
                  });
          pool.setMaxTotal(1);
          pool.borrowObject();
          FutureTask<AtomicInteger> waiter = new FutureTask<>(pool::borrowObject);
          Thread.ofPlatform().daemon().start(waiter);
          if (isCorrect) {
            Thread.sleep(Duration.ofMinutes(1));
          }
          pool.close();
          Thread.sleep(Duration.ofMinutes(1));
          expect(true, waiter.isDone());
        });
  }
}
