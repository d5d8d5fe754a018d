package dev.rubato.internal.engine.thread;

import dev.rubato.internal.engine.carrier.Carrier;
import dev.rubato.internal.engine.carrier.Mountable;

/**
 * What the watchdog does about a mounted strand. It reads the strand's fields without ordering, so
 * all of it must be harmless when done on stale evidence.
 */
final class StrandWatch {
  private StrandWatch() {}

  /** Returns whether the strand should pass its lock on at its next checkpoint. */
  static boolean observe(Strand strand, long now) {
    SchedulerGate gate = strand.track.gate;
    if (gate != null) {
      gate.watch.observe(strand, gate.dispatches, gate.backlog.get() > 0, now);
    }
    GlobalLockQueue held = strand.heldLock();
    return held != null && held.watchTimeslice(strand.home.priority(), now);
  }

  /** Returns whether the strand is inside {@code without}, or waits while pinned. */
  static boolean observeStandstill(Strand strand, boolean carrierWaits) {
    if (carrierWaits && strand.holding && !strand.pinned) {
      // Any other wait takes this as a spurious wake-up. One of ours lets go of the lock.
      strand.pinned = true;
      strand.wake();
    }
    return carrierWaits || strand.outside;
  }

  static void observeLongTurn(Carrier carrier, int turn) {
    Stall.watch(
        () -> {
          Mountable mounted = carrier.mounted;
          return carrier.turns == turn && mounted != null ? (Strand) mounted.client : null;
        });
  }
}
