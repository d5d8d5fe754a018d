package dev.rubato.internal.engine.sync;

import dev.rubato.error.DeadlockException;
import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.thread.Blocker;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.engine.thread.PendingWait;
import dev.rubato.internal.engine.thread.SchedulerGate;
import dev.rubato.internal.engine.thread.Track;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds waits that can never end. Only waits without a time limit take part. */
final class Deadlocks {
  /** One wait. A track that is seen twice in the same one has not moved in between. */
  static final class Wait extends PendingWait {
    final Track track;
    final Blocker blocker;
    final Patience patience;
    final @Nullable ClosedWorld world;
    final SchedulerGate.@Nullable Hold hold;

    private Wait(Track track, Blocker blocker, Patience patience) {
      this.track = track;
      this.blocker = blocker;
      this.patience = patience;
      world = ClosedWorld.of(track.home);
      hold = blocker instanceof SchedulerGate ? null : SchedulerGate.holdUpFor(track);
    }

    static @Nullable Wait of(Track track) {
      return (Wait) track.waiting;
    }

    /** Whether the wait is about to be broken off. */
    boolean isDisturbed() {
      return track.running().isDisturbed(patience);
    }

    @Override
    public String toString() {
      String who = track.gate() == null ? "  \"" : "  a fiber of \"";
      return who + track.home.name() + "\" waits for " + blocker.describe();
    }
  }

  private Deadlocks() {}

  /**
   * Publishes a wait and then looks for a cycle, so that the last thread to join one sees all of
   * it. Returns the wait, which the caller must {@link #end}, or null if it is of no interest.
   *
   * @throws DeadlockException if the wait would close a cycle
   */
  static @Nullable Wait begin(Track track, Blocker blocker, Patience patience) {
    LogicalThread home = track.home;
    boolean owned =
        blocker instanceof ExclusiveLock
            || (blocker instanceof Completion end && end.holder() != null);
    if (!(owned || ClosedWorld.of(home) != null)
        || track.hasTimeLimit()
        || home.simulation() != null) {
      return null;
    }
    Wait wait = null;
    try {
      wait = new Wait(track, blocker, patience);
      track.waiting = wait;
      if (owned && (mayBeAwaited(home) || wait.hold != null)) {
        List<Wait> cycle = cycleThrough(wait, false);
        cycle = cycle != null ? cycle : cycleThrough(wait, true);
        if (cycle != null) {
          breakCycle(cycle);
        }
      }
      return wait;
    } catch (OutOfMemoryError noRoom) {
      end(wait);
      return null; // The waiter may have been given an item by now, so the wait must not fail.
    }
  }

  /** A joiner lines up before it publishes its wait, so the last of a cycle passes this test. */
  private static boolean mayBeAwaited(LogicalThread home) {
    return !(home instanceof JoinableThread thread)
        || thread.lastHeld != null
        || thread.end().hasWatchers();
  }

  static void end(@Nullable Wait wait) {
    if (wait != null) {
      wait.track.waiting = null;
      SchedulerGate.release(wait.hold);
    }
  }

  /**
   * Returns the waits of a cycle that begins with this one, if there is one.
   *
   * @param heldUpFirst which way to go from a fiber that both waits and is held up by a wait
   */
  private static @Nullable List<Wait> cycleThrough(Wait first, boolean heldUpFirst) {
    List<Wait> chain = null;
    // Brent's method ends the walk if it runs into a cycle that the first wait is not part of.
    Wait landmark = first;
    for (Wait next = awaitedBy(first, heldUpFirst);
        next != null;
        next = awaitedBy(next, heldUpFirst)) {
      if (chain == null) {
        chain = new ArrayList<>(List.of(first));
      }
      if (next == first) {
        return stillHolds(chain) ? chain : null;
      }
      if (next == landmark) {
        break;
      }
      chain.add(next);
      landmark = Integer.bitCount(chain.size()) == 1 ? next : landmark;
    }
    return null;
  }

  private static @Nullable Wait awaitedBy(Wait wait, boolean heldUpFirst) {
    Track holder = wait.blocker.holder();
    if (holder == null) {
      return null;
    }
    Track hindrance = holder.heldUpBy();
    Wait own = Wait.of(holder);
    Wait other = hindrance == null ? null : Wait.of(hindrance);
    return other != null && (heldUpFirst || own == null) ? other : own;
  }

  /**
   * The walk saw each link at a different moment. Going backward proves them all at once: the first
   * track is the caller and cannot move, so whoever still waits for it cannot either, and so on.
   */
  private static boolean stillHolds(List<Wait> cycle) {
    Track stuck = cycle.getFirst().track;
    for (Wait wait : cycle.reversed()) {
      Track holder = wait.blocker.holder();
      boolean behindIt = holder == stuck || (holder != null && holder.heldUpBy() == stuck);
      if (!behindIt || wait.isDisturbed() || wait.track.waiting != wait) {
        return false;
      }
      stuck = wait.track;
    }
    return true;
  }

  private static void breakCycle(List<Wait> cycle) {
    DeadlockException deadlock =
        exception("these threads wait for each other", cycle, remedy(cycle));
    Wait own = cycle.getFirst();
    if (own.patience != Patience.ENDLESS) {
      end(own);
      throw deadlock;
    }
    // A thread that is taking its mutex back after a condition may not fail, so another has to.
    cycle.stream()
        .filter(wait -> wait.patience != Patience.ENDLESS)
        .findFirst()
        .ifPresent(wait -> wait.track.raise(deadlock));
  }

  private static String remedy(List<Wait> cycle) {
    for (Wait wait : cycle) {
      Track holder = wait.blocker.holder();
      if (holder != null && holder.heldUpBy() != null) {
        return "The wait of \""
            + holder.home.name()
            + "\" holds up its scheduled fibers, and one of them has the lock. "
            + SchedulerGate.REMEDY;
      }
    }
    return "Take locks in one order.";
  }

  static DeadlockException exception(String what, List<Wait> waits, String remedy) {
    return new DeadlockException(
        waits.stream()
            .map(Wait::toString)
            .distinct()
            .collect(Collectors.joining("\n", what + ":\n", "\n" + remedy)));
  }
}
