package dev.rubato.jmh;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.ractor.Ractor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;

/** A fixed amount of arithmetic, split between workers. */
@OutputTimeUnit(TimeUnit.MILLISECONDS)
public class ScalingBenchmark extends Defaults {
  private static final int STEPS = 10_000_000;
  private static final int PIPELINE_ITEMS = 1_000;

  @Param({"1", "2"})
  public int workers;

  @Benchmark
  public long ractors() throws Exception {
    List<Ractor<Void, Long>> ractors = new ArrayList<>();
    for (int i = 0; i < workers; i++) {
      ractors.add(Ractor.start(STEPS / workers, (steps, _) -> churn(1, steps)));
    }
    long sum = 0;
    for (Ractor<Void, Long> ractor : ractors) {
      sum += ractor.value();
    }
    return sum;
  }

  @Benchmark
  public List<Long> threadsOfOneLock() throws Exception {
    try (GlobalLock lock = GlobalLock.create()) {
      return RubyThread.values(
          IntStream.range(0, workers)
              .mapToObj(_ -> lock.start(() -> churn(1, STEPS / workers)))
              .toList());
    }
  }

  /** Stages that compute after they send, so that the stage they woke must go to another core. */
  @Benchmark
  public long pipeline() throws Exception {
    int steps = STEPS / PIPELINE_ITEMS / 2;
    if (workers == 1) {
      return Ractor.start(_ -> churn(1, STEPS)).value();
    }
    Ractor<Long, Long> second =
        Ractor.builder()
            .inboxCapacity(16)
            .start(
                inbox -> {
                  long sum = 0;
                  for (long item : inbox) {
                    sum += churn(item, steps);
                  }
                  return sum;
                });
    Ractor.spawn(
        _ -> {
          long item = 1;
          for (int i = 0; i < PIPELINE_ITEMS; i++) {
            second.send(item);
            item = churn(item, steps);
          }
          second.finish();
        });
    return second.value();
  }

  /** Arithmetic that the JIT can neither skip nor shorten. */
  static long churn(long seed, int steps) {
    long x = seed;
    for (int i = 0; i < steps; i++) {
      x ^= x << 13;
      x ^= x >>> 7;
      x ^= x << 17;
    }
    return x;
  }
}
