package dev.rubato.internal.engine.carrier;

import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Phase;
import dev.rubato.internal.engine.support.Times;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Parking that never throws, since a waiter may already have been given a lock or an item.
 *
 * <p>The JDK's can throw on a virtual thread however much stack is left. It saves interpreted
 * frames by a recursion of its own, so a stack that is half full may be too deep to unmount.
 */
public final class Parking {
  private static final Object NAPPING = new Object();

  private Parking() {}

  /**
   * As {@link LockSupport#parkNanos}.
   *
   * @param nanos the longest wait, or {@link Times#FOREVER}
   * @return false if the caller could not park, and has only waited for a moment
   */
  public static boolean park(Object blocker, long nanos) {
    try {
      if (nanos == Times.FOREVER) {
        LockSupport.park(blocker);
      } else if (isOnACarrier() && !Phase.isOver()) {
        Alarms.park(blocker, nanos);
      } else {
        LockSupport.parkNanos(blocker, nanos);
      }
      return true;
    } catch (StackOverflowError tooDeepToUnmount) {
      nap();
    } catch (OutOfMemoryError noRoomForAnAlarm) {
      Failures.awaitMemory();
    }
    return false;
  }

  /** For a plain Java thread. Returns the pool that runs it, if it is a virtual one. */
  public static @Nullable ForkJoinPool jdkScheduler() {
    return Thread.currentThread().isVirtual() ? VirtualThreads.defaultScheduler() : null;
  }

  private static boolean isOnACarrier() {
    Mountable caller = Mountable.current();
    return caller != null && caller.carrier != null;
  }

  /** This is the one wait that stays on the carrier, instead of throwing, if it cannot unmount. */
  @SuppressWarnings("WaitNotInLoop") // The caller has the loop.
  private static void nap() {
    synchronized (NAPPING) {
      try {
        NAPPING.wait(1);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
