package dev.rubato.ractor;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.KilledError;
import dev.rubato.internal.copy.Shipment;
import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.thread.Context;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Starts each life of a Ractor, and decides what follows when it ends. */
final class Supervisor<M extends @Nullable Object, R extends @Nullable Object>
    implements Callable<R> {
  @SuppressWarnings("UnnecessaryLambda") // Linked before the heap is full.
  private static final Consumer<Life> TIDY_UP =
      life -> {
        life.dropLocals();
        life.ractor.tellMonitors();
        life.owner.end();
      };

  private final Ractor<M, R> ractor;
  private final @Nullable RestartBudget budget;
  private final boolean reportsFailure;

  /** Null after the end, or the handle would keep the argument by way of the ended thread. */
  private Ractor.@Nullable Body<M, R> body;

  Supervisor(
      Ractor<M, R> ractor,
      Ractor.Body<M, R> body,
      @Nullable RestartBudget budget,
      boolean reportsFailure) {
    this.ractor = ractor;
    this.body = body;
    this.budget = budget;
    this.reportsFailure = reportsFailure;
  }

  void begin(Life life) {
    ManagedThread thread = ManagedThread.firstOf(life.owner, ractor.name());
    thread.setReportsFailure(reportsFailure);
    thread.start(this, ended -> windUp(life, ended));
  }

  /**
   * Lets a stop reach the thread only now. A kill before this would skip the body, and with it the
   * {@code finally} blocks that others wait for.
   */
  private void acceptStops() {
    ManagedThread thread = (ManagedThread) Context.touch(ractor.end).home();
    // Each side writes before it reads: a stop either finds this thread, or is found here.
    ractor.life.thread = thread;
    if (ractor.stopping) {
      thread.main().kill(); // It is thrown at the body's first wait or checkpoint.
    }
  }

  /** Runs the body. A lambda would add a frame to the stack that every idle Ractor keeps. */
  @Override
  public R call() throws Exception {
    acceptStops();
    R result = requireNonNull(body).run(ractor.inbox);
    return ractor.reception.outlivesItself() ? Shipment.detach(result) : result;
  }

  /** Runs on the life's first thread, after its body, where no kill can reach it. */
  private void windUp(Life life, ManagedThread thread) {
    life.thread = thread; // A shutdown may have skipped the body.
    try {
      restartOrConclude(life, thread);
    } catch (OutOfMemoryError noRoom) {
      Failures.insist(life, TIDY_UP);
    }
  }

  /** Tells those who wait for the end even if it runs out of memory. */
  private void restartOrConclude(Life life, ManagedThread thread) {
    Throwable thrown = thread.failure();
    Exit.Reason reason = reasonFor(thrown);
    boolean restarted = false;
    try {
      if (thrown != null && reason == Exit.Reason.FAILED) {
        life.failure = Shipment.copyFailure(thrown);
      }
      boolean restarting = life.failure != null && mayRestart();
      if (!restarting) {
        ractor.inbox.finish();
      }
      life.owner.end();
      life.dropLocals();
      if (restarting) {
        thread.observeFailure();
        restart();
        restarted = true;
      }
    } finally {
      try {
        if (!restarted) {
          body = null;
          ractor.life = life;
          ractor.conclude(reason);
        }
      } finally {
        life.end.complete();
      }
    }
  }

  private boolean mayRestart() {
    return !ractor.stopping && budget != null && budget.trySpend(Context.self().nanoTime());
  }

  private void restart() {
    Life heir = new Life(ractor, false);
    ractor.life = heir;
    ractor.inbox.passTo(heir.owner);
    begin(heir);
  }

  /** Not a type switch, whose bootstrap would delay the first result in a cold JVM. */
  private static Exit.Reason reasonFor(@Nullable Throwable thrown) {
    if (thrown == null) {
      return Exit.Reason.RETURNED;
    }
    return thrown instanceof KilledError ? Exit.Reason.STOPPED : Exit.Reason.FAILED;
  }
}
