package dev.rubato.internal.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The right of one global lock's holders to enter a {@link Source} without locking it. They exclude
 * each other already, and an atomic instruction would be most of the cost of a push or a pop.
 */
final class Bias {
  /*
   * A holder writes `inside` and then reads `revoked`; an outsider does the reverse. That needs a
   * fence on both sides, and the outsider supplies both. To take a running thread's stack trace, a
   * JVM must stop that thread between two bytecodes, with all that came before them visible. This
   * is how HotSpot's own biased locks were revoked.
   *
   * After a stop, a holder either is seen inside or will see `revoked`. The last stop
   * publishes what it wrote before it left, which the processor may show later than its leaving.
   */
  private static final VarHandle INSIDE =
      Handles.field(MethodHandles.lookup(), "inside", boolean.class);

  private final SerialQueue lock;
  private volatile boolean inside = true;
  private volatile boolean revoked;

  /** Creates a bias toward the lock that the caller holds, with the caller inside. */
  Bias(SerialQueue lock) {
    this.lock = lock;
  }

  /** Enters, if the caller holds that lock and the bias stands. */
  boolean tryEnter(@Nullable SerialQueue held) {
    if (held != lock) {
      return false;
    }
    INSIDE.setOpaque(this, true);
    if (revoked) {
      leave();
      return false;
    }
    return true;
  }

  void leave() {
    INSIDE.setOpaque(this, false);
  }

  /** Returns once no holder is inside or can enter, and all that they did there is visible. */
  void revoke() {
    revoked = true;
    do {
      stopEachCarrier(); // Never a park: the caller has the spin lock, and must stay mounted.
    } while (inside);
    stopEachCarrier();
  }

  /** Holders run only on carriers. One that rests or is new has a fence of its own in between. */
  @SuppressWarnings("ReturnValueIgnored") // The stop is the point.
  private static void stopEachCarrier() {
    for (Carrier carrier : CarrierPool.carriers()) {
      try {
        if (!carrier.isResting()) {
          carrier.getStackTrace();
        }
      } catch (OutOfMemoryError noRoomForTheTrace) {
        // The collection that found no room has stopped every thread.
      }
    }
  }
}
