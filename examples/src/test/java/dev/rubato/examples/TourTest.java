package dev.rubato.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.GlobalLock;
import dev.rubato.examples.CounterStop.Counter;
import dev.rubato.race.RaceReport;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class TourTest {
  /** A timeslice that never ends leaves pass() as the only switch. */
  private static final Duration ENDLESS = Duration.ofHours(1);

  private final CounterStop counter = new CounterStop(4, 200);
  private final OverlapStop overlap = new OverlapStop(20, Duration.ofMillis(2), Duration.ZERO);
  private final ParallelStop parallel = new ParallelStop(2, 10);

  @Test
  void theLockOrAMutexKeepsEveryIncrement() throws InterruptedException {
    assertThat(counter.count(GlobalLock.create(), Counter::add)).isEqualTo(800);
    assertThat(counter.count(GlobalLock.none(), Counter::addInMutex)).isEqualTo(800);
    assertThat(counter.count(GlobalLock.create(), Counter::addWithSwitchInMutex)).isEqualTo(800);
  }

  @Test
  void aSwitchBetweenReadAndWriteKeepsOnlyOneThreadsIncrements() throws InterruptedException {
    assertThat(counter.count(GlobalLock.create(ENDLESS), Counter::addWithSwitch)).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5, 16})
  void everyRequestIsServedOnceWhileAllThreadsWaitTogether(int threads)
      throws InterruptedException {
    OverlapStop.Server server = overlap.serve(threads);

    assertThat(server.served).isEqualTo(20);
    assertThat(server.mostWaiting).isEqualTo(threads);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void threadsAndRactorsFindTheKnownSum(int workers) throws InterruptedException {
    long known = 0 + 1 + 7 + 2 + 5 + 8 + 16 + 3 + 19 + 6;

    assertThat(parallel.onThreads(workers)).isEqualTo(known);
    assertThat(parallel.onRactors(workers)).isEqualTo(known);
  }

  @Test
  void theExplorerShowsTheLostUpdateAndAToken() {
    RaceReport report = new RaceStop().explore();

    assertThat(report.failure()).hasMessage("two increments made 1");
    assertThat(report.toString()).contains("RaceStop.java", report.token());
  }

  @Test
  void printsTheRowsOfEachStopUnderItsTitle() throws InterruptedException {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();

    Tour.visit(List.of(counter, overlap, parallel), new PrintStream(printed, true, UTF_8));

    assertThat(printed.toString(UTF_8).replaceAll(" +", " "))
        .containsSubsequence(
            "1. 4 threads",
            "global lock 800 lost 0",
            "no lock, Mutex 800 lost 0",
            "2. 20 requests",
            "served 20, up to 16 at once",
            "served 20, up to 1 at once",
            "3. Pure computation",
            "2 Ractors",
            "67 steps");
  }
}
