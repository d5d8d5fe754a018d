package dev.rubato.jmh;

import dev.rubato.fiber.Async;
import dev.rubato.fiber.Fiber;
import dev.rubato.fiber.Generator;
import java.util.concurrent.atomic.AtomicLong;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** Short-lived fibers, and generators, with {@code depth} frames under the fiber's work. */
public class GeneratorBenchmark extends Batched {
  @Param({"0", "100"})
  public int depth;

  @Benchmark
  public long generatorElement() throws Exception {
    AtomicLong sum = new AtomicLong();
    Generator<Integer> numbers =
        Generator.of(
            out ->
                FiberBenchmark.descend(
                    depth,
                    () -> {
                      for (int i = 0; i < size; i++) {
                        out.yield(i);
                      }
                    }));
    Caller.RUBY.run(
        () -> {
          long total = 0;
          for (int number : numbers) { // A stream would need no fiber.
            total += number;
          }
          sum.set(total);
        });
    return sum.get();
  }

  @Benchmark
  public void createAndFinishFiber() throws Exception {
    Caller.RUBY.run(
        () -> {
          for (int i = 0; i < size; i++) {
            Fiber.create((_, _) -> work()).resume(null);
          }
        });
  }

  @Benchmark
  public void createAndFinishTask() throws Exception {
    Async.run(
        task -> {
          for (int i = 0; i < size; i++) {
            task.async(_ -> work()).value();
          }
        });
  }

  @Benchmark
  public void peerStartAndJoinVirtualThread() throws Exception {
    Caller.VIRTUAL.run(
        () -> {
          for (int i = 0; i < size; i++) {
            Thread.startVirtualThread(this::work).join();
          }
        });
  }

  private String work() {
    FiberBenchmark.descend(depth, Thread::onSpinWait);
    return "done";
  }
}
