package dev.rubato.ractor;

import dev.rubato.internal.engine.life.Standby;
import dev.rubato.internal.engine.support.CarriedContext;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.LogicalThread;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A future that belongs to the Ractor that made it, and whose outcome comes from another. */
abstract class RelayedFuture<R extends @Nullable Object> extends KillableFuture<R> {
  /*
   * Whoever completes a future runs its dependent stages, and those touch the owner's data. So that
   * falls to a courier: a thread of the owner's Ractor, under the owner's lock.
   *
   * The courier starts only when there is work for it, and a result that no stage depends on needs
   * none. A stage can be added unseen at any moment, as allOf does. So the result is stored without
   * running any, and they are counted afterwards. Whoever adds one looks for a result afterwards,
   * and so one of the two sees the other.
   */

  private final Standby courier =
      new Standby(Context.self(), thread -> new Courier(this).start(thread));

  private final AtomicBoolean claimed = new AtomicBoolean();

  final LogicalThread owner = Context.self().home();
  final CourierLines lines;

  /** The owner's, in which the stages run. */
  private final @Nullable CarriedContext context;

  RelayedFuture(@Nullable Object source, @Nullable CarriedContext context, CourierLines lines) {
    super(source);
    this.lines = lines;
    this.context = context;
  }

  /**
   * For the owner, before anything is sent. Returns whether it is for the subclass to {@link
   * #offer} a result or to {@link #callCourier}. Otherwise the courier already waits.
   */
  final boolean standBy(Context self) {
    return courier.standBy(self);
  }

  /** Waits for the outcome, and completes this with it. For the courier. */
  abstract void relay() throws InterruptedException;

  /** Cancels this if the courier was killed or refused. It may be repeated. */
  abstract void settle();

  /** Returns true to the one courier that is to complete this. */
  final boolean claim() {
    return !claimed.getAndSet(true);
  }

  /** For the courier that has claimed this, which may be another future's. */
  final void relayOn(Context self) throws InterruptedException {
    courier.handOverTo(self);
    try (var _ = CarriedContext.install(context)) {
      relay();
    }
  }

  final void settleInContext() {
    try (var _ = CarriedContext.install(isDone() && !hasStages() ? null : context)) {
      settle();
    }
  }

  /** Hands over a result, which {@link #relay} would find too. For any thread. */
  final void offer(R result) {
    if (!hasStages() && SilentCompletion.complete(this, result) && !hasStages()) {
      wakeWaiters();
      dismissCourier();
    } else {
      callCourier();
    }
  }

  /** Keeps the courier from starting. */
  final void dismissCourier() {
    courier.dismiss();
  }

  /** Says that {@link #relay} need not wait any longer. For any thread. */
  final void callCourier() {
    Failures.insist(this, lines::add);
  }

  /** Returns false if it had been started or dismissed before. */
  final boolean startOwnCourier() {
    while (true) {
      try {
        return courier.call();
      } catch (OutOfMemoryError passing) {
        Failures.awaitMemory(); // Other futures are in line behind this one.
      }
    }
  }
}
