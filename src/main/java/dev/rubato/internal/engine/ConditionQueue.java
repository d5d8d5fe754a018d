package dev.rubato.internal.engine;

import dev.rubato.internal.engine.Context.Patience;
import java.util.List;

/** Threads that have let go of a lock until they are signalled. */
public final class ConditionQueue extends SpinLock {
  private final Line<Waiter<Void>> waiters = new Line<>();

  /** Creates a queue that nobody waits in. */
  public ConditionQueue() {}

  /**
   * Releases the lock, waits for a signal, and takes the lock again whatever happened.
   *
   * @return false if the wait ended for another reason; see {@link Context#await}
   */
  public boolean await(Context self, ExclusiveLock held, long nanos, Patience patience) {
    held.checkHeld(self);
    Waiter<Void> waiter = new Waiter<>(self, null);
    lock();
    waiters.add(waiter);
    unlock();
    self.access(held);
    held.release(self);
    try {
      self.await(waiter, this, nanos, patience);
    } finally {
      lock();
      waiters.remove(waiter);
      unlock();
      self.access(held);
      held.acquire(self, Context.FOREVER, Patience.ENDLESS);
    }
    return waiter.wasServed(); // A signal that races a timeout or an interrupt wins.
  }

  /** Wakes the thread that has waited longest, if any. */
  public void signal() {
    lock();
    Waiter<Void> waiter = waiters.poll();
    if (waiter != null) {
      waiter.serve();
    }
    unlock();
    Waiter.wake(waiter);
  }

  /** Wakes all threads that wait. */
  public void signalAll() {
    List<Waiter<Void>> woken;
    lock();
    try {
      woken = waiters.toList();
      for (Waiter<Void> waiter : woken) {
        waiters.remove(waiter);
        waiter.serve();
      }
    } finally {
      unlock();
    }
    Waiter.wakeAll(woken);
  }
}
