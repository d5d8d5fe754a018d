package dev.rubato.ractor;

import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.life.LockDomain;
import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.LogicalThread;
import org.jspecify.annotations.Nullable;

/** The result of a submitted job. */
final class JobFuture<R extends @Nullable Object> extends KillableFuture<R> {
  /*
   * Whoever completes a future runs its dependent stages, and those touch the submitter's data. So
   * the submitter starts a courier: a thread of its own Ractor, under its own lock, that waits for
   * the job and completes the future. With one for each future, a stage may wait for another future.
   */

  private final Batch batch;
  private final Backlog backlog;
  private final LogicalThread submitter = Context.self().home();

  JobFuture(Batch batch, Backlog backlog, @Nullable Object heldJob) {
    super(heldJob);
    this.batch = batch;
    this.backlog = backlog;
  }

  /** Starts the courier, which is on the roster until it ends. For the submitter. */
  void startCourier(Roster<ManagedThread> couriers) {
    boolean locked = Context.touch(couriers).home().lock() != null;
    ManagedThread courier = ManagedThread.under(locked ? null : LockDomain.parallel());
    Roster.Entry<ManagedThread> place = couriers.add(courier);
    courier.dropMasks();
    courier.start(
        () -> batch.done.await(Times.FOREVER) && deliver(),
        _ -> {
          Failures.insist(this, JobFuture::settle);
          couriers.remove(place);
        });
  }

  /** In case the courier's Ractor has ended, or the heap was full. The job runs all the same. */
  private void settle() {
    if (!isDone() && batch.done.hasHappened() && !RactorScope.of(submitter).isEnding()) {
      deliver();
    }
    super.cancel(false);
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // The result came from the job.
  private boolean deliver() {
    Throwable failure = batch.failure();
    return failure == null ? complete((R) batch.results()[0]) : completeExceptionally(failure);
  }

  /** The submitter may be keeping its lock from the courier, as it does in a class initialiser. */
  @Override
  @Nullable Completion shortcutFor(Context waiter) {
    return waiter.home() == submitter && waiter.isPinned() ? batch.done : null;
  }

  @Override
  void takeShortcut() {
    deliver();
  }

  /** Ends the job even if the future is done, as it is after {@code orTimeout}. */
  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    boolean ends = !isDone() || (!batch.isOver() && !Context.self().home().replaysVersion1());
    if (ends) {
      // The job first: the stages that cancelling runs may take long, or wait for its worker.
      if (mayInterruptIfRunning) {
        batch.abort();
      } else {
        batch.cancel();
      }
      backlog.noteCancellation(batch);
    }
    return super.cancel(mayInterruptIfRunning);
  }
}
