package dev.rubato.internal.engine.thread;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.StampedLock;
import org.jspecify.annotations.Nullable;

/**
 * A strand's run of tries for one monitor or JDK lock.
 *
 * <p>Those only wake a waiter, which must then be quicker than their last owner. Under a global
 * lock it never is: it runs when that owner blocks, with the lock taken again. So a strand that has
 * lost for a while ends the owner's timeslice when it is next woken.
 *
 * @param lock the JDK's lock, or the thread itself for any monitor
 */
record Contention(Object lock, long since) {
  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  /** For a thread that has just blocked: returns the run that this begins or continues, if any. */
  static @Nullable Contention after(@Nullable Contention before, Thread thread) {
    Object blocker = LockSupport.getBlocker(thread);
    Object lock;
    if (blocker instanceof AbstractOwnableSynchronizer || blocker instanceof StampedLock) {
      lock = blocker;
    } else if (blocker == null && thread.getState() == Thread.State.BLOCKED) {
      lock = thread;
    } else {
      return null;
    }
    try {
      return before != null && before.lock == lock
          ? before
          : new Contention(lock, System.nanoTime());
    } catch (OutOfMemoryError noRoom) {
      return null; // The caller is a carrier.
    }
  }

  boolean hasLasted() {
    return System.nanoTime() - since >= PATIENCE_NANOS;
  }
}
