package dev.rubato.internal.scan;

import dev.rubato.internal.code.Application;
import dev.rubato.internal.copy.ClassSet;
import dev.rubato.internal.copy.Familiar;
import dev.rubato.internal.copy.Shareability;
import dev.rubato.internal.copy.WeakIdentitySet;
import dev.rubato.internal.proof.Rule;
import dev.rubato.internal.proof.Rules;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The record that a body's code passed the scan together with some classes that cross into it.
 * Fewer classes mean less code, so it passes with any subset of them. Holds no class strongly.
 *
 * @param familiar those classes
 * @param live the classes whose instances the scan took into account, for whatever reason
 * @param usesThreadState whether the code may leave something on its thread, as in a ThreadLocal
 * @param knowsItsThread whether it may do that, or in any other way tell its thread from another
 * @param outlivesItself whether it may hand a function to a thread that is not its Ractor's
 * @param lasts false if the verdict rests on a variable, which may hold another value next time
 */
record Clearance(
    Familiar familiar,
    ClassSet live,
    boolean usesThreadState,
    boolean knowsItsThread,
    boolean outlivesItself,
    boolean lasts) {
  ClassSet crossed() {
    return familiar.classes();
  }

  /** Notes which of some objects that have passed are shareable structures. */
  void remember(List<Object> passed) {
    for (Object each : passed) {
      if (Shareability.isRemembered(each)) {
        familiar.structures().add(each);
      }
    }
  }

  /** This verdict for some more classes, or null if they may bring code that was not read. */
  @Nullable Clearance widen(ClassSet more) {
    if (crossed().containsAll(more)) {
      return this;
    }
    for (Class<?> type : more.members()) {
      if (!crossed().contains(type) && !live.contains(type) && !isIdle(type)) {
        return null;
      }
    }
    var wider = new Familiar(crossed().union(more), new WeakIdentitySet());
    boolean knows = knowsItsThread || OutsideCalls.bringUnreadCode(more);
    return new Clearance(wider, live.union(more), usesThreadState, knows, outlivesItself, lasts);
  }

  private static boolean isIdle(Class<?> type) {
    Rule rule = Rules.of(type);
    return Application.isLibrary(type) && (rule == null || rule.names("except").isEmpty());
  }
}
