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
  private static final long FIRST_BACKOFF_NANOS = 200;

  private static final long LAST_BACKOFF_NANOS = 25_000;

  private volatile int taken;

  final void lock() {
    if (!TAKEN.compareAndSet(this, 0, 1)) {
      lockContended();
    }
  }

  private void lockContended() {
    long backoff = FIRST_BACKOFF_NANOS;
    do {
      if (backoff < LAST_BACKOFF_NANOS) {
        Spinner.spin(() -> false, backoff);
        backoff *= 2;
      } else {
        LockSupport.parkNanos(this, backoff);
      }
    } while (taken != 0 || !TAKEN.compareAndSet(this, 0, 1));
  }

  final void unlock() {
    taken = 0;
  }
}
