package dev.rubato.jmh;

import dev.rubato.ractor.Ractor;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Warmup;

/** As {@link ColdStartBenchmark#afterBoot}, for one Ractor after another, up to ten. */
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@OperationsPerInvocation(1)
@Fork(10)
@Warmup(iterations = 0)
@Measurement(iterations = 1)
public class FirstResultsBenchmark extends Batched {
  @Benchmark
  public void afterBoot() throws InterruptedException {
    for (int factor = 1; factor <= size; factor++) {
      Ractor<Integer, Integer> multiplier = Ractor.start(multiplyingBy(factor));
      multiplier.send(21);
      check(21L * factor, multiplier.value());
    }
  }

  /** Each is a lambda of its own, because a body's code is checked only at its first start. */
  private static Ractor.Body<Integer, Integer> multiplyingBy(int factor) {
    return switch (factor) {
      case 1 -> inbox -> inbox.receive();
      case 2 -> inbox -> 2 * inbox.receive();
      case 3 -> inbox -> 3 * inbox.receive();
      case 4 -> inbox -> 4 * inbox.receive();
      case 5 -> inbox -> 5 * inbox.receive();
      case 6 -> inbox -> 6 * inbox.receive();
      case 7 -> inbox -> 7 * inbox.receive();
      case 8 -> inbox -> 8 * inbox.receive();
      case 9 -> inbox -> 9 * inbox.receive();
      case 10 -> inbox -> 10 * inbox.receive();
      default -> throw new IllegalArgumentException("there are ten bodies. Use -opi 10 or less.");
    };
  }
}
