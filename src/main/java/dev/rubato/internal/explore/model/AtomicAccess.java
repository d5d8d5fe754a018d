package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.weave.Probe;
import dev.rubato.internal.weave.Site;
import dev.rubato.internal.weave.Site.Member;
import org.jspecify.annotations.Nullable;

/**
 * One access to one cell, by a method of a var handle, a field updater, an atomic or {@code
 * Unsafe}.
 */
final class AtomicAccess {
  private final AccessOrder order;
  private final Mode mode;
  private final boolean isWeak;
  private final boolean isAttempt;
  private final boolean takesFunction;

  /** Describes a method whose name may give an order other than its class's usual one. */
  AtomicAccess(Member method, AccessOrder usual) {
    String name = method.name();
    // Outside VarHandle, the method of this name has always been a plain one.
    boolean isPlain = name.equals("weakCompareAndSet") && usual == AccessOrder.VOLATILE;
    order = isPlain ? AccessOrder.OPAQUE : AccessOrder.of(name, usual);
    mode = order.modeOf(name);
    isWeak = name.startsWith("weak") && !method.descriptor().endsWith("V");
    isAttempt = name.contains("ompareAndS");
    takesFunction = name.matches(".*([uU]pdate|[aA]ccumulate).*");
  }

  boolean writes() {
    return mode.writes;
  }

  /**
   * Adds the access to the call's step, and returns what the model does.
   *
   * @param place the field or element, if a plain access to it can be checked for a race
   */
  Object make(Call call, Cell cell, @Nullable Member place, @Nullable Object holder) {
    if (isWeak && AccessOrder.failsWeakly(call)) {
      call.use(cell, Mode.POKE); // To the search, both outcomes are the same step.
      call.use(cell, mode.reading());
      return false;
    }
    if (call.run.version() == 1) {
      call.worksOn(cell, mode.writes ? Mode.UPDATE : Mode.ACQUIRE);
    } else if (takesFunction) {
      call.worksOn(cell, mode);
    } else {
      call.endsOn(cell, mode);
      order.noteAccess(call.run, call.thread, call.site, cell, mode);
      if (order == AccessOrder.PLAIN && place != null) {
        check(call, cell, place, holder);
      }
    }
    return !isAttempt
        ? Probe.PROCEED
        : call.observe(
            result -> {
              if (result.equals(false)) {
                call.changedNothing();
              }
            });
  }

  private void check(Call call, Cell cell, Member place, @Nullable Object holder) {
    Site site = call.run.code.weaver.access(call.site, place, mode.writes);
    if (site != null) {
      call.run.memory.check(call.thread, cell, Mode.of(site, call.run.settings), site, holder);
    }
  }
}
