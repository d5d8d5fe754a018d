package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.load.JvmInternals;
import dev.rubato.internal.explore.load.JvmInternals.Locks;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.explore.run.VirtualClock;
import dev.rubato.internal.weave.ClassEvidence;
import dev.rubato.internal.weave.Packages;
import dev.rubato.internal.weave.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * The callbacks of a call that takes real locks, such as an appender under a logger or a function
 * under {@code ConcurrentHashMap.compute}. They take steps as any woven code does. Each monitor
 * that the JVM says is held around one is held in the model too, where it orders the callbacks and
 * excludes the program's own {@code synchronized} blocks.
 */
final class Callbacks {
  private final Call call;

  /** The call takes one monitor at most, and keeps it for all its callbacks from then on. */
  private final boolean locksOnce;

  private final List<ModelledLock> held = new ArrayList<>(0);

  private Callbacks(Call call, boolean locksOnce) {
    this.call = call;
    this.locksOnce = locksOnce;
  }

  /** Lets the call's callbacks switch, or else runs them within its step. */
  static void follow(Call call, boolean locksOnce) {
    if (call.run.version() == 1 || !JvmInternals.ARE_OPEN) {
      call.runAtomically(true);
      return;
    }
    Callbacks callbacks = new Callbacks(call, locksOnce);
    call.callbacks = callbacks;
    call.locking = call;
    call.afterwards(() -> callbacks.releaseIf(_ -> true));
  }

  /** Comes before each step that woven code may take. */
  static void arrive(ExploredThread thread, Site site) {
    if (thread.call != null
        && thread.call.locking instanceof Call call
        && call.callbacks != null
        && thread.atomicDepth == 0
        && !call.run.isSolo
        && !call.run.isOver) {
      call.callbacks.catchUp(site);
    }
  }

  private void catchUp(Site site) {
    if (locksOnce && !held.isEmpty()) {
      return;
    }
    Locks locks = JvmInternals.locksOf(Thread.currentThread());
    releaseIf(lock -> !locks.holds(lock.subject));
    locks.held().forEach(monitor -> take(monitor, site));
    ClassEvidence evidence = call.run.code.weaver.evidence;
    for (StackTraceElement frame : locksOnce ? List.<StackTraceElement>of() : locks.frames()) {
      String name = frame.getClassName();
      if ((Packages.isTool(name) || name.startsWith("java.util.logging."))
          && evidence.unlocks(name, frame.getMethodName())) {
        // Nothing tells which lock that is, or when it is held, so one stands for the class's all.
        take(name.intern(), site);
        call.runAtomically(false);
        call.gap("calls back under a lock of " + Site.simpleName(name) + ", without a switch");
      }
    }
  }

  private void take(Object monitor, Site site) {
    ExploredThread thread = call.thread;
    ModelledLock lock = ModelledLock.of(call.run, monitor);
    if (lock.owner == thread) {
      return;
    }
    if (!call.hasStepped) {
      call.gap("calls back under a lock, and threads do not switch just before it");
    }
    call.show();
    call.use(OutputModel.cellOf(call.run), locksOnce ? Mode.PEEK : Mode.POKE);
    // The real monitor was taken in this step, so there is no switch unless the thread must wait.
    thread.atomically(() -> lock.lock(thread, site, VirtualClock.NEVER, false));
    held.add(lock);
  }

  private void releaseIf(Predicate<ModelledLock> isFree) {
    for (int i = held.size() - 1; i >= 0; i--) {
      if (isFree.test(held.get(i))) {
        held.remove(i).unlock(call.thread);
        call.use(OutputModel.cellOf(call.run), locksOnce ? Mode.PEEK : Mode.POKE);
      }
    }
  }
}
