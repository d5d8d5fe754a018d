package dev.rubato.jmh;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.ractor.Ractor;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/**
 * How late timers fire when many are set at once. The result is {@link Lateness}, not JMH's time.
 *
 * <p>There are 6 µs for each timer in which to set them all. Then one is due every 4 µs, in an
 * order unlike that in which they were set. One that is set after it is due counts as late.
 */
@BenchmarkMode(Mode.SingleShotTime)
@OperationsPerInvocation(TimerBenchmark.USUAL)
@Warmup(iterations = 2)
@Measurement(iterations = 7)
public class TimerBenchmark extends Batched {
  /** The label of the result. */
  public static final String LATENESS = "lateness";

  static final int USUAL = 100_000;
  private static final long NANOS_TO_SET = 6_000;
  private static final long NANOS_APART = 4_000;

  /** The 99th percentile of one call, in nanoseconds. JMH prints the sum over all calls. */
  @AuxCounters(AuxCounters.Type.EVENTS)
  @State(Scope.Thread)
  public static class Lateness {
    public long lateness;
  }

  /** The timers of one call. */
  private record Timers(long firstDue, AtomicLongArray late, CountDownLatch pending) {
    Timers(int count) {
      this(
          System.nanoTime() + count * NANOS_TO_SET,
          new AtomicLongArray(count),
          new CountDownLatch(count));
    }

    private long due(int timer) {
      return firstDue + timer * 7_919L % late.length() * NANOS_APART;
    }

    Duration left(int timer) {
      return Duration.ofNanos(Math.max(0, due(timer) - System.nanoTime()));
    }

    void fire(int timer) {
      late.set(timer, System.nanoTime() - due(timer));
      pending.countDown();
    }

    long awaitP99() throws InterruptedException {
      pending.await();
      long[] sorted = IntStream.range(0, late.length()).mapToLong(late::get).sorted().toArray();
      if (sorted[0] < 0) {
        throw new IllegalStateException("a timer fired " + -sorted[0] + " ns early");
      }
      return sorted[sorted.length / 100 * 99];
    }
  }

  @Param("SHAREABLE")
  public Post post;

  private int count;

  /** A greater size takes long, and would warm nothing more. */
  @Setup(Level.Iteration)
  public void warmUpAtTheUsualSize(IterationParams iteration) {
    count = iteration.getType() == IterationType.WARMUP ? Math.min(size, USUAL) : size;
  }

  @Benchmark
  public void rubyThreads(Lateness result) throws InterruptedException {
    try (GlobalLock lock = GlobalLock.create()) {
      Timers timers = new Timers(count);
      for (int i = 0; i < count; i++) {
        int timer = i;
        lock.start(() -> sleep(timers, timer));
      }
      result.lateness = timers.awaitP99();
    }
  }

  @Benchmark
  public void ractors(Lateness result) throws InterruptedException {
    Timers timers = new Timers(count);
    for (int i = 0; i < count; i++) {
      int timer = i;
      Ractor.spawn(_ -> sleep(timers, timer));
    }
    result.lateness = timers.awaitP99();
  }

  private static void sleep(Timers timers, int timer) throws InterruptedException {
    RubyThread.sleep(timers.left(timer));
    timers.fire(timer);
  }

  /** A timer has fired once the one handler has its message. */
  @Benchmark
  public void sendAfter(Lateness result) throws InterruptedException {
    Timers timers = new Timers(count);
    Ractor<Object, Void> handler = Ractor.serve(timer -> timers.fire((Integer) Post.open(timer)));
    for (int timer = 0; timer < count; timer++) {
      handler.sendAfter(timers.left(timer), post.wrap(timer));
    }
    result.lateness = timers.awaitP99();
    handler.finish();
  }

  @Benchmark
  public void peerVirtualThreads(Lateness result) throws InterruptedException {
    Timers timers = new Timers(count);
    for (int i = 0; i < count; i++) {
      int timer = i;
      Thread.startVirtualThread(
          () -> {
            try {
              Thread.sleep(timers.left(timer));
            } catch (InterruptedException e) {
              throw new IllegalStateException(e);
            }
            timers.fire(timer);
          });
    }
    result.lateness = timers.awaitP99();
  }
}
