package dev.rubato.internal.explore;

import dev.rubato.RubyThread;
import dev.rubato.internal.engine.thread.Blocker;
import dev.rubato.internal.engine.thread.SchedulerGate;
import dev.rubato.internal.weave.Probe;
import dev.rubato.sharing.Owned;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Calls into Rubato itself. Its primitives announce their own steps to the {@link Execution}, so
 * the open call only tells those steps where in the program they are.
 */
final class RubatoModel {
  private static final Set<String> WAITS =
      Set.of("join", "value", "values", "run", "call", "isAlive");

  private RubatoModel() {}

  static Object apply(Call call) {
    Object receiver = call.hasReceiver() ? call.receiver() : null;
    if (call.name().equals("pass") || call.name().equals("checkpoint")) {
      // These deliver a raise or kill, so the moment at which they run matters.
      call.run.memory.step(call.actor, call.site, call.actor.signals, Mode.PEEK);
      return Probe.PROCEED;
    }
    call.actor.spin.hadEffect();
    call.isOutsideLock |= call.name().equals("without");
    if (receiver instanceof RubyThread && !onlyWaits(call)) {
      call.stepAlone(); // Its status and its settings bear on every step that it takes.
    } else if (receiver instanceof Owned) {
      Cell box = call.run.heap.cellFor(receiver);
      call.step(box);
      call.worksOn(box, Mode.UPDATE);
    }
    return call.proceed(RubatoModel::watchCompletion);
  }

  /** Tells whether a call does no more to a thread than wait for its end or look for it. */
  static boolean onlyWaits(@Nullable Call call) {
    return call != null
        && WAITS.contains(call.name())
        && !call.site.member().simpleOwner().equals("Timeouts");
  }

  /** Rubato completes its futures in code that is not woven. */
  @SuppressWarnings("FutureReturnValueIgnored") // The program has the future that matters.
  private static @Nullable Object watchCompletion(@Nullable Object result) {
    if (result instanceof CompletableFuture<?> future) {
      future.whenComplete(
          (_, _) -> {
            Actor actor = Actor.current();
            if (actor != null && !actor.run.isOver) {
              actor.run.memory.use(actor, StageModel.cell(actor.run), Mode.UPDATE);
            }
          });
    }
    return result;
  }

  static Wait waitFor(Actor actor, Object primitive) {
    Call call = actor.call;
    Actor thread = actor.run.heap.of(primitive).actor;
    Wait wait;
    if (thread != null) {
      wait = new Wait("waits for the end of", thread, null);
    } else if (primitive == Blocker.SLEEP || primitive instanceof SchedulerGate || call == null) {
      wait =
          new Wait(
              primitive instanceof SchedulerGate ? "waits for its fibers" : Wait.SLEEPS,
              null,
              null);
    } else {
      String verb = "waits in " + Names.operation(call.site);
      wait =
          call.hasReceiver()
              ? new Wait(verb + " on", call.receiver(), null)
              : new Wait(verb, null, null);
    }
    wait.primitive = primitive;
    if (call != null) {
      actor.site = call.site;
      call.show();
    }
    return wait;
  }
}
