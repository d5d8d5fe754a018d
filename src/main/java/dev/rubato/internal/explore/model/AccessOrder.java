package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Detector;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.explore.run.ObjectNames;
import dev.rubato.internal.weave.Probe;
import dev.rubato.internal.weave.Site;

/** How an access through a var handle, an atomic or {@code Unsafe} orders threads. */
enum AccessOrder {
  PLAIN,
  OPAQUE,
  ACQUIRE,
  RELEASE,
  VOLATILE;

  /**
   * Returns the ordering that a method's name gives, or else the one that is usual for its class.
   */
  static AccessOrder of(String method, AccessOrder usual) {
    if (method.endsWith("Plain") || method.endsWith("Opaque")) {
      return OPAQUE; // Where plain is not the usual mode, it is used beside atomic accesses.
    }
    if (method.endsWith("Acquire")) {
      return ACQUIRE;
    }
    if (method.endsWith("Release") || method.equals("lazySet") || method.startsWith("putOrdered")) {
      return RELEASE;
    }
    return method.endsWith("Volatile") || updates(method) ? VOLATILE : usual;
  }

  /** Tells whether a method both reads and writes. */
  static boolean updates(String method) {
    return method.contains("And") || !method.matches("(get|set|put|lazySet).*");
  }

  /** Returns the mode in which a method with this ordering uses its cell. */
  Mode modeOf(String method) {
    boolean writes = updates(method) || !method.startsWith("get");
    return switch (this) {
      case PLAIN -> writes ? Mode.WRITE : Mode.READ;
      case OPAQUE -> writes ? Mode.POKE : Mode.PEEK;
      case ACQUIRE -> writes ? Mode.CLAIM : Mode.ACQUIRE;
      case RELEASE -> Mode.RELEASE;
      case VOLATILE -> updates(method) ? Mode.UPDATE : writes ? Mode.RELEASE : Mode.ACQUIRE;
    };
  }

  /**
   * Names an atomic access that could overtake the thread's last one, which no schedule shows. A
   * plain access needs no such word, since it is checked for races.
   */
  void noteAccess(Execution run, ExploredThread thread, Site site, Cell cell, Mode mode) {
    if (this == PLAIN || run.isSolo) {
      return;
    }
    boolean releases = mode == Mode.RELEASE || mode == Mode.UPDATE;
    if (thread.overtakable != null && thread.overtakable != cell && !releases) {
      String what =
          run.code.isInLibrary(site)
              ? "an access in " + Site.simpleName(site.location.getClassName())
              : ObjectNames.operation(site) + " at " + site;
      run.code.noteGap(what + " may overtake the weaker one before it, which no schedule shows");
    }
    boolean isWeak = this == OPAQUE || (this != VOLATILE && mode.writes);
    thread.overtakable = isWeak ? cell : mode.writes ? null : thread.overtakable;
  }

  /** The fences of {@code VarHandle} and {@code Unsafe}. */
  static Object onFence(Call call) {
    String name = call.name();
    boolean isFull = name.startsWith("full");
    if (call.run.version() == 1) {
      call.run.memory.synchronize(
          call.thread, call.run.heap.cellFor(AccessOrder.class), Mode.UPDATE);
    }
    boolean acquires = name.startsWith("acquire") || name.startsWith("load");
    Detector.fence(call.thread, isFull || acquires, !acquires);
    call.thread.overtakable = null;
    return Probe.PROCEED;
  }

  /** Lets a weak compare-and-set fail without cause, and tells whether it does. */
  static boolean failsWeakly(Call call) {
    return call.run.scheduler.flukes(call.thread, call.site, "spurious failure");
  }
}
