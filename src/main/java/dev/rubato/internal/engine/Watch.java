package dev.rubato.internal.engine;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The watchdog's record of one carrier. It reads the carrier's and the strand's fields without
 * ordering, so everything that it does must be harmless when done on stale evidence.
 */
final class Watch {
  /** The watchdog can be woken early, and two looks closer than this prove nothing. */
  private static final long SETTLED_NANOS = TimeUnit.MICROSECONDS.toNanos(100);

  private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** A carrier that takes this many turns in a tick empties its own queue soon enough. */
  private static final int BRISK_TURNS = 64;

  private final Carrier carrier;

  /** The carrier's turn, and when it was first seen. */
  private int turn;

  private long turnSince;
  private boolean blocked;
  private boolean brisk;
  private int received;

  /** When the carrier was last seen to be running or in nobody's way. */
  private long lastHealthy;

  private boolean stallReported;

  /** The lock that the mounted strand held, that lock's turn, and when it was first seen. */
  private @Nullable SerialQueue lock;

  private int lockTurn;
  private long lockSince;

  /** The mounted strand should pass at its next checkpoint. */
  private boolean overdue;

  Watch(Carrier carrier) {
    this.carrier = carrier;
  }

  /** Takes one look and acts on it. Returns whether the carrier has taken up another strand. */
  boolean observe(long now) {
    Strand strand = carrier.mounted;
    int seen = carrier.turns;
    boolean progressed = seen != turn;
    brisk = seen - turn > BRISK_TURNS;
    blocked = false;
    checkTimeslice(strand, now);
    Gate gate = strand == null ? null : strand.track.gate;
    if (strand != null && gate != null) {
      gate.watch.observe(strand, now);
    }
    if (progressed || strand == null) {
      turn = seen;
      turnSince = now;
      lastHealthy = now;
      stallReported = false;
    } else if (now - turnSince >= SETTLED_NANOS) {
      rescueReady();
      checkPinned(strand, now);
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

  boolean isBrisk() {
    return brisk;
  }

  /** Returns how many messages the carrier's strands have received since the last call. */
  int takeReceived() {
    int before = received;
    received = carrier.received;
    return received - before;
  }

  boolean isOverdue() {
    return overdue;
  }

  private void checkTimeslice(@Nullable Strand strand, long now) {
    SerialQueue held = strand != null && strand.holding ? strand.lock : null;
    overdue = false;
    if (strand == null || held == null || held != lock || held.turn != lockTurn) {
      lock = held;
      lockTurn = held == null ? 0 : held.turn;
      lockSince = System.nanoTime(); // Not now, which may be from before the turn began.
    } else if (now - lockSince
        >= Math.scalb((double) held.timesliceNanos, strand.home.priority())) {
      held.overdueTurn = lockTurn;
      overdue = held.isWanted();
    }
  }

  private void rescueReady() {
    for (Strand stranded; (stranded = carrier.stealIfStillIn(turn)) != null; ) {
      CarrierPool.share(stranded);
    }
  }

  private void checkPinned(Strand strand, long now) {
    boolean waiting = carrier.getState() != Thread.State.RUNNABLE;
    blocked = waiting || strand.outside;
    SerialQueue needed = strand.lock;
    if (waiting && strand.holding && !strand.pinned) {
      // Any other wait takes this as a spurious wake-up. One of ours lets go of the lock.
      strand.pinned = true;
      strand.wake();
    }
    if (!waiting || strand.outside || needed == null || needed.anyWaiter() == null) {
      lastHealthy = now;
    } else if (now - lastHealthy >= STALL_NANOS && !stallReported) {
      stallReported = true;
      Reports.stall(needed);
    }
  }
}
