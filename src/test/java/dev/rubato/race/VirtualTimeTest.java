package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.EXCEPTION;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.start;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.sync.ThreadQueue;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The clock and random numbers. */
@SuppressWarnings("FutureReturnValueIgnored") // The tasks report through latches.
class VirtualTimeTest {
  @Test
  void anHoursSleepShowsOnEveryClock() {
    assertOutcomes(
        () -> {
          long nanos = System.nanoTime();
          long millis = System.currentTimeMillis();
          Instant instant = Instant.now();
          Thread.sleep(Duration.ofHours(1));
          return Stream.of(
                  Duration.ofNanos(System.nanoTime() - nanos),
                  Duration.ofMillis(System.currentTimeMillis() - millis),
                  Duration.between(instant, Clock.systemUTC().instant()))
              .distinct()
              .toList();
        },
        List.of(Duration.ofHours(1)));
  }

  @Test
  @SuppressWarnings("JavaUtilDate") // Old code has them.
  void oldClocksAgree() {
    assertProven(
        () -> {
          HOURS.sleep(1);
          assertThat(new Date().getTime())
              .isEqualTo(Calendar.getInstance().getTimeInMillis())
              .isEqualTo(ZonedDateTime.now(ZoneOffset.UTC).toInstant().toEpochMilli());
        });
  }

  private static boolean arrivesWithin(long millis) throws InterruptedException {
    BlockingQueue<Integer> queue = new LinkedBlockingQueue<>();
    start(() -> queue.add(1));
    return queue.poll(millis, MILLISECONDS) != null;
  }

  @Test
  void shortTimeoutRacesItsEventAndALongOneDoesNot() {
    assertOutcomes(() -> arrivesWithin(999), true, false);
    assertOutcomes(() -> arrivesWithin(1_000), true);
  }

  @Test
  void maxStallMovesThatLine() {
    assertThat(Races.configure().maxStall(Duration.ZERO).outcomes(() -> arrivesWithin(1)))
        .containsExactly(true);
    Outcomes<Boolean> patient =
        Races.configure().maxStall(Duration.ofDays(1)).outcomes(() -> arrivesWithin(60_000));
    assertThat(Races.replayValue(patient.tokenFor(false), () -> arrivesWithin(60_000))).isFalse();
  }

  @Test
  void timeoutRacesAnEventThatIsDueAtTheSameTime() {
    assertOutcomes(
        () -> {
          CountDownLatch done = new CountDownLatch(1);
          start(
              () -> {
                HOURS.sleep(1);
                done.countDown();
              });
          return done.await(1, HOURS);
        },
        true,
        false);
  }

  @Test
  void everyTimedWaitEndsInVirtualTime() {
    assertOutcomes(
        () -> {
          assertThat(new Semaphore(0).tryAcquire(1, HOURS)).isFalse();
          assertThat(new SynchronousQueue<>().offer(1, 1, HOURS)).isFalse();
          assertThat(new LinkedTransferQueue<>().poll(1, HOURS)).isNull();
          assertThat(new ThreadQueue<>().poll(1, HOURS)).isNull();
          assertThatThrownBy(() -> new CyclicBarrier(2).await(1, HOURS))
              .isInstanceOf(TimeoutException.class);
          assertThatThrownBy(() -> new CompletableFuture<>().get(1, HOURS))
              .isInstanceOf(TimeoutException.class);
          assertThatThrownBy(() -> new FutureTask<>(() -> 1).get(1, HOURS))
              .isInstanceOf(TimeoutException.class);
          assertThat(new CompletableFuture<>().completeOnTimeout(1, 1, HOURS).join()).isEqualTo(1);
          CompletableFuture.runAsync(() -> {}, CompletableFuture.delayedExecutor(1, HOURS)).join();
          while (System.nanoTime() < HOURS.toNanos(10)) {
            LockSupport.parkNanos(HOURS.toNanos(1));
          }
          Thread.currentThread().join(HOURS.toMillis(1));
          Object monitor = new Object();
          synchronized (monitor) {
            while (System.nanoTime() < HOURS.toNanos(12)) {
              monitor.wait(HOURS.toMillis(1));
            }
          }
          assertThat(Thread.interrupted()).isFalse();
          return Duration.ofNanos(System.nanoTime());
        },
        Duration.ofHours(12));
  }

