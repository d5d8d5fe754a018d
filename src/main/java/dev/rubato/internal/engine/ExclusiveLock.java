package dev.rubato.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.DeadlockException;
import dev.rubato.internal.engine.Context.Patience;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The lock behind a mutex. It belongs to a fiber, and is released when that fiber's thread ends.
 *
 * <p>Waiters get it in order of arrival, but a thread that finds it free takes it at once. Handing
 * it to a waiter that is not yet running would cost a switch for every later acquisition. That
 * stops once the first waiter has been passed over for a millisecond: under one global lock, a
 * holder that takes the mutex again before it blocks would otherwise win every time.
 */
public final class ExclusiveLock extends SpinLock implements Blocker {
  private static final VarHandle OWNER =
      Handles.field(MethodHandles.lookup(), "owner", Context.class);

  private static final long STARVATION_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private volatile @Nullable Context owner;

  /** Newcomers line up although the lock is free. A hint, which only the contender writes. */
  private boolean starving;

  /** Each waiter's item is the time at which it came. */
  private final Line<Waiter<Long>> waiters = new Line<>();

  /**
   * The first waiter, which alone competes for the lock. It is set here before it reads the owner,
   * and a releaser clears the owner before it reads this, so one of the two sees the other.
   */
  private volatile @Nullable Waiter<Long> contender;

  /** Its neighbours in the list of locks that the owner's thread holds. */
  private @Nullable ExclusiveLock heldBefore;

  private @Nullable ExclusiveLock heldAfter;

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
      ExclusiveLock last = self.home.lastHeld;
      if (last != null) {
        heldBefore = last;
        last.heldAfter = this;
      }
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
    boolean givesWay = starving && givesWayToContender(self);
    return (!givesWay && tryAcquire(self)) || acquireContended(self, nanos, patience);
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
    Waiter<Long> waiter = new Waiter<>(self, self.nanoTime());
    lock();
    waiters.add(waiter);
    contender = waiters.first();
    unlock();
    boolean acquired = false;

    try {
      acquired = self.await(() -> contend(waiter), this, nanos, patience);
      return acquired;
    } finally {
      if (contender == waiter) {
        starving = false;
      }
      lock();
      waiters.remove(waiter);
      contender = waiters.first();
      unlock();
      if (!acquired) {
        Waiter.wake(contender); // The last release may have woken this thread for nothing.
      }
    }
  }

  private boolean contend(Waiter<Long> waiter) {
    if (contender != waiter) {
      return false;
    }
    if (owner == null && tryAcquire(waiter.context)) {
      return true;
    }
    if (hasWaitedLong(waiter)) {
      starving = true;
    } else if (waiter.context instanceof Guest) {
      Spinner.pause(BACKOFF_NANOS); // It spins, and each look takes the holder's cache line.
    }
    return false;
  }

  private static boolean hasWaitedLong(Waiter<Long> waiter) {
    return waiter.context.nanoTime() - requireNonNull(waiter.item) > STARVATION_NANOS;
  }

  /** Not if the contender is a fiber that cannot run while the caller waits. */
  private boolean givesWayToContender(Context self) {
    Waiter<Long> first = contender;
    return first != null && (first.context.home != self.home || self.track.yieldsWhenBlocked());
  }

  /**
   * Frees the lock.
   *
   * @throws IllegalMonitorStateException if the caller does not hold it
   */
  public void release(Context self) {
    self.access(this);
    checkHeld(self);
    free(self);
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
    if (holder == null) {
      return null;
    }
    // Under a scheduler, any task might resume a fiber that has yielded.
    Track track = holder.track;
    return track.gate == null || holder.resumer != null || holder == track.base() ? track : null;
  }

  @Override
  public Object subject() {
    return subject;
  }

  /** Frees the lock on behalf of the thread that holds it, which is the caller. */
  void free(Context self) {
    if (self.home.managed) {
      unlist(self.home);
    }
    owner = null;
    Waiter<Long> next = contender;
    if (next != null && !putsOffWaking(self, next.context)) {
      next.context.wake();
    }
  }

  private boolean putsOffWaking(Context self, Context waiter) {
    return self instanceof Strand holder
        && waiter instanceof Strand rival
        && holder.holding
        && holder.lock != null
        && rival.lock == holder.lock
        && rival.home != holder.home
        && !rival.outside
        && !starving
        && holder.lock.putOffWaking(this);
  }

  /** If it is taken, the contender only needs to run to find out that it is starving. */
  void wakeContenderUnlessFutile() {
    Waiter<Long> first = contender;
    if (first != null && (owner == null || hasWaitedLong(first))) {
      first.context.wake();
    }
  }

  private void unlist(LogicalThread holder) {
    ExclusiveLock before = heldBefore;
    ExclusiveLock after = heldAfter;
    if (after == null) {
      holder.lastHeld = before;
    } else {
      after.heldBefore = before;
      heldAfter = null;
    }
    if (before != null) {
      before.heldAfter = after;
      heldBefore = null;
    }
  }

  /** Whether anyone holds the lock. It and the next two are whole operations of a public type. */
  public boolean isLocked() {
    Context.touch(this);
    return owner != null;
  }

  /** Whether the calling fiber holds the lock. */
  public boolean isOwnedByCaller() {
    return Context.touch(this) == owner;
  }

  /** Returns the number of threads that wait for the lock. */
  public int waiting() {
    Context.touch(this);
    lock();
    int waiting = waiters.size();
    unlock();
    return waiting;
  }
}
