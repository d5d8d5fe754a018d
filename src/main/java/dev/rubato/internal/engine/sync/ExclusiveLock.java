package dev.rubato.internal.engine.sync;

import dev.rubato.error.DeadlockException;
import dev.rubato.internal.engine.support.Handles;
import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.support.Spinner;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.thread.Blocker;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.GlobalLockQueue;
import dev.rubato.internal.engine.thread.Guest;
import dev.rubato.internal.engine.thread.HeldLock;
import dev.rubato.internal.engine.thread.SchedulerGate;
import dev.rubato.internal.engine.thread.Track;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The lock behind a mutex. It belongs to a fiber, and is released when that fiber's thread ends.
 *
 * <p>Waiters get it in order of arrival, but a thread that finds it free takes it at once. Handing
 * it to a waiter that is not yet running would cost a switch for every later acquisition. That
 * stops once the first waiter has been passed over for a millisecond: under one global lock, a
 * holder that takes the mutex again before it blocks would otherwise win every time.
 */
public final class ExclusiveLock extends LockLine implements Blocker, HeldLock {
  private static final VarHandle OWNER =
      Handles.field(MethodHandles.lookup(), "owner", Context.class);

  private volatile @Nullable Context owner;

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
    while (!acquire(self, Times.FOREVER, Patience.KILLABLE)) {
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
    if (self.home().isManaged()) {
      JoinableThread thread = (JoinableThread) self.home();
      ExclusiveLock last = thread.lastHeld;
      if (last != null) {
        heldBefore = last;
        last.heldAfter = this;
      }
      thread.lastHeld = this;
    }
    return true;
  }

  /**
   * Takes the lock, waiting if need be.
   *
   * @return false if the wait ended for another reason; see {@link WaitLoop#await}
   */
  boolean acquire(Context self, long nanos, Patience patience) {
    boolean givesWay = starving && givesWayToContender(self);
    return (!givesWay && tryAcquire(self)) || acquireContended(self, nanos, patience);
  }

  private boolean acquireContended(Context self, long nanos, Patience patience) {
    Context holder = owner;
    if (holder != null && patience != Patience.ENDLESS && cannotRunDuringWaitOf(holder, self)) {
      throw new DeadlockException(
          holder == self
              ? "this thread already holds the Mutex, which is not reentrant. Use a Monitor."
              : "another fiber of this thread holds the "
                  + kind()
                  + ", and cannot run while this one waits. "
                  + (holder.track() == self.track()
                      ? "Release it before switching fibers."
                      : SchedulerGate.REMEDY));
    }
    LoopGate refusing =
        nanos == Times.FOREVER
                && patience != Patience.ENDLESS
                && self.track().yieldsWhenBlocked()
                && !self.track().hasTimeLimit()
            ? (LoopGate) self.track().gate()
            : null;
    Claim claim = join(self);
    SchedulerGate.Hold hold = null;
    boolean acquired = false;
    try {
      hold = SchedulerGate.holdUpFor(self.track());
      acquired = WaitLoop.await(self, () -> contend(claim, refusing), this, nanos, patience);
      return acquired;
    } finally {
      SchedulerGate.release(hold);
      leave(claim);
      if (!acquired) {
        wakeContender(); // The last release may have woken this thread for nothing.
      }
    }
  }

  private static boolean cannotRunDuringWaitOf(Context holder, Context waiter) {
    if (!waiter.track().yieldsWhenBlocked()) {
      return holder.home() == waiter.home();
    }
    return holder == waiter || (holder.track() == waiter.track() && holder.staysOnItsTrack());
  }

  /**
   * Takes the lock if it is free and the claim is first.
   *
   * @param refusing the waiter's gate, if the wait is to fail when its own thread cannot end it
   */
  private boolean contend(Claim claim, @Nullable LoopGate refusing) {
    Context self = claim.context;
    comeBack(claim); // First, since it may use up a wake-up that was meant for what follows.
    if (refusing != null) {
      refuseIfHopeless(self, refusing);
    }
    if (contender != claim) {
      return false;
    }
    if (owner == null && tryAcquire(self)) {
      return true;
    }
    if (claim.hasWaitedLong()) {
      starving = true;
    } else if (self instanceof Guest) {
      Spinner.pause(BACKOFF_NANOS); // It spins, and each look takes the holder's cache line.
    }
    return false;
  }

  private void refuseIfHopeless(Context self, LoopGate gate) {
    if (gate.refused == self.track()) {
      gate.refused = null;
      self.throwIfRaised();
      throw new DeadlockException(
          "a fiber of this thread holds the "
              + kind()
              + ", and none is left that could run. Release it before yielding, ending or waiting"
              + " for a task, or close the generator that has it.");
    }
    if (isHeldAround(gate)) {
      self.throwIfRaised();
      throw new DeadlockException(
          "this thread holds the "
              + kind()
              + " outside the loop that runs this fiber, and cannot go on until the fiber ends."
              + " Release it before Async.call, Fiber.setScheduler or the end of the thread.");
    }
  }

  /** Whether the holder has to wait for the end of a gate's loop. Only the gate's thread asks. */
  boolean isHeldAround(SchedulerGate gate) {
    Context holder = owner;
    return holder != null
        && holder.home() == gate.home
        && gate.heldUpBy == null
        && holder.track().gate() != gate
        && holder.staysOnItsTrack()
        && !isInAHookOf(gate, holder.track());
  }

  /** A hook that has started a fiber goes on as soon as that blocks. */
  private static boolean isInAHookOf(SchedulerGate gate, Track track) {
    return track.serving == gate && track.isShielded();
  }

  /** Not if the contender is a fiber that cannot run while the caller waits. */
  private boolean givesWayToContender(Context self) {
    Claim first = contender;
    return first != null
        && (first.context.home() != self.home() || self.track().yieldsWhenBlocked());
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
    return "a " + kind() + (holder == null ? "" : " held by \"" + holder.home().name() + "\"");
  }

  @Override
  public @Nullable Track holder() {
    Context holder = owner;
    return holder != null && (holder.track().gate() == null || holder.staysOnItsTrack())
        ? holder.track()
        : null;
  }

  @Override
  public Object subject() {
    return subject;
  }

  /** Frees the lock on behalf of the thread that holds it, which is the caller. */
  void free(Context self) {
    if (self.home().isManaged()) {
      unlist((JoinableThread) self.home());
    }
    owner = null;
    Claim next = contender;
    if (next != null && (starving || !GlobalLockQueue.putOffWaking(self, next.context, this))) {
      next.context.wake();
    }
  }

  /** If it is taken, the contender only needs to run to find out that it is starving. */
  @Override
  public void wakeContenderUnlessFutile() {
    Claim first = contender;
    if (first != null && (owner == null || first.hasWaitedLong())) {
      first.context.wake();
    }
  }

  private void unlist(JoinableThread holder) {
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

  /** Whether anyone holds the lock. It and the next are whole operations of a public type. */
  public boolean isLocked() {
    Context.touch(this);
    return owner != null;
  }

  /** Whether the calling fiber holds the lock. */
  public boolean isOwnedByCaller() {
    return Context.touch(this) == owner;
  }
}
