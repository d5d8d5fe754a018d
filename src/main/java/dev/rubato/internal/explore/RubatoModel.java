package dev.rubato.internal.explore;

import java.util.Set;
import dev.rubato.internal.engine.Strand;
import dev.rubato.internal.weave.Probe;

/**
 * Calls into Rubato itself. Its primitives announce their own steps to the {@link Execution}, so the
 * open call only tells those steps where in the program they are.
 */
final class RubatoModel {
  private static final Set<String> WAITS = Set.of("join", "value", "values", "run", "call");

  private RubatoModel() {}

  static Object apply(Call call) {
    switch (call.name()) {
      case "status" -> call.stepAlone(); // Any step of the other thread may change it.
      // These deliver a raise or kill, so the moment at which they run matters.
      case "pass", "checkpoint" -> call.run.memory.step(call.actor, call.site, call.actor.signals, Mode.PEEK);
      case "without" -> call.isOutsideLock = true;
      default -> call.actor.spin.hadEffect();
    }
    return Probe.PROCEED;
  }

  /** Notes a step that waits for a thread or asks about it, or else raises in it or kills it. */
  static void touchedThread(Actor actor, Actor thread) {
    boolean onlyWaits = actor.call != null && WAITS.contains(actor.call.name());
    if (thread.isEnding && !thread.hasEnded && !onlyWaits) {
      actor.run.memory.useEverything(actor); // It came too late, but might not have.
    }
    actor.run.memory.maySignal(thread);
  }

  static Wait waitFor(Actor actor, Object primitive) {
    Call call = actor.call;
    Actor thread = actor.run.heap.of(primitive).actor;
    Wait wait;
    if (thread != null) {
      wait = new Wait("waits for the end of", thread, null);
    } else if (primitive instanceof Strand || call == null) {
      wait = new Wait("sleeps", null, null);
    } else {
      String verb = "waits in " + Names.operation(call.site);
      wait = call.hasReceiver() ? new Wait(verb + " on", call.receiver(), null) : new Wait(verb, null, null);
    }
    wait.primitive = primitive;
    if (call != null) {
      actor.site = call.site;
      call.show();
    }
    return wait;
  }
}
