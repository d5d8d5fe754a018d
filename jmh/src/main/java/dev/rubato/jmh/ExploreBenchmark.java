package dev.rubato.jmh;

import dev.rubato.race.RaceAction;
import dev.rubato.race.RaceReport;
import dev.rubato.race.Races;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jetbrains.lincheck.Lincheck;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The race explorer, with race detection on, against Lincheck's model checker. Both run the same
 * body. It has three threads of five increments, and 756,756 distinct orders, so neither tool runs
 * out of schedules. Lincheck is given a lambda, as it does not follow method references.
 */
@BenchmarkMode(Mode.SingleShotTime)
@OperationsPerInvocation(10_000)
public class ExploreBenchmark extends Batched {
  private static final String RUNS = "lincheck.runs";

  /** The tools to compare. */
  public enum Tool {
    RUBATO,
    LINCHECK
  }

  @Param public Tool tool;

  /** The time for one schedule. */
  @Benchmark
  @Fork(1)
  @Warmup(iterations = 1)
  @Measurement(iterations = 3)
  @OutputTimeUnit(TimeUnit.MICROSECONDS)
  public void atomicCounter() {
    if (tool == Tool.RUBATO) {
      exploreFully(size, Bodies::atomicCounter);
    } else {
      runFully(() -> Bodies.atomicCounter());
    }
  }

  private void runFully(Runnable body) {
    // Lincheck puts back any variable of ours between schedules.
    System.setProperty(RUNS, "0");
    Lincheck.runConcurrentTest(
        size,
        () -> {
          System.setProperty(RUNS, Integer.toString(Integer.getInteger(RUNS) + 1));
          body.run();
        });
    if (Integer.getInteger(RUNS) < size) {
      throw new IllegalStateException(
          "Lincheck ran only " + Integer.getInteger(RUNS) + " schedules");
    }
  }

  private static void exploreFully(int schedules, RaceAction body) {
    RaceReport report = Races.configure().maxSchedules(schedules).explore(body);
    if (report.failed() || report.schedules() != schedules) {
      throw new IllegalStateException(report.toString());
    }
  }

  static final class Bodies {
    static final String LOST = "an update was lost";

    static void atomicCounter() {
      AtomicInteger counter = new AtomicInteger();
      runOnThreads(3, 5, () -> counter.incrementAndGet());
      expect(15, counter.get());
    }

    static void runOnThreads(int count, int times, Runnable step) {
      Thread[] threads = new Thread[count];
      for (int i = 0; i < count; i++) {
        threads[i] =
            new Thread(
                () -> {
                  for (int time = 0; time < times; time++) {
                    step.run();
                  }
                });
        threads[i].start();
      }
      try {
        for (Thread thread : threads) {
          thread.join();
        }
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }

    private static void expect(int expected, int actual) {
      if (actual != expected) {
        throw new IllegalStateException(LOST);
      }
    }
  }
}
