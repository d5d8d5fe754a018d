package dev.rubato.internal.engine.carrier;

import dev.rubato.internal.engine.support.Handles;
import dev.rubato.internal.engine.support.Spinner;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Guards a few field updates. A holder runs no user code, wakes nobody and never blocks.
 *
 * <p>A monitor would do, but a strand that met it taken would unmount and lose its place in the
 * global lock. Here that happens only when the holder has lost its processor.
 *
 * <p>A scheduled fiber keeps its turn even then. Otherwise the other fibers of its thread would run
 * in a call that does not block, and could hold it up while it still owes someone a wake-up.
 */
public class SpinLock {
  private static final VarHandle TAKEN = Handles.field(MethodHandles.lookup(), "taken", int.class);

  /** Backing off lets the holder do several operations while it has the cache line. */
  public static final long BACKOFF_NANOS = 1_000;

  /** A holder that outlasts so many backoffs has lost its processor. */
  private static final int PATIENCE = 25;

  private volatile int taken;

  public final void lock() {
    if (!TAKEN.compareAndSet(this, 0, 1)) {
      lockContended();
    }
  }

  private void lockContended() {
    int tries = 0;
    do {
      if (++tries % PATIENCE == 0) {
        awaitHolder();
      } else {
        Spinner.pause(BACKOFF_NANOS);
      }
    } while (taken != 0 || !TAKEN.compareAndSet(this, 0, 1));
  }

  private void awaitHolder() {
    Mountable.keepTurn(1);
    try {
      Parking.park(this, PATIENCE * BACKOFF_NANOS);
    } finally {
      Mountable.keepTurn(-1);
    }
  }

  public final void unlock() {
    TAKEN.setRelease(this, 0);
  }
}
