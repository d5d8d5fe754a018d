package dev.rubato.internal.explore;

import dev.rubato.internal.engine.Strand;
import dev.rubato.internal.weave.Probe;

/**
 * Calls into Rubato itself. Its primitives announce their own steps to the {@link Execution}, so the
 * open call only tells those steps where in the program they are.
 */
final class RubatoModel {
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
