package dev.rubato.internal.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * Guards a few field updates. A holder runs no user code, wakes nobody and never blocks.
 *
 * <p>A monitor would do, but a strand that met it taken would unmount and lose its place in the
 * global lock. Here that happens only when the holder has lost its processor.
 */
class SpinLock {
  private static final VarHandle TAKEN = Handles.field(MethodHandles.lookup(), "taken", int.class);

  /** Backing off lets the holder do several operations while it has the cache line. */
  private static final long BACKOFF_NANOS = 1_000;

  /** A holder that takes longer than this has lost its processor. */
  private static final long PATIENCE_NANOS = 25_000;

  private volatile int taken;

  void lock() {
    if (!TAKEN.compareAndSet(this, 0, 1)) {
      lockContended();
    }
  }

  private void lockContended() {
    do {
      Spinner.pause(BACKOFF_NANOS);
      while (!Spinner.spin(() -> taken == 0, PATIENCE_NANOS)) {
        LockSupport.parkNanos(this, PATIENCE_NANOS);
      }
    } while (!TAKEN.compareAndSet(this, 0, 1));
  }

  void unlock() {
    TAKEN.setRelease(this, 0);
  }
}
