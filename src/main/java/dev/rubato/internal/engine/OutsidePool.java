package dev.rubato.internal.engine;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/** Runs the virtual threads that user code starts inside a strand. They hold no lock. */
final class OutsidePool {
  private static final int MAX_WORKERS = 256;

  private static final AtomicReference<ForkJoinPool> POOL = new AtomicReference<>(newPool());

  private static final class Worker extends ForkJoinWorkerThread {
    Worker(ForkJoinPool pool) {
      super(Watchdog.rootGroup(), pool, true);
      setName("rubato-outside");
      setContextClassLoader(ClassLoader.getSystemClassLoader());
    }
  }

  private OutsidePool() {}

  private static ForkJoinPool newPool() {
    return new ForkJoinPool(
        CarrierPool.PARALLELISM,
        Worker::new,
        null,
        true,
        0,
        Math.max(MAX_WORKERS, CarrierPool.PARALLELISM),
        1,
        _ -> true,
        CarrierPool.keepAliveNanos(),
        TimeUnit.NANOSECONDS);
  }

  static void execute(Runnable continuation) {
    ForkJoinPool pool = POOL.get();
    try {
      pool.execute(continuation);
    } catch (RejectedExecutionException refusal) {
      if (POOL.get() == pool) {
        throw refusal;
      }
      execute(continuation);
    }
  }

  /** Ends the workers. The threads that they ran may wake later, so another pool takes over. */
  static void retire() {
    POOL.getAndSet(newPool()).shutdown();
  }

  static boolean owns(Thread thread) {
    return thread instanceof Worker;
  }
}
