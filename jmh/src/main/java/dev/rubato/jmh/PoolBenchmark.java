package dev.rubato.jmh;

import static dev.rubato.jmh.ScalingBenchmark.churn;

import dev.rubato.ractor.RactorPool;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;

/** A job of arithmetic on each item of a list, on all cores, with the results in order. */
public class PoolBenchmark extends Batched {
  /** About a microsecond's worth. {@link Pool#NONE} measures the true length of a job. */
  private static final int STEPS = 550;

  /** Where the jobs run. */
  public enum Pool {
    RACTOR_POOL,
    /** A parallel stream in the common ForkJoinPool, where the caller works too. */
    COMMON_POOL,
    /** A parallel stream in a ForkJoinPool with a worker for each core. */
    OWN_POOL,
    /** A sequential stream. */
    NONE
  }

  @Param public Pool pool;

  private RactorPool ractors;
  private ForkJoinPool forkJoin;
  private List<Long> items;

  /** The last item's result, which is worked out during the warm-up. */
  private long last;

  @Override
  void prepare() {
    int cores = Runtime.getRuntime().availableProcessors();
    ractors = pool == Pool.RACTOR_POOL ? RactorPool.create(cores) : null;
    forkJoin = pool == Pool.OWN_POOL ? new ForkJoinPool(cores) : null;
    items = LongStream.rangeClosed(1, size).boxed().toList();
  }

  @Benchmark
  @OperationsPerInvocation(10_000)
  public List<Long> oneMicrosecond() throws Exception {
    return map(STEPS);
  }

  @Benchmark
  @OperationsPerInvocation(200)
  public List<Long> hundredMicroseconds() throws Exception {
    return map(100 * STEPS);
  }

  @Benchmark
  @OperationsPerInvocation(8)
  public List<Long> tenMilliseconds() throws Exception {
    return map(10_000 * STEPS);
  }

  private List<Long> map(int steps) throws Exception {
    List<Long> results =
        switch (pool) {
          case RACTOR_POOL -> ractors.map(items, item -> churn(item, steps));
          case COMMON_POOL -> collect(items.parallelStream(), steps);
          case OWN_POOL -> forkJoin.submit(() -> collect(items.parallelStream(), steps)).get();
          case NONE -> collect(items.stream(), steps);
        };
    if (last == 0) {
      last = churn(items.getLast(), steps);
    }
    check(last, results.get(size - 1));
    return results;
  }

  private static List<Long> collect(Stream<Long> stream, int steps) {
    return stream.map(item -> churn(item, steps)).toList();
  }
}
