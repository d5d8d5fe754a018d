package dev.rubato.internal.explore.model;

import dev.rubato.RubyThread;
import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.weave.Probe;
import dev.rubato.sharing.Owned;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;

/**
 * Calls into Rubato itself. Its primitives announce their own steps to the {@link Execution}, so
 * the open call only tells those steps where in the program they are.
 */
final class RubatoModel {

  private RubatoModel() {}

  static Object apply(Call call) {
    Object receiver = call.receiver;
    if (call.name().equals("pass") || call.name().equals("checkpoint")) {
      // These deliver a raise or kill, so the moment at which they run matters.
      call.run.memory.step(call.thread, call.site, call.thread.signals, Mode.PEEK);
      return Probe.PROCEED;
    }
    call.thread.spin.hadEffect();
    call.isOutsideLock |= call.name().equals("without");
    if (receiver instanceof RubyThread && !call.onlyWaits()) {
      call.stepAlone(); // Its status and its settings bear on every step that it takes.
    } else if (receiver instanceof Owned) {
      Cell box = call.run.heap.cellFor(receiver);
      call.step(box);
      call.worksOn(box, Mode.UPDATE);
    }
    return call.observe(RubatoModel::watchCompletion);
  }

  /** A date means nothing to the engine's clock, so it becomes the time that is left. */
  @SuppressWarnings("WaitNotInLoop") // The loop is the program's.
  static Object onCondition(Call call) throws InterruptedException {
    Object result = apply(call);
    return call.name().equals("awaitUntil")
        ? ((Condition) call.receiver()).await(call.nanos(), TimeUnit.NANOSECONDS)
        : result;
  }

  /** Rubato completes its futures in code that is not woven. */
  @SuppressWarnings("FutureReturnValueIgnored") // The program has the future that matters.
  private static void watchCompletion(Object result) {
    if (result instanceof CompletableFuture<?> future) {
      future.whenComplete(
          (_, _) -> {
            Caller caller = Caller.current();
            if (caller != null && !caller.run().isOver) {
              caller.use(StageModel.cell(caller.run()), Mode.UPDATE);
            }
          });
    }
  }
}
