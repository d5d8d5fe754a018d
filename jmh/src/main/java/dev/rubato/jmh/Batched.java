package dev.rubato.jmh;

import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.BenchmarkParams;

/**
 * Benchmarks that do as many operations in one call as JMH counts, so that its {@code -opi} option
 * sets the size of the job. Short operations come in numbers that hide the start of their threads.
 */
@OperationsPerInvocation(20_000)
public abstract class Batched extends Defaults {
  /** The operations in one call. */
  protected int size;

  @Setup
  public void readSize(BenchmarkParams params) {
    size = params.getOpsPerInvocation();
    prepare();
  }

  /** Builds whatever depends on the size. */
  protected void prepare() {}

  /** Fails the benchmark if its result is wrong. */
  public static void check(long expected, long actual) {
    if (actual != expected) {
      throw new IllegalStateException("the result is " + actual + ", and should be " + expected);
    }
  }
}
