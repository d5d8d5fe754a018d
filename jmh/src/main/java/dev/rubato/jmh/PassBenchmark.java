package dev.rubato.jmh;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import java.lang.reflect.Constructor;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** One switch between two threads that take turns. */
@OperationsPerInvocation(40_000)
@Fork(value = 1, jvmArgsAppend = "--add-opens=java.base/java.lang=ALL-UNNAMED")
public class PassBenchmark extends Batched {
  @Benchmark
  public void pass() throws Exception {
    try (GlobalLock lock = GlobalLock.create()) {
      lock.run(
          () -> {
            RubyThread.start(() -> repeat(RubyThread::pass));
            repeat(RubyThread::pass);
          });
    }
  }

  /** Virtual threads on the simplest scheduler there can be: one thread and an unguarded queue. */
  @Benchmark
  @SuppressWarnings("ThreadPriorityCheck") // Yielding is what is measured.
  public void floorBareYield() throws Exception {
    Queue<Runnable> ready = new ArrayDeque<>();
    Constructor<?> constructor =
        Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder")
            .getDeclaredConstructor(Executor.class);
    constructor.setAccessible(true);
    Thread.Builder builder = (Thread.Builder) constructor.newInstance((Executor) ready::add);
    builder.start(() -> repeat(Thread::yield));
    builder.start(() -> repeat(Thread::yield));
    for (Runnable next = ready.poll(); next != null; next = ready.poll()) {
      next.run();
    }
  }

  private void repeat(Runnable step) {
    for (int i = 0; i < size / 2; i++) {
      step.run();
    }
  }
}
