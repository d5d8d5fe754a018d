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
import java.util.function.UnaryOperator;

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
    return add(task, unit.toNanos(delay), 0, false);
  }

  @Override
  public <V> ScheduledFuture<V> schedule(Callable<V> task, long delay, TimeUnit unit) {
    return add(task, unit.toNanos(delay), 0, false, plain -> decorateTask(task, plain));
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(
      Runnable task, long delay, long period, TimeUnit unit) {
    return add(task, unit.toNanos(delay), positive(unit.toNanos(period)), true);
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(
      Runnable task, long delay, long period, TimeUnit unit) {
    return add(task, unit.toNanos(delay), positive(unit.toNanos(period)), false);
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

  static long positive(long period) {
    if (period <= 0) {
      throw new IllegalArgumentException("the period must be positive");
    }
    return period;
  }

  private ScheduledFuture<?> add(Runnable body, long delay, long period, boolean keepsRate) {
    return add(
        Executors.callable(body), delay, period, keepsRate, plain -> decorateTask(body, plain));
  }

  private <V> ScheduledFuture<V> add(
      Callable<V> body,
      long delay,
      long period,
      boolean keepsRate,
      UnaryOperator<RunnableScheduledFuture<V>> decorator) {
    if (!(Caller.current() instanceof Caller(Execution run, ExploredThread thread))) {
      throw new RejectedExecutionException(
          "this pool belongs to a race test, and its caller does not");
    }
    Workers workers = Workers.of(run, this);
    Task<V> task = new Task<>(body, workers, run.clock, delay, period, keepsRate);
    task.outer = run.version() == 1 ? task : decorator.apply(task);
    workers.schedule(thread, task.outer, false);
    return task.outer;
  }

  /** A task and when it is next due. */
  static final class Task<V> extends SimulatedFuture<V> implements RunnableScheduledFuture<V> {
    private final DelayedTasks owner;
    private final VirtualClock clock;
    private final long period;
    private final boolean keepsRate;
    private long time;

    /** Orders tasks that are due at the same time. */
    long ticket;

    /** What the owner holds, which a subclass of the pool may have put around this. */
    private RunnableScheduledFuture<V> outer = this;

    Task(
        Callable<V> body,
        DelayedTasks owner,
        VirtualClock clock,
        long delay,
        long period,
        boolean keepsRate) {
      super(body);
      this.owner = owner;
      this.clock = clock;
      this.time = clock.after(delay);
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
      return other instanceof Task<?> task && task.time == time
          ? Long.compare(ticket, task.ticket)
          : Long.compare(getDelay(TimeUnit.NANOSECONDS), other.getDelay(TimeUnit.NANOSECONDS));
    }

    @Override
    public boolean cancel(boolean mayInterrupt) {
      boolean isCancelled = super.cancel(mayInterrupt);
      if (isCancelled && Caller.current() instanceof Caller(_, ExploredThread thread)) {
        owner.cancelled(thread, outer);
      }
      return isCancelled;
    }

    @Override
    public void run() {
      Caller caller = Caller.current();
      if (!isPeriodic() || caller == null) {
        super.run();
      } else if (runAndReset()) {
        time = keepsRate ? Math.max(time, time + period) : clock.after(period);
        owner.schedule(caller.thread(), outer, true);
      }
    }
  }
}
