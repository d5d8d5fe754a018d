package dev.rubato.ractor;

import dev.rubato.internal.engine.Context;
import dev.rubato.internal.engine.LockDomain;
import dev.rubato.internal.engine.LogicalThread;
import dev.rubato.internal.engine.Roster;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The result of a submitted job. */
final class JobFuture<R extends @Nullable Object> extends CompletableFuture<R> {
  /*
   * Whoever completes a future runs its dependent stages, and those touch the submitter's data. So
   * the submitter starts a courier: a thread of its own Ractor, under its own lock, that waits for
   * the job and completes the future. With one for each future, a stage may wait for another future.
   */
  private final Batch batch;
  private final Backlog backlog;

  JobFuture(Batch batch, Backlog backlog) {
    this.batch = batch;
    this.backlog = backlog;
  }

  /** Starts the courier, which is on the roster until it ends. For the submitter. */
  void startCourier(Roster<LogicalThread> couriers) {
    boolean locked = Context.touch(couriers).home().lock() != null;
    LogicalThread courier = LogicalThread.under(locked ? null : LockDomain.parallel());
    Roster.Entry<LogicalThread> place = couriers.add(courier);
    courier.start(
        this::deliver,
        _ -> {
          super.cancel(false); // In case its Ractor has ended. The job runs all the same.
          couriers.remove(place);
        });
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // The result came from the job.
  private boolean deliver() throws InterruptedException {
    batch.done.await(Context.FOREVER);
    Throwable failure = batch.failure();
    return failure == null ? complete((R) batch.results()[0]) : completeExceptionally(failure);
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    if (!isDone()) {
      // The job first: the stages that cancelling runs may take long, or wait for its worker.
      if (mayInterruptIfRunning) {
        batch.abort();
      } else {
        batch.cancel();
      }
      backlog.noteCancellation();
    }
    return super.cancel(mayInterruptIfRunning);
  }
}
