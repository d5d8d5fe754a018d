package dev.rubato.internal.engine.thread;

import dev.rubato.internal.engine.carrier.CarrierPool;
import dev.rubato.internal.engine.support.Headroom;
import dev.rubato.internal.engine.support.Mask.Timing;
import org.jspecify.annotations.Nullable;

/**
 * What the agent asks of the engine. Woven code runs on every thread of the JVM, so nothing here
 * adopts a plain thread, starts the engine or disturbs a simulation.
 */
public final class Preemption {
  private Preemption() {}

  /** Initialises what these methods use, so that they can be called while a class is loading. */
  public static void prepare() {
    CarrierPool.carriers();
    Headroom.ensureToFinish();
    callerIfDue();
  }

  /** Returns the caller's context if a checkpoint would throw or pass, and otherwise null. */
  public static @Nullable Context callerIfDue() {
    Strand current = Strand.current();
    Context self = current != null ? current : Guest.known();
    if (self == null || self.home.simulation != null) {
      return null;
    }
    boolean due =
        isRaiseDue(self)
            || (current != null && (isOverdue(current) || current.mount.isCarrierOverdue()))
            || (self.track.yieldsWhenBlocked() && self.track.holdsUpARaise());
    if (!due) {
      return null;
    }
    Headroom.ensureToFinish();
    return self;
  }

  /** Whether an exception has been raised that no mask holds back. */
  public static boolean isRaiseDue(Context self) {
    return self.track.interrupts.isDue(Timing.IMMEDIATE);
  }

  /** Returns the caller's strand if it holds a lock, and otherwise null. */
  public static @Nullable Strand holder() {
    Strand strand = Strand.current();
    return strand != null && strand.holding ? strand : null;
  }

  /** Whether the strand has used up its timeslice while another waits. A guess for others. */
  public static boolean isOverdue(Strand strand) {
    return strand.holding && strand.lock != null && strand.lock.isOverdue();
  }

  /** Whether another strand waits for the holder's lock. */
  public static boolean isAwaited(Strand holder) {
    return holder.lock != null && holder.lock.isWanted();
  }
}
