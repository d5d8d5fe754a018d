package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** What woven code gets for a {@link ThreadPoolExecutor}: one whose threads are {@link Workers}. */
public class SimulatedPool extends ThreadPoolExecutor implements Workers.Host {
  public SimulatedPool(
      int coreSize, int maxSize, long keepAlive, TimeUnit unit, BlockingQueue<Runnable> queue) {
    super(coreSize, maxSize, keepAlive, unit, queue);
  }

  public SimulatedPool(
      int coreSize,
      int maxSize,
      long keepAlive,
      TimeUnit unit,
      BlockingQueue<Runnable> queue,
      ThreadFactory factory) {
    super(coreSize, maxSize, keepAlive, unit, queue, factory);
  }

  public SimulatedPool(
      int coreSize,
      int maxSize,
      long keepAlive,
      TimeUnit unit,
      BlockingQueue<Runnable> queue,
      RejectedExecutionHandler handler) {
    super(coreSize, maxSize, keepAlive, unit, queue, handler);
  }

  public SimulatedPool(
      int coreSize,
      int maxSize,
      long keepAlive,
      TimeUnit unit,
      BlockingQueue<Runnable> queue,
      ThreadFactory factory,
      RejectedExecutionHandler handler) {
    super(coreSize, maxSize, keepAlive, unit, queue, factory, handler);
  }

  @Override
  public void execute(Runnable task) {
    if (Caller.current() instanceof Caller(Execution run, ExploredThread thread)) {
      Workers.of(run, this).execute(thread, Objects.requireNonNull(task));
    } else {
      super.execute(task);
    }
  }

  @Override
  public boolean isShutdown() {
    return super.isShutdown() || Workers.isShutDown(this);
  }

  @Override
  public final Workers.Hooks rubatoHooks() {
    return new Workers.Hooks(this::beforeExecute, this::afterExecute, super::shutdown);
  }

  @Override
  protected <T> RunnableFuture<T> newTaskFor(Callable<T> callable) {
    return new SimulatedFuture<>(callable);
  }

  @Override
  protected <T> RunnableFuture<T> newTaskFor(Runnable runnable, T value) {
    return new SimulatedFuture<>(runnable, value);
  }
}