  @Test
  void sleepingIsNoWayToWaitForAThread() {
    assertFails(
        EXCEPTION,
        () -> {
          AtomicBoolean done = new AtomicBoolean();
          start(() -> done.set(true));
          Thread.sleep(1_000);
          assertThat(done).isTrue();
        });
  }

  @Test
  void scheduledTasksRunWhenDue() {
    assertOutcomes(
        () -> {
          ScheduledExecutorService pool = Executors.newSingleThreadScheduledExecutor();
          AtomicInteger ticks = new AtomicInteger();
          pool.scheduleAtFixedRate(ticks::incrementAndGet, 1, 2, HOURS);
          pool.schedule(() -> ticks.addAndGet(100), 2, HOURS).cancel(false);
          return pool.schedule(ticks::get, 6, HOURS).get();
        },
        3);
  }

  private record Due(long time) implements Delayed {
    @Override
    public long getDelay(TimeUnit unit) {
      return unit.convert(Duration.ofNanos(time - System.nanoTime()));
    }

    @Override
    public int compareTo(Delayed other) {
      return Long.compare(time, ((Due) other).time);
    }
  }

  @Test
  void delayQueueFollowsTheVirtualClock() {
    assertOutcomes(
        () -> {
          DelayQueue<Due> queue = new DelayQueue<>(List.of(new Due(HOURS.toNanos(2))));
          start(() -> queue.put(new Due(HOURS.toNanos(1))));
          return queue.take().time == System.nanoTime()
              ? Duration.ofNanos(System.nanoTime())
              : null;
        },
        Duration.ofHours(1));
  }

  @Test
  void busyWaitOnTheClockEnds() {
    Races.configure()
        .maxSchedules(3)
        .check(
            () -> {
              long end = System.nanoTime() + HOURS.toNanos(1);
              while (System.nanoTime() < end) {
                Thread.onSpinWait();
              }
            });
  }

  @Test
  void busyWaitWithALongDeadlineLetsOthersRunFirst() {
    Races.configure()
        .maxSchedules(1_500)
        .check(
            () -> {
              AtomicBoolean done = new AtomicBoolean();
              Threads.together(
                  () -> done.set(true),
                  () -> {
                    long end = System.nanoTime() + SECONDS.toNanos(2);
                    while (!done.get()) {
                      assertThat(System.nanoTime()).isLessThan(end);
                    }
                  });
            });
  }

  @Test
  void workThatYieldsOrReadsTheClockDoesNotRunOutALongTimeout() {
    Races.configure()
        .maxSchedules(3)
        .check(
            () -> {
              AtomicLong latest = new AtomicLong();
              CountDownLatch done = new CountDownLatch(1);
              start(
                  () -> {
                    for (int i = 0; i < 30_000; i++) {
                      latest.set(System.nanoTime());
                      Thread.onSpinWait();
                    }
                    done.countDown();
                  });
              assertThat(done.await(5, SECONDS)).isTrue();
            });
  }

  private static String dice() {
    List<Integer> cards = new ArrayList<>(List.of(1, 2, 3));
    Collections.shuffle(cards);
    return cards
        + " "
        + new Random().nextInt()
        + Math.random()
        + ThreadLocalRandom.current().nextInt(9)
        + UUID.randomUUID();
  }

  @Test
  void randomNumbersVaryAndReplay() {
    Outcomes<String> outcomes = Races.configure().maxSchedules(5).outcomes(() -> dice());
    assertThat(outcomes).hasSize(5);
    assertThat(outcomes.exhaustive()).isFalse();
    for (String outcome : outcomes) {
      assertThat(Races.replayValue(outcomes.tokenFor(outcome), () -> dice())).isEqualTo(outcome);
    }
  }
}
