package dev.rubato.internal.engine;

import dev.rubato.internal.engine.Context.Patience;
import dev.rubato.internal.engine.Deadlocks.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Ruby's "no live threads left", for a lock whose threads are woken only by each other.
 *
 * <p>If the holder is about to wait, all the others are waiting, and none of them has been woken,
 * then nobody is left to wake anybody.
 */
final class ClosedWorld {
  private final LockDomain domain;

  /**
   * Threads that someone outside waits for. Until there is one, the outsider may yet start the
   * thread that the others need, so nothing is reported.
   */
  final Roster<LogicalThread> awaited = new Roster<>();

  /** The number of threads that are parked without hope from outside. Guarded by the lock. */
  private int stuck;

  ClosedWorld(LockDomain domain) {
    this.domain = domain;
  }

  /** Parks the holder of the lock, unless that completes a deadlock that it must throw. */
  void park(Strand self, Wait wait) {
    if (!self.holding || !isHopeless(wait)) {
      self.park(wait.blocker, Context.FOREVER);
      return;
    }
    stuck++;
    try {
      check();
      if (!wait.woken) { // The check may have parked on an internal lock, and used up the permit.
        self.park(wait.blocker, Context.FOREVER);
      }
    } finally {
      stuck--;
    }
  }

  private boolean isHopeless(Wait wait) {
    Track holder = wait.blocker.holder();
    if (holder == null && wait.blocker instanceof ExclusiveLock) {
      return false; // It is free, and promised to a waiter that may be an outsider.
    }
    return wait.track.gate == null
        && !wait.blocker.crossesRactors()
        && (holder == null || holder.home.domain == domain);
  }

  /** Called by the holder when it is about to park, or has ended. */
  void check() {
    SerialQueue lock = Objects.requireNonNull(domain.queue);
    lock.settle();
    if (stuck == 0 || stuck != domain.threads.size() || lock.anyWaiter() != null) {
      return;
    }
    List<Wait> waits = new ArrayList<>();
    for (LogicalThread thread : domain.threads.members()) {
      Wait wait = thread.main.waiting;
      if (wait == null || wait.woken || wait.isDisturbed() || !isHopeless(wait)) {
        return;
      }
      waits.add(wait);
    }
    for (LogicalThread thread : awaited.members()) {
      Wait wait = thread.main.waiting;
      if (wait != null && wait.patience != Patience.ENDLESS) {
        thread.main.raise(
            Deadlocks.exception(
                "no live threads left",
                waits,
                "Close a queue when its other side ends, or give the wait a time limit."));
        return;
      }
    }
  }
}
