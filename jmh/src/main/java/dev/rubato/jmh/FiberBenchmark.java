package dev.rubato.jmh;

import dev.rubato.fiber.Fiber;
import java.util.concurrent.locks.LockSupport;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;
import org.openjdk.jmh.annotations.Benchmark;

/** A switch to a coroutine and back. */
public class FiberBenchmark extends Batched {
  @Benchmark
  public void fiberInRubyThread() throws Exception {
    Caller.RUBY.run(this::fiberFromPlainThread);
  }

  @Benchmark
  public void fiberFromPlainThread() {
    int trips = size;
    Fiber<String, String> fiber =
        Fiber.create(
            (self, _) -> {
              for (int i = 1; i < trips; i++) {
                self.yield("out");
              }
              return "last";
            });
    while (fiber.isAlive()) {
      fiber.resume("in");
    }
  }

  @Benchmark
  public void peerVirtualThreads() throws Exception {
    Caller.VIRTUAL.run(() -> new HandOff().play());
  }

  /** The least that two threads can do to take turns. */
  private final class HandOff {
    private volatile Thread turn = Thread.currentThread();

    void play() {
      Thread self = Thread.currentThread();
      takeTurnsWith(Thread.startVirtualThread(() -> takeTurnsWith(self)));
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
    Runnable yields =
        () -> {
          for (int i = 1; i < size; i++) {
            Continuation.yield(scope);
          }
        };
    Continuation continuation = new Continuation(scope, yields);
    while (!continuation.isDone()) {
      continuation.run();
    }
  }
}
