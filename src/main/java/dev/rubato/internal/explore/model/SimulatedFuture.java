package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.explore.run.Wait;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** What woven code gets for a {@link FutureTask}: one that takes steps, whoever calls it. */
public class SimulatedFuture<V> extends FutureTask<V> {
  private @Nullable ExploredThread runner;

  public SimulatedFuture(Callable<V> callable) {
    super(callable);
  }

  public SimulatedFuture(Runnable runnable, V result) {
    super(runnable, result);
  }

  @Override
  public void run() {
    begin();
    super.run();
  }

  @Override
  protected boolean runAndReset() {
    begin();
    boolean repeats = super.runAndReset();
    runner = null;
    return repeats;
  }

  @Override
  protected void set(V value) {
    step(true);
    super.set(value);
  }

  @Override
  protected void setException(Throwable failure) {
    if (Caller.current() instanceof Caller(Execution run, ExploredThread thread)
        && failure instanceof AssertionError) {
      run.fail(thread, failure); // Perhaps nobody will ever ask the future.
    }
    step(true);
    super.setException(failure);
  }

  @Override
  public boolean cancel(boolean mayInterrupt) {
    Caller caller = step(true);
    if (caller != null && mayInterrupt) {
      caller.run().memory.useEverything(caller.thread());
      if (runner != null && !super.isDone()) {
        ThreadModel.interrupt(caller, runner);
      }
    }
    return super.cancel(mayInterrupt && caller == null);
  }

  @Override
  public boolean isDone() {
    step(false);
    return super.isDone();
  }

  @Override
  public boolean isCancelled() {
    step(false);
    return super.isCancelled();
  }

  @Override
  public State state() {
    step(false);
    return super.state();
  }

  @Override
  public V get() throws InterruptedException, ExecutionException {
    await(Long.MAX_VALUE);
    return super.get();
  }

  @Override
  public V get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    return super.get(await(unit.toNanos(timeout)) ? 0 : timeout, unit);
  }

  private void begin() {
    if (step(true) instanceof Caller(_, ExploredThread thread) && runner == null) {
      runner = thread;
    }
  }

  /** Nothing writes once the task is done, so that a waiter knows which step it has to follow. */
  private @Nullable Caller step(boolean changes) {
    Caller caller = Caller.current();
    if (caller instanceof Caller(Execution run, ExploredThread thread)) {
      Cell cell = run.heap.cellFor(this);
      run.scheduler.step(thread, thread.callSite(), cell);
      thread.showCall();
      caller.use(cell, changes && !super.isDone() ? Mode.UPDATE : Mode.ACQUIRE);
    }
    return caller;
  }

  /** Returns false if the caller is not explored, and so has to wait in earnest. */
  private boolean await(long nanos) throws InterruptedException {
    if (!(Caller.current() instanceof Caller(Execution run, ExploredThread thread))) {
      return false;
    }
    Cell cell = run.heap.cellFor(this);
    Wait wait = new Wait("waits for", this, super::isDone).until(run.clock.after(nanos));
    Wait.End end = run.scheduler.await(thread, thread.callSite(), cell, wait.interruptible(true));
    thread.showCall();
    run.memory.awaited(thread, cell, wait);
    Call.wasMet(end);
    return true;
  }
}
