package dev.rubato.ractor;

import dev.rubato.internal.copy.Shipment;
import dev.rubato.internal.engine.Context;
import dev.rubato.internal.engine.Kill;
import dev.rubato.internal.engine.LogicalThread;
import org.jspecify.annotations.Nullable;

/** Starts each life of a Ractor, and decides what follows when it ends. */
final class Supervisor<M extends @Nullable Object, R extends @Nullable Object> {
  private final Ractor<M, R> ractor;
  private final Ractor.Body<M, R> body;
  private final @Nullable RestartBudget budget;
  private final boolean reportsFailure;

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
    LogicalThread thread = LogicalThread.firstOf(life.owner, ractor.name());
    thread.setReportsFailure(reportsFailure);
    thread.start(() -> body.run(ractor.inbox), ended -> windUp(life, ended));
    // Each side writes before it reads: a stop either finds this thread, or is found here.
    life.thread = thread;
    if (ractor.stopping) {
      thread.kill();
    }
  }

  /** Runs on the life's first thread, after its body, where no kill can reach it. */
  private void windUp(Life life, LogicalThread thread) {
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
        restart(life);
        restarted = true;
      }
    } finally {
      if (!restarted) {
        life.heir = null;
        ractor.life = life;
        ractor.conclude(thread, reason);
      }
      life.end.complete();
    }
  }

  private boolean mayRestart() {
    return !ractor.stopping && budget != null && budget.trySpend(Context.self().nanoTime());
  }

  private void restart(Life life) {
    Life heir = new Life(ractor, false);
    life.heir = heir;
    ractor.life = heir;
    ractor.inbox.passTo(heir.owner);
    begin(heir);
  }

  private static Exit.Reason reasonFor(@Nullable Throwable thrown) {
    return switch (thrown) {
      case null -> Exit.Reason.RETURNED;
      case Kill _ -> Exit.Reason.STOPPED;
      default -> Exit.Reason.FAILED;
    };
  }
}
