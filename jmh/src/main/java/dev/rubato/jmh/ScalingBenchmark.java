package dev.rubato.jmh;

import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.RactorBuilder;
import dev.rubato.ractor.Sender;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;

/**
 * An operation is a fixed amount of arithmetic, split between the stages of a pipeline. Each
 * further operation in a call has stages of its own, and so makes the pipeline longer.
 */
@OperationsPerInvocation(1)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
public class ScalingBenchmark extends Batched {
  private static final int STEPS = 10_000_000;
  private static final int PIPELINE_ITEMS = 1_000;
  private static final int STEPS_PER_ITEM = STEPS / PIPELINE_ITEMS / 2;

  @Param({"1", "2"})
  public int workers;

  /** Stages that compute after they send, so that the stage they woke must go to another core. */
  @Benchmark
  public long pipeline() throws Exception {
    if (workers == 1) {
      return Ractor.start(size * STEPS, (steps, _) -> churn(1, steps)).value();
    }
    RactorBuilder stage = Ractor.builder().inboxCapacity(16);
    Ractor<Long, Long> last = stage.start(ScalingBenchmark::consume);
    Sender<Long> next = last;
    for (int i = 2; i < workers * size; i++) {
      next = stage.spawn(next, ScalingBenchmark::relay);
    }
    Ractor.spawn(next, (second, _) -> produce(second));
    return last.value();
  }

  private static void produce(Sender<Long> next) throws InterruptedException {
    long result = 1;
    for (int i = 0; i < PIPELINE_ITEMS; i++) {
      next.send(result);
      result = churn(result, STEPS_PER_ITEM);
    }
    next.finish();
  }

  private static void relay(Sender<Long> next, Port<Long> inbox) throws InterruptedException {
    long result = 1;
    for (long item : inbox) {
      next.send(result);
      result = churn(item, STEPS_PER_ITEM);
    }
    next.finish();
  }

  private static long consume(Port<Long> inbox) throws InterruptedException {
    long sum = 0;
    for (long item : inbox) {
      sum += churn(item, STEPS_PER_ITEM);
    }
    return sum;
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
