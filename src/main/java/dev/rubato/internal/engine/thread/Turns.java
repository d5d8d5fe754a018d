package dev.rubato.internal.engine.thread;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.carrier.Alarm;
import dev.rubato.internal.engine.carrier.Alarms;
import dev.rubato.internal.engine.carrier.Carrier;
import dev.rubato.internal.engine.carrier.CarrierPool;
import dev.rubato.internal.engine.carrier.Ready;
import dev.rubato.internal.engine.interrupt.BlockedOnMonitor;
import dev.rubato.internal.engine.interrupt.Delegation;
import dev.rubato.internal.engine.support.Reports;
import dev.rubato.internal.engine.thread.Tracer.Activity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A carrier's side of a {@link Strand}'s turn: mounting it, and settling who follows it. */
final class Turns {
  private Turns() {}

  /**
   * Loads what a carrier runs between turns. It still has the strand's lock then, and the class
   * loader's monitor may be promised to another strand that waits for that lock.
   */
  static void loadClasses() {
    var _ =
        List.of(
            Contention.class,
            BlockedOnMonitor.class,
            Delegation.class,
            Alarms.class,
            Alarm.class,
            SchedulerGate.class,
            Tracer.class,
            Activity.class,
            Reports.class);
  }

  /**
   * Runs a strand, and the fibers it switches to, on the calling platform thread.
   *
   * @param on the caller, or null in a simulation
   * @return a strand that became ready by this one's stopping, for the caller to run next
   */
  static @Nullable Ready run(Strand first, @Nullable Carrier on) {
    Strand strand = first;
    while (true) {
      mount(strand, on);
      Context target = strand.successor;
      if (target != null) {
        strand.successor = null;
        strand.mount.markQueued();
      } else if (strand.mount.standsBy) {
        strand.mount.standsBy = false;
        strand.mount.markQueued();
        requireNonNull(on).addSpare(strand.mount);
        return null;
      } else if (strand.mount.adrift) {
        if (!strand.mount.tryIdle()) {
          strand.submit();
        }
        return null;
      } else if (returnsToItsDriver(strand)) {
        target = SchedulerGate.takeDriver(strand.track);
        if (!strand.mount.tryIdle()) {
          strand.schedule();
        }
      } else {
        return end(strand);
      }
      if (target instanceof Strand fiber && !fiber.waitingInPlace && strand.bequeathsTo(fiber)) {
        strand = fiber;
      } else {
        strand.handOver(target);
        return null;
      }
    }
  }

  private static void mount(Strand strand, @Nullable Carrier on) {
    if (on != null) {
      on.show(strand.mount);
    }
    if (strand.pinned) {
      strand.pinned = false;
    }
    if (!strand.mount.adrift) {
      strand.takeTurn();
    }
    try {
      strand.mount.continueOn(on);
    } catch (OutOfMemoryError noTimer) {
      // It has unmounted, so its lock and this carrier can go on.
      if (strand.thread().isAlive()) {
        strand.home.lost = true;
        Reports.noteLoss(strand.name());
      }
    }
    strand.noteUnmount();
  }

  /** Whether the strand is a scheduled fiber that has blocked. */
  private static boolean returnsToItsDriver(Strand strand) {
    // A simulation preempts by yielding, and fibers do not preempt each other.
    return strand.track.yieldsWhenBlocked()
        && !strand.mount.yielding
        && (strand.simulation == null || strand.mount.hasBlocked());
  }

  /** Ends the turn of a strand that has unmounted, and releases its lock unless it is spent. */
  private static @Nullable Ready end(Strand strand) {
    if (strand.mount.spent) {
      strand.mount.markQueued();
      CarrierPool.share(strand.mount);
      return null;
    }
    // These come first: once the strand is IDLE, another carrier may mount it.
    GlobalLockQueue held = strand.heldLock();
    if (held != null) {

      held.settle(); // Before this strand lines up again, or it would pass to nobody.
    }
    Tracer.note(strand.home, strand.mount.hasBlocked() ? Activity.BLOCKED : Activity.WAITING);
    if (!strand.mount.tryIdle()) {
      if (strand.simulation == null && (strand.lock == null || strand.outside)) {
        Tracer.note(strand.home, Activity.WAITING);
        return CarrierPool.takeTurns(strand.mount);
      }
      if (held == null || strand.track.gate != null) {
        strand.schedule();
      } else {
        Tracer.note(strand.home, Activity.WAITING);
        held.enqueueForHolder(strand);
      }
    }
    Strand heir = held == null ? null : held.release();
    if (heir != null && heir.waitingInPlace) {
      heir.launch();
      return null;
    }
    return heir == null ? null : heir.mount;
  }
}
