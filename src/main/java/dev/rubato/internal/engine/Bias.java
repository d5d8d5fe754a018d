package dev.rubato.internal.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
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
   * After the first stop, a holder either is seen inside or will see `revoked`. The second stop
   * publishes what it wrote before it left, which the processor may show later than its leaving.
   */
  private static final VarHandle INSIDE =
      Handles.field(MethodHandles.lookup(), "inside", boolean.class);

  /** A holder that is still inside after a stop has probably lost its processor. */
  private static final long PAUSE_NANOS = 25_000;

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
    stopEachCarrier();
    while (inside) {
      LockSupport.parkNanos(this, PAUSE_NANOS);
    }
    stopEachCarrier();
  }

  /** Holders run only on carriers. One that rests or is new has a fence of its own in between. */
  @SuppressWarnings("ReturnValueIgnored") // The stop is the point.
  private static void stopEachCarrier() {
    for (Carrier carrier : CarrierPool.carriers()) {
      if (!carrier.isResting()) {
        carrier.getStackTrace();
      }
    }
  }
}
