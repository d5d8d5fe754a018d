package dev.rubato.ractor;

import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.engine.support.CarriedContext;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.engine.thread.Context;
import org.jspecify.annotations.Nullable;

/** The result of a submitted job. */
final class JobFuture<R extends @Nullable Object> extends RelayedFuture<R> {
  private final Batch batch;
  private final Backlog backlog;

  JobFuture(
      Batch batch,
      Backlog backlog,
      CourierLines lines,
      @Nullable Object heldJob,
      @Nullable CarriedContext context) {
    super(heldJob, context, lines);
    this.batch = batch;
    this.backlog = backlog;
  }

  /** For the submitter, before the job is queued. */
  void begin(Context self) {
    if (standBy(self)) {
      batch.listener = this::noteEnd;
    }
  }

  /** For the submitter, if the job was refused. */
  void withdraw() {
    batch.listener = null;
    dismissCourier();
    batch.cancel(); // Sends one home that has started.
  }

  private void noteEnd() {
    if (batch.failure() == null) {
      offer(result());
    } else {
      callCourier();
    }
  }

  @Override
  void relay() throws InterruptedException {
    if (batch.done.await(Times.FOREVER)) {
      deliver();
    }
  }

  /** The job runs all the same. */
  @Override
  void settle() {
    if (!isDone() && batch.done.hasHappened() && !RactorScope.of(owner).isEnding()) {
      deliver();
    }
    super.cancel(false);
  }

  private void deliver() {
    Throwable failure = batch.failure();
    if (failure == null) {
      complete(result());
    } else {
      completeExceptionally(failure);
    }
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // It came from the job.
  private R result() {
    return (R) batch.results()[0];
  }

  /** The submitter may be keeping its lock from the courier, as it does in a class initialiser. */
  @Override
  @Nullable Completion shortcutFor(Context waiter) {
    return waiter.home() == owner && waiter.isPinned() ? batch.done : null;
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
