package dev.rubato.sync;

import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.ConditionQueue;
import java.time.Duration;

/**
 * Lets threads wait, without their {@link Mutex}, until another signals. Ruby's {@code
 * ConditionVariable}.
 *
 * <p>However a wait ends, the waiter holds the mutex again first. A signal that finds nobody
 * waiting is forgotten, and {@code RubyThread.wakeup} ends a wait too, so wait in a loop on your
 * condition.
 */
public final class ConditionVariable {
  private final ConditionQueue waiters = new ConditionQueue(this);

  /** Creates a condition variable that nobody waits on. */
  public ConditionVariable() {}

  /**
   * Releases the mutex, waits for a signal, and locks the mutex again.
   *
   * @throws IllegalMonitorStateException if the calling fiber does not hold the mutex
   */
  public void await(Mutex mutex) throws InterruptedException {
    waiters.awaitInterruptibly(mutex.lock, Times.FOREVER);
  }

  /** As {@link #await(Mutex)}, with a time limit. Returns false if the time passed. */
  public boolean await(Mutex mutex, Duration timeout) throws InterruptedException {
    return waiters.awaitInterruptibly(mutex.lock, Times.nanos(timeout));
  }

  /** Wakes the thread that has waited longest. The caller need not hold the mutex. */
  public void signal() {
    waiters.signal();
  }

  /** Wakes all threads that wait. The caller need not hold the mutex. */
  public void broadcast() {
    waiters.signalAll();
  }

  /** Returns the number of threads that wait for a signal. */
  public int numWaiting() {
    return waiters.waiting();
  }
}
