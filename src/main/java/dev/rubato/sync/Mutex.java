package dev.rubato.sync;

import dev.rubato.error.DeadlockException;
import dev.rubato.function.Action;
import dev.rubato.function.Computation;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.ConditionQueue;
import dev.rubato.internal.engine.sync.ExclusiveLock;
import dev.rubato.internal.engine.thread.Blocker;
import dev.rubato.internal.engine.thread.Context;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * A lock that is not reentrant, for any Java thread. Ruby's {@code Mutex}.
 *
 * <p>It belongs to the fiber that locked it, and is released when that fiber's {@code RubyThread}
 * ends. Threads that wait get it in order of arrival, but one that finds it free takes it at once.
 * An unlock happens-before the next lock.
 */
public final class Mutex implements Lock {
  final ExclusiveLock lock = new ExclusiveLock(this);

  /** Creates an unlocked mutex. */
  public Mutex() {}

  /** Runs the body with the mutex {@linkplain #lock locked}, and returns its result. */
  public <T extends @Nullable Object, X extends Exception> T synchronize(Computation<T, X> body)
      throws X {
    Context self = acquire();
    try {
      return body.compute();
    } finally {
      lock.release(self);
    }
  }

  /** Runs the body with the mutex {@linkplain #lock locked}. */
  public <X extends Exception> void synchronize(Action<X> body) throws X {
    Context self = acquire();
    try {
      body.run();
    } finally {
      lock.release(self);
    }
  }

  /**
   * Waits for the mutex. A Java interrupt does not end the wait; a raise or a kill does.
   *
   * @throws DeadlockException if the holder is the caller, or cannot go on until the caller does
   */
  @Override
  public void lock() {
    acquire();
  }

  private Context acquire() {
    Context self = Context.enter(lock);
    lock.acquire(self);
    return self;
  }

  @Override
  public void lockInterruptibly() throws InterruptedException {
    acquireWithin(Times.FOREVER);
  }

  /** Takes the mutex if it is free. Returns false if anyone holds it, the caller included. */
  @Override
  public boolean tryLock() {
    return lock.tryAcquire(Context.enter(lock));
  }

  @Override
  public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
    return acquireWithin(unit.toNanos(time));
  }

  /** As {@link #tryLock(long, TimeUnit)}. */
  public boolean tryLock(Duration timeout) throws InterruptedException {
    return acquireWithin(Times.nanos(timeout));
  }

  private boolean acquireWithin(long nanos) throws InterruptedException {
    return lock.acquireWithin(Context.enterInterruptibly(lock), nanos);
  }

  /**
   * Releases the mutex.
   *
   * @throws IllegalMonitorStateException if the calling fiber does not hold it
   */
  @Override
  public void unlock() {
    lock.release(Context.self());
  }

  /**
   * Releases the mutex, sleeps until the time has passed or the thread is woken up, and locks the
   * mutex again, even if it throws. Returns whether it was woken up.
   *
   * @throws IllegalMonitorStateException if the calling fiber does not hold the mutex
   */
  public boolean sleep(Duration duration) throws InterruptedException {
    return new ConditionQueue(Blocker.SLEEP).awaitInterruptibly(lock, Times.sleepNanos(duration));
  }

  /** As {@link #sleep(Duration)}, without a time limit. */
  public void sleep() throws InterruptedException {
    sleep(Duration.ofNanos(Times.FOREVER));
  }

  /** Returns a new condition. However a wait on it ends, the waiter holds the mutex again first. */
  @Override
  public Condition newCondition() {
    return new MutexCondition(lock);
  }

  /** Whether anyone holds the mutex. */
  public boolean isLocked() {
    return lock.isLocked();
  }

  /** Whether the calling fiber holds the mutex. */
  public boolean isOwned() {
    return lock.isOwnedByCaller();
  }

  /** Returns the number of threads that wait for the mutex. */
  public int numWaiting() {
    return lock.waiting();
  }

  @Override
  public String toString() {
    Context owner = lock.owner();
    return owner == null ? "Mutex[unlocked]" : "Mutex[locked by " + owner.home().name() + "]";
  }
}
