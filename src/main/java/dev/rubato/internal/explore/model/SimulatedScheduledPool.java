package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.VirtualClock;
import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** What woven code gets for a {@link ScheduledThreadPoolExecutor}: one on the virtual clock. */
public class SimulatedScheduledPool extends ScheduledThreadPoolExecutor implements Workers.Host {
  public SimulatedScheduledPool(int coreSize) {
    super(coreSize);
  }

  public SimulatedScheduledPool(int coreSize, ThreadFactory factory) {
    super(coreSize, factory);
  }

  public SimulatedScheduledPool(int coreSize, RejectedExecutionHandler handler) {
    super(coreSize, handler);
  }

  public SimulatedScheduledPool(
      int coreSize, ThreadFactory factory, RejectedExecutionHandler handler) {
    super(coreSize, factory, handler);
  }

  @Override
  public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
    return add(Executors.callable(task), unit.toNanos(delay), 0, false);
  }

  @Override
  public <V> ScheduledFuture<V> schedule(Callable<V> task, long delay, TimeUnit unit) {
    return add(task, unit.toNanos(delay), 0, false);
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(
      Runnable task, long delay, long period, TimeUnit unit) {
    return add(Executors.callable(task), unit.toNanos(delay), positive(unit.toNanos(period)), true);
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(
      Runnable task, long delay, long period, TimeUnit unit) {
    return add(
        Executors.callable(task), unit.toNanos(delay), positive(unit.toNanos(period)), false);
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

  private static long positive(long period) {
    if (period <= 0) {
      throw new IllegalArgumentException("the period must be positive");
    }
    return period;
  }

  private <V> Task<V> add(Callable<V> body, long delay, long period, boolean keepsRate) {
    if (!(Caller.current() instanceof Caller(Execution run, ExploredThread thread))) {
      throw new RejectedExecutionException(
          "this pool belongs to a race test, and its caller does not");
    }
    Workers workers = Workers.of(run, this);
    Task<V> task = new Task<>(body, workers, period, keepsRate);
    task.time = run.clock.after(delay);
    workers.schedule(thread, task, false);
    return task;
  }

  /** A task and when it is next due. */
  static final class Task<V> extends SimulatedFuture<V> implements RunnableScheduledFuture<V> {
    private final Workers workers;
    private final VirtualClock clock;
    private final long period;
    private final boolean keepsRate;

    long time;

    private Task(Callable<V> body, Workers workers, long period, boolean keepsRate) {
      super(body);
      this.workers = workers;
      this.clock = workers.run.clock;
      this.period = period;
      this.keepsRate = keepsRate;
    }

    @Override
    public boolean isPeriodic() {
      return period != 0;
    }

    @Override
    public long getDelay(TimeUnit unit) {
      return unit.convert(time - clock.now(), TimeUnit.NANOSECONDS);
    }

    @Override
    public int compareTo(Delayed other) {
      return Long.compare(getDelay(TimeUnit.NANOSECONDS), other.getDelay(TimeUnit.NANOSECONDS));
    }

    @Override
    public void run() {
      Caller caller = Caller.current();
      if (!isPeriodic() || caller == null) {
        super.run();
      } else if (runAndReset()) {
        time = keepsRate ? Math.max(time, time + period) : clock.after(period);
        workers.schedule(caller.thread(), this, true);
      }
    }
  }
}
