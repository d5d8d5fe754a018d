package dev.rubato.internal.engine.carrier;

import java.util.concurrent.TimeUnit;

/**
 * The watchdog's record of one carrier. It reads the carrier's and the strand's fields without
 * ordering, so everything that it does must be harmless when done on stale evidence.
 */
final class CarrierWatch {
  /** The watchdog can be woken early, and two looks closer than this prove nothing. */
  private static final long SETTLED_NANOS = TimeUnit.MICROSECONDS.toNanos(100);

  private static final long LONG_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /** A carrier that takes this many turns in a tick empties its own queue soon enough. */
  private static final int BRISK_TURNS = 64;

  private final Carrier carrier;

  /** The carrier's turn, and when it was first seen. */
  private int turn;

  private long turnSince;
  private boolean blocked;
  private boolean brisk;

  /** The turn is long, and the client has been told. */
  private boolean suspected;

  /** The mounted strand should pass at its next checkpoint. */
  private boolean overdue;

  CarrierWatch(Carrier carrier) {
    this.carrier = carrier;
  }

  /**
   * Takes one look and acts on it. Returns whether the carrier has taken up another strand.
   *
   * @param sliceNanos how long a strand may keep its carrier
   */
  boolean observe(long now, long sliceNanos) {
    Mountable strand = carrier.mounted;
    int seen = carrier.turns;
    boolean progressed = seen != turn;
    brisk = seen - turn > BRISK_TURNS;
    carrier.locality.review(now, brisk);
    blocked = false;
    overdue = strand != null && strand.client.watch(now);
    if (progressed || strand == null) {
      turn = seen;
      turnSince = now;
      suspected = false;
    } else if (now - turnSince >= SETTLED_NANOS) {
      rescueReady();
      blocked = strand.client.watchStandstill(carrier.getState() != Thread.State.RUNNABLE);
      if (now - turnSince >= sliceNanos) {
        carrier.overdueTurn = turn;
        overdue = true;
      }
      if (now - turnSince >= LONG_NANOS && !suspected) {
        strand.client.watchLongTurn(carrier, seen);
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
    for (Ready stranded; (stranded = carrier.stealIfStillIn(turn)) != null; ) {
      CarrierPool.share(stranded);
    }
  }
}
