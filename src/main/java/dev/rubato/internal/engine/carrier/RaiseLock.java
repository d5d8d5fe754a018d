package dev.rubato.internal.engine.carrier;

import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Handles;
import dev.rubato.internal.engine.support.Spinner;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Guards the {@code Interrupts} of a track. It is reentrant, and a holder may block for a moment.
 *
 * <p>A scheduled fiber keeps its turn from before it asks until it is done. With a monitor, one
 * that blocked would stop at its gate as the monitor's next owner, and the fiber that has to
 * dispatch it could block on the same monitor for good.
 */
public class RaiseLock {
  private static final VarHandle HOLDER =
      Handles.field(MethodHandles.lookup(), "holder", Thread.class);

  /** A holder that takes longer than this has probably stopped, and may need the caller's lock. */
  private static final long PATIENCE_NANOS = 2_000;

  static {
    RaiseLock spare = new RaiseLock();
    spare.lock(); // Links the call, which takes memory, before a thread needs it in order to end.
    spare.unlock();
  }

  private volatile @Nullable Thread holder;
  private int depth;

  public final void lock() {
    Thread caller = Thread.currentThread();
    if (holder != caller) {
      Mountable.keepTurn(1);
      while (!HOLDER.compareAndSet(this, (Thread) null, caller)) {
        Spinner.pause(PATIENCE_NANOS);
        Thread other = holder;
        if (other != null) {
          giveWay(other);
        }
      }
    }
    depth++;
  }

  public final void unlock() {
    if (--depth == 0) {
      holder = null;
      Mountable.keepTurn(-1);
    }
  }

  /** Waits until the holder of this moment, if there is one, has let go. */
  protected final void awaitHolder() {
    if (holder != null) {
      lock();
      unlock();
    }
  }

  /** A park would return at once, since a raise sets the interrupt flag. */
  private static void giveWay(Thread other) {
    Mountable caller = other.isVirtual() ? Mountable.current() : null;
    if (caller == null || caller.adrift || !caller.client.passLock()) {
      Failures.giveWay();
    }
  }
}
