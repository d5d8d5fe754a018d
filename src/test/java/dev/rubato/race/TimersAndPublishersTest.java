package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DATA_RACE;
import static dev.rubato.race.RaceReport.Kind.DEADLOCK;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.start;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.race.Threads.Counter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Flow;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored")
class TimersAndPublishersTest {
  private static TimerTask task(Runnable body) {
    return new TimerTask() {
      @Override
      public void run() {
        body.run();
      }
    };
  }

  @Test
  void cancelTellsWhetherItKeptTheTaskFromRunning() {
    assertOutcomes(
        () -> {
          AtomicBoolean ran = new AtomicBoolean();
          TimerTask task = task(() -> ran.set(true));
          new Timer().schedule(task, 5);
          boolean cancelled = task.cancel();
          Thread.sleep(Duration.ofMinutes(1));
          return List.of(cancelled, ran.get());
        },
        List.of(true, false),
        List.of(false, true));
  }

  @Test
  void timerRepeatsOnVirtualTimeUntilItIsCancelled() {
    assertOutcomes(
        () -> {
          AtomicInteger ticks = new AtomicInteger();
          Timer timer = new Timer("ticker", true);
          timer.scheduleAtFixedRate(task(ticks::incrementAndGet), 0, 60_000);
          Thread.sleep(150_000);
          timer.cancel();
          Thread.sleep(150_000);
          assertThatThrownBy(() -> timer.schedule(task(() -> {}), 1))
              .isInstanceOf(IllegalStateException.class);
          return ticks.get();
        },
        3);
  }

  @Test
  void tasksOfTwoTimersRaceAndThoseOfOneDoNot() {
    assertFails(DATA_RACE, () -> incrementOn(new Timer(), new Timer()));
    assertProven(
        () -> {
          Timer timer = new Timer();
          incrementOn(timer, timer);
        });
  }

  private static void incrementOn(Timer first, Timer second) throws InterruptedException {
    Counter counter = new Counter();
    first.schedule(task(() -> counter.value++), 5_000);
    second.schedule(task(() -> counter.value++), 5_000);
    Thread.sleep(10_000);
  }

  @Test
  void subscriberGetsEveryItemInOrderThroughAFullBuffer() {
    assertOutcomes(
        () -> {
          List<Integer> seen = new ArrayList<>();
          CompletableFuture<Void> done;
          try (var publisher = new SubmissionPublisher<Integer>(ForkJoinPool.commonPool(), 1)) {
            done = publisher.consume(seen::add);
            List.of(1, 2, 3).forEach(publisher::submit);
          }
          done.join();
          return seen;
        },
        List.of(1, 2, 3));
  }

  @Test
  void subscribersRaceWithEachOther() {
    assertFails(
        DATA_RACE,
        () -> {
          Counter counter = new Counter();
          try (var publisher = new SubmissionPublisher<Integer>()) {
            publisher.consume(_ -> counter.value++);
            publisher.consume(_ -> counter.value++);
            publisher.submit(1);
          }
        });
  }

  @Test
  void subscriberThatAsksForNothingMakesOffersTimeOutAndSubmitHang() {
    assertProven(
        () -> {
          long start = System.nanoTime();
          assertThat(fullPublisher().offer(2, 1, HOURS, null)).isNegative();
          assertThat(System.nanoTime() - start).isEqualTo(HOURS.toNanos(1));
        });
    assertFails(DEADLOCK, () -> fullPublisher().submit(2));
  }

  private static SubmissionPublisher<Integer> fullPublisher() {
    var publisher = new SubmissionPublisher<Integer>(Executors.newSingleThreadExecutor(), 1);
    Flow.Subscriber<Integer> deaf =
        new Flow.Subscriber<>() {
          @Override
          public void onSubscribe(Flow.Subscription subscription) {}

          @Override
          public void onNext(Integer item) {}

          @Override
          public void onError(Throwable failure) {}

          @Override
          public void onComplete() {}
        };
    publisher.subscribe(deaf);
    assertThat(publisher.getSubscribers()).containsExactly(deaf);
    publisher.submit(1);
    return publisher;
  }
}
