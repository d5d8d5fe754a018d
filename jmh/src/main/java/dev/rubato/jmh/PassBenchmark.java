package dev.rubato.jmh;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import java.lang.reflect.Constructor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** One switch between threads that take turns: two, and more in step with the size. */
@OperationsPerInvocation(40_000)
@Fork(value = 1, jvmArgsAppend = "--add-opens=java.base/java.lang=ALL-UNNAMED")
public class PassBenchmark extends Batched {
  private static final int TURNS = 20_000;

  @Benchmark
  public void pass() throws Exception {
    try (GlobalLock lock = GlobalLock.create()) {
      lock.run(
          () -> {
            List<RubyThread<Void>> threads = new ArrayList<>();
            for (int i = 0; i < size / TURNS; i++) {
              threads.add(RubyThread.start(() -> repeat(RubyThread::pass)));
            }
            RubyThread.values(threads);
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
    for (int i = 0; i < size / TURNS; i++) {
      builder.start(() -> repeat(Thread::yield));
    }
    for (Runnable next = ready.poll(); next != null; next = ready.poll()) {
      next.run();
    }
  }

  private static void repeat(Runnable step) {
    for (int i = 0; i < TURNS; i++) {
      step.run();
    }
  }
}
