package dev.rubato.internal.engine;

import java.util.concurrent.TimeUnit;

/**
 * The watchdog's record of one carrier. It reads the carrier's and the strand's fields without
 * ordering, so everything that it does must be harmless when done on stale evidence.
 */
final class Watch {
  /** The watchdog can be woken early, and two looks closer than this prove nothing. */
  private static final long SETTLED_NANOS = TimeUnit.MICROSECONDS.toNanos(100);

  /** A carrier that takes this many turns in a tick empties its own queue soon enough. */
  private static final int BRISK_TURNS = 64;

  private final Carrier carrier;

  /** The carrier's turn, and when it was first seen. */
  private int turn;

  private long turnSince;
  private boolean blocked;
  private boolean brisk;

  /** A {@link Stall} is looking at this turn. */
  private boolean suspected;

  /** The mounted strand should pass at its next checkpoint. */
  private boolean overdue;

  Watch(Carrier carrier) {
    this.carrier = carrier;
  }

  /**
   * Takes one look and acts on it. Returns whether the carrier has taken up another strand.
   *
   * @param sliceNanos how long a strand may keep its carrier
   */
  boolean observe(long now, long sliceNanos) {
    Strand strand = carrier.mounted;
    int seen = carrier.turns;
    boolean progressed = seen != turn;
    brisk = seen - turn > BRISK_TURNS;
    blocked = false;
    SerialQueue held = strand == null ? null : strand.heldLock();
    overdue = strand != null && held != null && held.watchTimeslice(strand.home.priority(), now);
    Gate gate = strand == null ? null : strand.track.gate;
    if (strand != null && gate != null) {
      gate.watch.observe(strand, now);
    }
    if (progressed || strand == null) {
      turn = seen;
      turnSince = now;
      suspected = false;
    } else if (now - turnSince >= SETTLED_NANOS) {
      rescueReady();
      checkPinned(strand);
      if (now - turnSince >= sliceNanos) {
        carrier.overdueTurn = turn;
        overdue = true;
      }
      if (now - turnSince >= Stall.PAUSE_NANOS && !suspected) {
        Stall.watch(() -> carrier.turns == seen ? carrier.mounted : null);
        suspected = true;
      }
    }
    return progressed;
  }

  /** Whether the carrier was last seen inside {@code without}, or waiting while pinned. */
  boolean isBlocked() {
    return blocked;
  }

  /** Whether a strand in the carrier's queue may be in for a long wait. */
  boolean mayNeedRescue() {
    return !brisk && carrier.hasReady();
  }

  boolean isOverdue() {
    return overdue;
  }

  private void rescueReady() {
    for (Strand stranded; (stranded = carrier.stealIfStillIn(turn)) != null; ) {
      CarrierPool.share(stranded);
    }
  }

  private void checkPinned(Strand strand) {
    boolean waiting = carrier.getState() != Thread.State.RUNNABLE;
    blocked = waiting || strand.outside;

    if (waiting && strand.holding && !strand.pinned) {
      // Any other wait takes this as a spurious wake-up. One of ours lets go of the lock.
      strand.pinned = true;
      strand.wake();
    }
  }
}
