package dev.rubato.jmh;

import dev.rubato.fiber.Generator;
import org.openjdk.jmh.annotations.Benchmark;

/** Adds up the numbers that a generator yields. An operation is an element. */
public class GeneratorBenchmark extends Batched {
  @Benchmark
  public void forEach() {
    long[] sum = new long[1];
    numbers().forEach(number -> sum[0] += number);
    checkSum(sum[0]);
  }

  @Benchmark
  public void stream() {
    checkSum(numbers().stream().mapToLong(Integer::longValue).sum());
  }

  @Benchmark
  public void nextFromPlainThread() {
    long sum = 0;
    try (Generator<Integer> numbers = numbers()) {
      while (numbers.hasNext()) {
        sum += numbers.next();
      }
    }
    checkSum(sum);
  }

  @Benchmark
  public void nextInRubyThread() throws Exception {
    Caller.RUBY.run(this::nextFromPlainThread);
  }

  @Benchmark
  public void peerKotlinSequence() {
    checkSum(Sequences.sumBelow(size));
  }

  private Generator<Integer> numbers() {
    int limit = size;
    return Generator.of(
        out -> {
          for (int number = 0; number < limit; number++) {
            out.yield(number);
          }
        });
  }

  private void checkSum(long sum) {
    check(size * (size - 1L) / 2, sum);
  }
}
