package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Heap;
import dev.rubato.internal.explore.run.LockState;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.explore.run.VirtualClock;
import dev.rubato.internal.explore.run.Wait;
import dev.rubato.internal.weave.Site;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A reentrant lock with conditions, which stands in for an object's monitor or an unfair {@code
 * ReentrantLock}. The real ones wake threads in an order that cannot be chosen or replayed.
 */
final class ModelledLock extends LockState {

  /** Those in {@link Object#wait}. */
  final WaitSet waitSet = new WaitSet();

  private final Execution run;
  int holds;

  /** The thread whose monitor this is, if it had not ended when the lock was last taken. */
  private @Nullable Thread living;

  ModelledLock(Execution run, Object subject) {
    super(subject);
    this.run = run;
  }

  /** Returns the stand-in for an object's monitor. */
  static ModelledLock of(Execution run, Object object) {
    Heap.Shadow shadow = run.heap.of(object);
    if (shadow.monitor == null) {
      shadow.monitor = new ModelledLock(run, object);
    }
    return (ModelledLock) shadow.monitor;
  }

  void lock(ExploredThread thread, Site site) {
    lock(thread, site, VirtualClock.NEVER, false);
  }

  /** Takes the lock, unless the deadline or an interrupt comes first. */
  Wait.End lock(ExploredThread thread, Site site, long deadline, boolean interruptible) {
    if (thread.initializerDepth > 0) {
      run.initializers.locks(thread, this);
    }
    if (owner == thread) {
      holds++;
      thread.spin.locked();
      return Wait.End.MET;
    }
    Wait wait = new Wait("waits for", subject, () -> owner == null);
    wait.lock = this;
    Wait.End end =
        run.scheduler.await(thread, site, cell, wait.until(deadline).interruptible(interruptible));
    if (end == Wait.End.MET) {
      take(thread, site, !run.clock.isDue(deadline) && !(interruptible && thread.isInterrupted()));
    }
    return end;
  }

  boolean tryLock(ExploredThread thread, Site site) {
    run.scheduler.step(thread, site, cell);
    if (owner == thread) {
      holds++;
      thread.spin.locked();
    } else if (owner == null) {
      take(thread, site, false);
      thread.spin.hadEffect();
    } else {
      run.memory.use(thread, cell, Mode.PEEK);
    }
    return owner == thread;
  }

  /** Gives up one hold, which the thread must have, as part of its present step. */
  void unlock(ExploredThread thread) {
    if (--holds == 0) {
      owner = null;
      run.memory.unlocked(thread, cell);
    } else {
      thread.spin.unlocked();
    }
  }

  void checkHeld(ExploredThread thread) {
    if (owner != thread) {
      throw new IllegalMonitorStateException("current thread is not owner");
    }
  }

  private void take(ExploredThread thread, Site site, boolean waited) {
    owner = thread;
    lockedAt = site;
    holds = 1;
    run.memory.locked(thread, cell, waited);
    if (subject instanceof Thread face && !face.isVirtual() && run.version() > 1) {
      ExploredThread started = run.heap.threadFor(face);
      run.memory.use(thread, run.heap.cellFor(face), Mode.PEEK);
      if (started != null) {
        run.memory.use(thread, started.life, Mode.PEEK);
      }
      living = hasEnded(face) ? null : face;
    }
  }

  private boolean hasEnded(@Nullable Thread face) {
    ExploredThread thread = face == null ? null : run.heap.threadFor(face);
    return thread != null && thread.hasEnded;
  }

  /** Threads that have let go of the lock until they are signalled. */
  final class WaitSet {
    final List<ExploredThread> waiters = new ArrayList<>(0);

    /** Returns with the lock held again, and with the interrupt flag as it is. */
    Wait.End await(Call call, long deadline, boolean interruptible) {
      ExploredThread thread = call.thread;
      checkHeld(thread);
      call.step(cell);
      if (interruptible && thread.isInterrupted()) {
        return Wait.End.INTERRUPTED;
      }
      int held = holds;
      holds = 1;
      unlock(thread);
      thread.spin.hadEffect();
      if (deadline > run.clock.now() && run.scheduler.flukes(thread, call.site, Wait.SPURIOUS)) {
        lock(thread, call.site);
        holds = held;
        return Wait.End.MET;
      }
      waiters.add(thread);
      Thread ending = living; // A thread that ends notifies its own monitor.
      Wait wait =
          new Wait(
              "waits for a signal on",
              subject,
              () -> owner == null && (!waiters.contains(thread) || hasEnded(ending)));
      Wait.End end = call.await(cell, wait.until(deadline).interruptible(interruptible));
      if (end == Wait.End.MET) {
        waiters.remove(thread);
        take(thread, call.site, true);
      } else {
        end = waiters.remove(thread) ? end : Wait.End.MET;
        lock(thread, call.site);
      }
      holds = held;
      return end;
    }

    /** Wakes the longest waiter, or all of them, or else the one that the strategy picks. */
    void signal(Call call, boolean all, boolean inOrder) {
      checkHeld(call.thread);
      call.step(cell);
      call.thread.spin.hadEffect();
      run.memory.use(call.thread, cell, Mode.PEEK);
      while (!waiters.isEmpty()) {
        ExploredThread woken = all || inOrder ? waiters.getFirst() : run.scheduler.pick(waiters);
        waiters.remove(woken);
        run.listener.enabled(woken);
        Wait wait = woken.waiting;
        if (wait != null) {
          wait.until(VirtualClock.NEVER).interruptible(false).lock = ModelledLock.this;
        }
        if (!all) {
          return;
        }
      }
    }
  }
}
