package dev.rubato.internal.engine;

import java.util.concurrent.locks.LockSupport;

/**
 * Parking that never throws, since a waiter may already have been given a lock or an item.
 *
 * <p>The JDK's can throw on a virtual thread however much stack is left. It saves interpreted
 * frames by a recursion of its own, so a stack that is half full may be too deep to unmount.
 */
final class Parking {
  private static final Object NAPPING = new Object();

  private Parking() {}

  /**
   * As {@link LockSupport#parkNanos}.
   *
   * @param nanos the longest wait, or {@link Context#FOREVER}
   * @return false if the caller could not park, and has only waited for a moment
   */
  static boolean park(Object blocker, long nanos) {
    try {
      if (nanos == Context.FOREVER) {
        LockSupport.park(blocker);
      } else if (isOnACarrier() && !Shutdown.isOver()) {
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

  /** As {@link Thread#yield}. */
  @SuppressWarnings("ThreadPriorityCheck") // Whoever the caller waits for may need its lock.
  static void giveWay() {
    try {
      Thread.yield();
    } catch (OutOfMemoryError | StackOverflowError cannotUnmount) {
      // The caller polls, and so will try again.
    }
  }

  private static boolean isOnACarrier() {
    Strand caller = Strand.current();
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
