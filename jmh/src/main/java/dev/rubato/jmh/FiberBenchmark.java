package dev.rubato.jmh;

import dev.rubato.fiber.Fiber;
import dev.rubato.function.Action;
import dev.rubato.ractor.Ractor;
import java.util.concurrent.locks.LockSupport;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** A switch to a coroutine and back, with {@code depth} frames under the coroutine's switch. */
public class FiberBenchmark extends Batched {
  @Param({"0", "100"})
  public int depth;

  @Benchmark
  public void fiberInRubyThread() throws Exception {
    Caller.RUBY.run(() -> roundTrips(size, depth));
  }

  @Benchmark
  public void fiberInRactor() throws Exception {
    int trips = size;
    Ractor.spawn(depth, (frames, _) -> roundTrips(trips, frames)).join();
  }

  @Benchmark
  public void fiberFromVirtualThread() throws Exception {
    Caller.VIRTUAL.run(() -> roundTrips(size, depth));
  }

  @Benchmark
  public void fiberFromPlainThread() {
    roundTrips(size, depth);
  }

  private static void roundTrips(int size, int depth) {
    Fiber<String, String> fiber =
        Fiber.create(
            (self, _) -> {
              descend(
                  depth,
                  () -> {
                    for (int i = 1; i < size; i++) {
                      self.yield("out");
                    }
                  });
              return "last";
            });
    while (fiber.isAlive()) {
      fiber.resume("in");
    }
  }

  @Benchmark
  public void peerVirtualToVirtualThread() throws Exception {
    Caller.VIRTUAL.run(() -> new HandOff().play());
  }

  @Benchmark
  public void peerPlainToVirtualThread() {
    new HandOff().play();
  }

  /** The least that two threads can do to take turns. */
  private final class HandOff {
    private volatile Thread turn = Thread.currentThread();

    void play() {
      Thread self = Thread.currentThread();
      Thread other = Thread.startVirtualThread(() -> descend(depth, () -> takeTurnsWith(self)));
      takeTurnsWith(other);
    }

    private void takeTurnsWith(Thread other) {
      Thread self = Thread.currentThread();
      for (int i = 0; i < size; i++) {
        while (turn != self) {
          LockSupport.park();
        }
        turn = other;
        LockSupport.unpark(other);
      }
    }
  }

  /** The JDK's internal coroutine: a floor, since it needs a flag and cannot see blocking calls. */
  @Benchmark
  public void floorContinuation() {
    ContinuationScope scope = new ContinuationScope("benchmark");
    Action<RuntimeException> yields =
        () -> {
          for (int i = 1; i < size; i++) {
            Continuation.yield(scope);
          }
        };
    Continuation continuation = new Continuation(scope, () -> descend(depth, yields));
    while (!continuation.isDone()) {
      continuation.run();
    }
  }

  static void descend(int frames, Action<RuntimeException> bottom) {
    if (frames == 0) {
      bottom.run();
    } else {
      descend(frames - 1, bottom);
    }
  }
}
