package dev.rubato.jmh;

import static dev.rubato.jmh.ExploreBenchmark.Bodies.runOnThreads;
import static dev.rubato.jmh.ExploreBenchmark.exploreFully;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The race explorer on schedules whose length grows with the size. Three threads each increment a
 * row of counters, usually 50, so that steps conflict with others up to a whole row before them.
 * Ten times that is still short enough for the systematic search.
 */
@OperationsPerInvocation(150_000)
@Warmup(iterations = 6, time = 1)
public class LongScheduleBenchmark extends Batched {
  private static final int SCHEDULES = 1_000;
  private static final int THREADS = 3;

  @Benchmark
  public void increment() {
    int length = size / SCHEDULES / THREADS;
    exploreFully(SCHEDULES, () -> incrementRow(length));
  }

  private static void incrementRow(int length) {
    AtomicInteger[] counters = new AtomicInteger[length];
    Arrays.setAll(counters, _ -> new AtomicInteger());
    runOnThreads(
        THREADS,
        1,
        () -> {
          for (AtomicInteger counter : counters) {
            counter.incrementAndGet();
          }
        });
    check(THREADS, counters[length - 1].get());
  }
}
