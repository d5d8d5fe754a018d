package dev.rubato.internal.explore;

import dev.rubato.internal.weave.Site;
import java.util.ArrayList;
import java.util.List;

/**
 * A reentrant lock with conditions, which stands in for an object's monitor or an unfair {@code
 * ReentrantLock}. The real ones wake threads in an order that cannot be chosen or replayed.
 */
final class Monitor extends LockState {

  /** Those in {@link Object#wait}. */
  final Condition waitSet = new Condition();

  private final Execution run;
  int holds;

  Monitor(Execution run, Object subject) {
    super(subject);
    this.run = run;
  }

  /** Returns the stand-in for an object's monitor. */
  static Monitor of(Execution run, Object object) {
    Heap.Shadow shadow = run.heap.of(object);
    if (shadow.monitor == null) {
      shadow.monitor = new Monitor(run, object);
    }
    return (Monitor) shadow.monitor;
  }

  /** Takes the lock, unless the deadline or an interrupt comes first. */
  Wait.End lock(Actor actor, Site site, long deadline, boolean interruptible) {

    if (owner == actor) {
      holds++;
      actor.spin.locked();
      return Wait.End.MET;
    }
    Wait wait = new Wait("waits for", subject, () -> owner == null);
    wait.lock = this;
    Wait.End end =
        run.scheduler.await(actor, site, cell, wait.until(deadline).interruptible(interruptible));
    if (end == Wait.End.MET) {
      take(actor, site, !run.clock.isDue(deadline) && !(interruptible && actor.isInterrupted()));
    }
    return end;
  }

  boolean tryLock(Actor actor, Site site) {
    run.scheduler.step(actor, site, cell);
    if (owner == actor) {
      holds++;
      actor.spin.locked();
    } else if (owner == null) {
      take(actor, site, false);
      actor.spin.hadEffect();
    } else {
      run.memory.use(actor, cell, Mode.PEEK);
    }
    return owner == actor;
  }

  /** Gives up one hold, which the actor must have, as part of its present step. */
  void unlock(Actor actor) {
    if (--holds == 0) {
      owner = null;
      run.memory.unlocked(actor, cell);
    } else {
      actor.spin.unlocked();
    }
  }

  void checkHeld(Actor actor) {
    if (owner != actor) {
      throw new IllegalMonitorStateException("current thread is not owner");
    }
  }

  private void take(Actor actor, Site site, boolean waited) {
    owner = actor;
    lockedAt = site;
    holds = 1;
    run.memory.locked(actor, cell, waited);
  }

  /** Threads that have let go of the lock until they are signalled. Nobody wakes without cause. */
  final class Condition {
    final List<Actor> waiters = new ArrayList<>(0);

    /** Returns with the lock held again, and with the interrupt flag as it is. */
    Wait.End await(Call call, long deadline, boolean interruptible) {
      Actor actor = call.actor;
      checkHeld(actor);
      call.step(cell);
      if (interruptible && actor.isInterrupted()) {
        return Wait.End.INTERRUPTED;
      }
      int held = holds;
      holds = 1;
      unlock(actor);
      actor.spin.hadEffect();
      waiters.add(actor);
      Wait wait =
          new Wait(
              "waits for a signal on", subject, () -> owner == null && !waiters.contains(actor));
      Wait.End end = call.await(cell, wait.until(deadline).interruptible(interruptible));
      if (end == Wait.End.MET) {
        take(actor, call.site, true);
      } else {
        end = waiters.remove(actor) ? end : Wait.End.MET;
        lock(actor, call.site, VirtualClock.NEVER, false);
      }
      holds = held;
      return end;
    }

    /** Wakes the longest waiter, or all of them, or else the one that the strategy picks. */
    void signal(Call call, boolean all, boolean inOrder) {
      checkHeld(call.actor);
      call.step(cell);
      call.actor.spin.hadEffect();
      run.memory.use(call.actor, cell, Mode.PEEK);
      while (!waiters.isEmpty()) {
        Actor woken = all || inOrder ? waiters.getFirst() : run.scheduler.pick(waiters);
        waiters.remove(woken);
        run.listener.enabled(woken);
        Wait wait = woken.waiting;
        if (wait != null) {
          wait.until(VirtualClock.NEVER).interruptible(false).lock = Monitor.this;
        }
        if (!all) {
          return;
        }
      }
    }
  }
}
