package dev.rubato.internal.engine.sync;

import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Deadlocks.Wait;
import dev.rubato.internal.engine.thread.Blocker;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.GlobalLockQueue;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.engine.thread.Strand;
import dev.rubato.internal.engine.thread.Track;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Ruby's "no live threads left", for a lock whose threads are woken only by each other.
 *
 * <p>If the holder is about to wait, all the others are waiting, and none of them has been woken,
 * then nobody is left to wake anybody.
 */
public final class ClosedWorld {
  private final GlobalLockQueue lock;
  private final Roster<? extends JoinableThread> threads;

  /**
   * Threads that someone outside waits for. Until there is one, the outsider may yet start the
   * thread that the others need, so nothing is reported.
   */
  final Roster<JoinableThread> awaited = new Roster<>();

  /** The number of threads that are parked without hope from outside. Guarded by the lock. */
  private int stuck;

  public ClosedWorld(GlobalLockQueue lock, Roster<? extends JoinableThread> threads) {
    this.lock = lock;
    this.threads = threads;
  }

  static @Nullable ClosedWorld of(LogicalThread thread) {
    return thread instanceof JoinableThread joinable ? joinable.world : null;
  }

  /** Parks the holder of the lock, unless that completes a deadlock that it must throw. */
  void park(Strand self, Wait wait) {
    if (self.heldLock() == null || !holdsUpTheThread(wait) || !isHopeless(wait)) {
      self.park(wait.blocker, Times.FOREVER);
      return;
    }
    stuck++;
    JoinableThread thread = (JoinableThread) self.home();
    thread.stuckIn = wait;
    try {
      check();
      if (!wait.woken) { // The check may have parked on an internal lock, and used up the permit.
        self.park(wait.blocker, Times.FOREVER);
      }
    } finally {
      thread.stuckIn = null;
      stuck--;
    }
  }

  /** A time limit of a track that waits for this one to give up its turn would end the wait. */
  private static boolean holdsUpTheThread(Wait wait) {
    for (Context driver = wait.track.driver; driver != null; driver = driver.track().driver) {
      if (driver.track().hasTimeLimit()) {
        return false;
      }
    }
    return !wait.track.yieldsWhenBlocked();
  }

  /** Whether only a thread of this world could end a wait. */
  boolean isHopeless(@Nullable Wait wait) {
    if (wait == null) {
      return false;
    }
    Blocker blocker = wait.blocker;
    if (blocker instanceof LoopGate gate) {
      return gate.isHopeless();
    }
    if (blocker instanceof Completion event && event.maker != null) {
      return of(event.maker.home) == this;
    }
    Track holder = blocker.holder();
    if (holder == null && blocker instanceof ExclusiveLock) {
      return false; // It is free, and promised to a waiter that may be an outsider.
    }
    return !blocker.crossesRactors() && (holder == null || of(holder.home) == this);
  }

  /** Called by the holder when it is about to park, or has ended. */
  public void check() {

    lock.settle();
    if (stuck == 0 || stuck != threads.size() || lock.anyWaiter() != null) {
      return;
    }
    List<Wait> waits = new ArrayList<>();
    for (JoinableThread thread : threads.members()) {
      if (!collect(thread.stuckIn, waits)) {
        return;
      }
    }
    for (JoinableThread thread : awaited.members()) {
      for (Wait wait : waits) {
        if (wait.track.home == thread && wait.patience != Patience.ENDLESS) {
          wait.track.raise(
              Deadlocks.exception(
                  "no live threads left",
                  waits,
                  "Close a queue when its other side ends, or give the wait a time limit."));
          return;
        }
      }
    }
  }

  /** Adds a wait, and those of the fibers that it is for. Returns false if one of them may end. */
  private boolean collect(@Nullable Wait wait, List<Wait> waits) {
    if (wait == null || wait.woken || wait.isDisturbed() || !isHopeless(wait)) {
      return false;
    }
    waits.add(wait);
    return !(wait.blocker instanceof LoopGate gate)
        || gate.tracks().stream().allMatch(track -> collect(Wait.of(track), waits));
  }
}
