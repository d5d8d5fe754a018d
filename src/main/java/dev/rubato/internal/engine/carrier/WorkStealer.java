package dev.rubato.internal.engine.carrier;

import dev.rubato.internal.engine.support.Spinner;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** How a carrier that has run out of strands finds more: in the shared queue, or by stealing. */
final class WorkStealer implements BooleanSupplier {
  /** How long a waker has to block before an idle carrier takes the strand that it woke. */
  private static final long GRACE_NANOS = 2_000;

  /** Turns shorter than this are mostly the cost of moving a strand between cores. */
  private static final long SLIGHT_TURN_NANOS = 4_000;

  /** The longest wait for messages to gather, in slight turns. */
  private static final int GATHERING_TURNS = 16;

  private final Carrier thief;
  private final Spinner spinner = new Spinner();
  private @Nullable Ready found;

  // The last theft: in which turn of the victim's and of the thief's, and when.
  private int victimTurn;
  private int thiefTurn;
  private long stoleAt;

  WorkStealer(Carrier thief) {
    this.thief = thief;
  }

  /** Looks for a moment, for a carrier that counts as a searcher and then no longer does. */
  @Nullable Ready finish() {
    found = CarrierPool.SHARED.isEmpty() && Alarms.ringIfDue() ? thief.ready.poll() : null;
    if (found == null && !getAsBoolean()) {
      spinner.spinUntil(this);
    }
    Ready strand = found;
    found = null;
    CarrierPool.endSearch(strand != null);
    return strand;
  }

  /** Looks everywhere once. */
  @Override
  public boolean getAsBoolean() {
    Ready strand = CarrierPool.SHARED.poll();
    Carrier[] all = CarrierPool.carriers();
    for (int i = 0; strand == null && i < all.length; i++) {
      strand = all[i].hasReady() && !all[i].locality.isHosting() ? stealFrom(all[i]) : null;
    }
    found = strand;
    return strand != null;
  }

  /** Takes half of a crowd, or a single strand whose waker does not block. */
  private @Nullable Ready stealFrom(Carrier victim) {
    letMessagesGather(victim);
    int size = victim.ready.size();
    if (size <= 1) {
      int turn = victim.turns;
      Spinner.pause(GRACE_NANOS);
      return victim.stealIfStillIn(turn);
    }
    Ready first = victim.ready.steal();
    for (int left = size / 2 - 1; first != null && left > 0; left--) {
      Ready another = victim.ready.steal();
      if (another == null) {
        break;
      }
      thief.enqueue(another);
    }
    return first;
  }

  /**
   * Waits a moment if one strand keeps waking others that have next to nothing to do. Each wake-up
   * across cores costs that strand more than dozens of sends to a port whose reader is awake.
   */
  private void letMessagesGather(Carrier victim) {
    int turn = victim.turns;
    long slight = (thief.turns - thiefTurn) * SLIGHT_TURN_NANOS;
    if (turn == victimTurn && System.nanoTime() - stoleAt < slight) {
      for (int i = 0; i < GATHERING_TURNS && victim.turns == turn; i++) {
        if (!CarrierPool.SHARED.isEmpty()) {
          break;
        }
        Spinner.pause(SLIGHT_TURN_NANOS);
      }
    }
    victimTurn = turn;
    thiefTurn = thief.turns;
    stoleAt = System.nanoTime();
  }
}
