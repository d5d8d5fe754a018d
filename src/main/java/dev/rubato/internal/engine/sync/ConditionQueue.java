package dev.rubato.internal.engine.sync;

import dev.rubato.internal.engine.carrier.SpinLock;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.support.WaitList;
import dev.rubato.internal.engine.thread.Blocker;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.Track;

/** Threads that have let go of a lock until they are signalled. */
public final class ConditionQueue extends SpinLock implements Blocker {
  private final WaitList<Waiter<Void>> waiters = new WaitList<>();

  private final Object subject;

  /** Creates a queue that nobody waits in, for a public object. */
  public ConditionQueue(Object subject) {
    this.subject = subject;
  }

  /**
   * Releases the lock, waits for a signal or a wake-up, and takes the lock again whatever happened.
   *
   * @return false if the wait ended for another reason; see {@link WaitLoop#await}
   */
  public boolean await(Context self, ExclusiveLock held, long nanos, Patience patience) {
    held.checkHeld(self);
    Track track = self.track();
    track.prepareToSleep();
    Waiter<Void> waiter = new Waiter<>(self, null);
    lock();
    waiters.add(waiter);
    unlock();
    try {
      held.release(self);
      WaitLoop.await(self, () -> waiter.wasServed() || track.isWoken(), this, nanos, patience);
    } finally {
      lock();
      waiters.remove(waiter);
      unlock();
      self.access(held);
      retake(self, held);
    }
    return waiter.wasServed() || track.isWoken(); // Either wins a race with an interrupt.
  }

  private static void retake(Context self, ExclusiveLock held) {
    while (held.owner() != self) {
      try {
        held.acquire(self, Times.FOREVER, Patience.ENDLESS);
      } catch (OutOfMemoryError passing) {
        Failures.awaitMemory();
      }
    }
  }

  /** As {@link #await}, but throws if the wait was interrupted. Returns false on a timeout. */
  public boolean awaitInterruptibly(ExclusiveLock held, long nanos) throws InterruptedException {
    Context self = Context.enterInterruptibly(this);
    if (await(self, held, nanos, Patience.INTERRUPTIBLE)) {
      return true;
    }
    self.throwIfInterrupted();
    return false;
  }

  /** Returns the number of threads that wait. */
  public int waiting() {
    Context.touch(this);
    lock();
    int waiting = waiters.size();
    unlock();
    return waiting;
  }

  @Override
  public String describe() {
    return "a signal";
  }

  @Override
  public Object subject() {
    return subject;
  }

  /** Wakes the thread that has waited longest, if any. */
  public void signal() {
    Context.touch(this);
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
    Context.touch(this);
    lock();
    Waiter<Void> woken = Waiter.answerAll(waiters, Waiter.SERVED);
    unlock();
    Waiter.wakeFrom(woken);
  }
}
