package dev.rubato.internal.engine;

import dev.rubato.error.DeadlockException;
import dev.rubato.internal.engine.Context.Patience;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The lock behind a mutex. It belongs to a fiber, and is released when that fiber's thread ends.
 *
 * <p>Waiters get it in order of arrival, but a thread that finds it free takes it at once. Handing
 * it to a waiter that is not yet running would cost a switch for every later acquisition.
 */
public final class ExclusiveLock extends SpinLock implements Blocker {
  private static final VarHandle OWNER =
      Handles.field(MethodHandles.lookup(), "owner", Context.class);

  private volatile @Nullable Context owner;

  private final Line<Waiter<Void>> waiters = new Line<>();

  /**
   * The first waiter, which alone competes for the lock. It is set here before it reads the owner,
   * and a releaser clears the owner before it reads this, so one of the two sees the other.
   */
  private volatile @Nullable Waiter<Void> contender;

  /** The lock that the owner's thread took before this one and still holds. */
  private @Nullable ExclusiveLock heldBefore;

  private final Object subject;

  /** Creates a free lock for a public object. */
  public ExclusiveLock(Object subject) {
    this.subject = subject;
  }

  /** Takes the lock, waiting through Java interrupts. A raise or a kill ends the wait. */
  public void acquire(Context self) {
    while (!acquire(self, Context.FOREVER, Patience.KILLABLE)) {
      self.throwIfRaised();
    }
  }

  /** Takes the lock unless the time passes first. */
  public boolean acquireWithin(Context self, long nanos) throws InterruptedException {
    if (nanos <= 0) {
      return tryAcquire(self);
    }
    if (acquire(self, nanos, Patience.INTERRUPTIBLE)) {
      return true;
    }
    self.throwIfInterrupted();
    return false;
  }

  /** Returns the holder, or null if the lock is free. */
  public @Nullable Context owner() {
    return owner;
  }

  /** Takes the lock if it is free. */
  public boolean tryAcquire(Context self) {
    if (!OWNER.compareAndSet(this, (Context) null, self)) {
      return false;
    }
    if (self.home.managed) {
      heldBefore = self.home.lastHeld;
      self.home.lastHeld = this;
    }
    return true;
  }

  /**
   * Takes the lock, waiting if need be.
   *
   * @return false if the wait ended for another reason; see {@link Context#await}
   */
  boolean acquire(Context self, long nanos, Patience patience) {
    return tryAcquire(self) || acquireContended(self, nanos, patience);
  }

  private boolean acquireContended(Context self, long nanos, Patience patience) {
    Context holder = owner;
    if (holder != null
        && holder.home == self.home
        && (holder.track == self.track || !self.track.yieldsWhenBlocked())
        && patience != Patience.ENDLESS) {
      throw new DeadlockException(
          holder == self
              ? "this thread already holds the Mutex, which is not reentrant. Use a Monitor."
              : "another fiber of this thread holds the "
                  + kind()
                  + ", and cannot run while this one waits. Release it before switching fibers.");
    }
    Waiter<Void> waiter = new Waiter<>(self, null);
    lock();
    waiters.add(waiter);
    contender = waiters.first();
    unlock();
    boolean acquired = false;
    try {
      acquired =
          self.await(
              () -> contender == waiter && owner == null && tryAcquire(self),
              this,
              nanos,
              patience);
      return acquired;
    } finally {
      lock();
      waiters.remove(waiter);
      contender = waiters.first();
      unlock();
      if (!acquired) {
        Waiter.wake(contender); // The last release may have woken this thread for nothing.
      }
    }
  }

  /**
   * Frees the lock.
   *
   * @throws IllegalMonitorStateException if the caller does not hold it
   */
  public void release(Context self) {
    self.access(this);
    checkHeld(self);
    free(self.home);
  }

  /**
   * Checks that the caller holds the lock.
   *
   * @throws IllegalMonitorStateException if it does not
   */
  public void checkHeld(Context self) {
    Context holder = owner;
    if (holder != self) {
      throw new IllegalMonitorStateException(
          holder == null
              ? "the " + kind() + " is not locked. Lock it first, and release it once."
              : "the " + kind() + " is locked by another thread or fiber, which alone may use it");
    }
  }

  private String kind() {
    return subject.getClass().getSimpleName();
  }

  @Override
  public String describe() {
    Context holder = owner;
    return "a " + kind() + (holder == null ? "" : " held by \"" + holder.home.name() + "\"");
  }

  @Override
  public @Nullable Track holder() {
    Context holder = owner;
    return holder == null ? null : holder.track;
  }

  @Override
  public Object subject() {
    return subject;
  }

  /** Frees the lock on behalf of the thread that holds it, which is the caller. */
  void free(LogicalThread holder) {
    if (holder.managed) {
      unlist(holder);
    }
    owner = null;
    Waiter.wake(contender);
  }

  private void unlist(LogicalThread holder) {
    if (holder.lastHeld == this) {
      holder.lastHeld = heldBefore;
    } else {
      for (ExclusiveLock later = holder.lastHeld; later != null; later = later.heldBefore) {
        if (later.heldBefore == this) {
          later.heldBefore = heldBefore;
          break;
        }
      }
    }
    heldBefore = null;
  }

  /** Returns the number of threads that wait for the lock. */
  public int waiting() {
    lock();
    int waiting = waiters.size();
    unlock();
    return waiting;
  }
}
