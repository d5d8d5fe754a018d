package dev.rubato.internal.explore;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** What woven code gets for a {@link FutureTask}: one that takes steps, whoever calls it. */
public class SimulatedFuture<V> extends FutureTask<V> {
  private @Nullable Actor runner;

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
    change();
    super.set(value);
  }

  @Override
  protected void setException(Throwable failure) {
    Actor actor = Actor.current();
    if (actor != null && failure instanceof AssertionError) {
      actor.run.fail(Failure.thrown(actor, failure)); // Perhaps nobody will ever ask the future.
    }
    change();
    super.setException(failure);
  }

  @Override
  public boolean cancel(boolean mayInterrupt) {
    Actor actor = change();
    if (actor != null && mayInterrupt) {
      actor.run.memory.useEverything(actor);
      if (runner != null && !super.isDone()) {
        ThreadModel.interrupt(actor, runner);
      }
    }
    return super.cancel(mayInterrupt && actor == null);
  }

  @Override
  public boolean isDone() {
    look();
    return super.isDone();
  }

  @Override
  public boolean isCancelled() {
    look();
    return super.isCancelled();
  }

  @Override
  public State state() {
    look();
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
    Actor actor = change();
    runner = runner == null ? actor : runner;
  }

  private void look() {
    Actor actor = step();
    if (actor != null) {
      actor.run.memory.use(actor, cell(actor), Mode.ACQUIRE);
    }
  }

  /** Nothing writes once the task is done, so that a waiter knows which step it has to follow. */
  private @Nullable Actor change() {
    Actor actor = step();
    if (actor != null) {
      actor.run.memory.use(actor, cell(actor), super.isDone() ? Mode.ACQUIRE : Mode.UPDATE);
    }
    return actor;
  }

  private @Nullable Actor step() {
    Actor actor = Actor.current();
    if (actor != null) {
      actor.run.scheduler.step(actor, actor.callSite(), cell(actor));
      show(actor);
    }
    return actor;
  }

  /** Returns false if the caller is not an actor, and so has to wait in earnest. */
  private boolean await(long nanos) throws InterruptedException {
    Actor actor = Actor.current();
    if (actor == null) {
      return false;
    }
    Execution run = actor.run;
    Wait wait = new Wait("waits for", this, super::isDone).until(run.clock.after(nanos));
    Wait.End end =
        run.scheduler.await(actor, actor.callSite(), cell(actor), wait.interruptible(true));
    show(actor);
    run.memory.awaited(actor, cell(actor), wait, actor.isInterrupted());
    Call.wasMet(end);
    return true;
  }

  private static void show(Actor actor) {
    if (actor.call != null) {
      actor.call.show();
    }
  }

  private Cell cell(Actor actor) {
    return actor.run.heap.cellFor(this);
  }
}
