package dev.rubato.internal.engine;

import dev.rubato.error.DeadlockException;
import dev.rubato.internal.engine.Mask.Timing;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A Java thread as Rubato sees it: a {@link Strand} that the engine schedules, or a {@link Guest}
 * that it does not. Every primitive waits through its caller's context, and so works from both.
 *
 * <p>Only the thread itself calls these methods, except where one says otherwise.
 */
public abstract sealed class Context permits Guest, Mountable {
  /** The time limit of a wait that has none. */
  public static final long FOREVER = Long.MAX_VALUE;

  /** What may end a wait early, besides its time limit. */
  public enum Patience {
    /** A Java interrupt, a raise or a kill. */
    INTERRUPTIBLE,
    /** A raise or a kill. */
    KILLABLE,
    /** Nothing. */
    ENDLESS
  }

  final LogicalThread home;

  /** The line of control that this fiber is part of. It changes only while it is suspended. */
  Track track;

  /** The fiber that resumed this one and waits for it, if any. */
  public @Nullable Context resumer;

  /** The fiber's public object, once it has one. */
  public @Nullable Object handle;

  /** Fiber storage. It is replaced, never changed, so that new fibers and threads can share it. */
  public Map<Object, Object> storage = Map.of();

  /** The innermost mask. Written under the lock of {@link Interrupts}. */
  @Nullable Mask mask;

  /** The thread's interrupt flag was set by {@link Interrupts}, which will also clear it. */
  volatile boolean poked;

  /** The flag would be set without the poke too. Guarded by the lock of {@link Interrupts}. */
  boolean alsoInterrupted;

  /** The wait that is under way has cleared the flag, and must set it again for a poke. */
  boolean pokePutAside;

  /** The number of time limits on this fiber's stack. */
  int timeLimits;

  /** What a class initialiser on this fiber's stack may have started. */
  @Nullable HeldBack heldBack;

  /** The thread waits for its turn where it stands, because it cannot be unmounted. */
  volatile boolean waitingInPlace;

  Context(Track track) {
    this.home = track.home;
    this.track = track;
  }

  /** Returns the caller's context. */
  public static Context self() {
    Headroom.ensureToFinish();
    Context context = Strand.handling(Thread.currentThread());
    if (context == null) {
      context = Callers.get();
    }
    return context != null ? context : firstSight();
  }

  private static Context firstSight() {
    Context context = Strand.current();
    if (context == null) {
      context = LogicalThread.adoptCaller();
      Callers.set(context);
    }
    return context;
  }

  /**
   * Begins an operation that must not fail, such as a query or a close. It still passes when the
   * timeslice is over, or a loop that polls would keep the lock from the thread that it waits for.
   */
  public static Context touch(Object primitive) {
    Context self = self();
    if (Attention.isWanted()) {
      self.passIfOverdue();
    }
    self.access(primitive);
    return self;
  }

  /**
   * As {@link #touch}, for a query that a loop may have as its condition. It throws an interrupt
   * that the loop's body keeps swallowing.
   */
  public static Context query(Object primitive) {
    Context self = touch(primitive);
    if (Attention.isWanted()) {
      self.track.interrupts.deliverIfSwallowed(self);
    }
    return self;
  }

  /** Begins an operation with a checkpoint, so that one that throws here has had no effect. */
  public static Context enter(Object primitive) {
    Headroom.ensureToBegin();
    Context self = touch(primitive);
    if (Attention.isWanted()) {
      self.track.interrupts.deliverUnlessUnwinding(self);
    }
    return self;
  }

  /** As {@link #enter}, for an operation that may wait. */
  public static Context enterInterruptibly(Object primitive) throws InterruptedException {
    Context self = enter(primitive);
    if (Thread.currentThread().isInterrupted() && !self.poked) {
      self.throwIfInterrupted();
    }
    return self;
  }

  /** Converts a time limit; one too long for a {@code long} becomes {@link #FOREVER}. */
  public static long nanos(Duration limit) {
    return TimeUnit.NANOSECONDS.convert(limit);
  }

  /**
   * Converts the length of a sleep.
   *
   * @throws IllegalArgumentException if it is negative
   */
  public static long sleepNanos(Duration duration) {
    if (duration.isNegative()) {
      throw new IllegalArgumentException(
          "cannot sleep for " + duration + ". Give a duration of zero or more.");
    }
    return nanos(duration);
  }

  /** Returns the Java thread. Any thread may ask. */
  public abstract Thread thread();

  /** Returns the thread, in Ruby's sense, of which this is a fiber. Any thread may ask. */
  public final LogicalThread home() {
    return home;
  }

  /** Returns the line of control that this fiber is part of. */
  public final Track track() {
    return track;
  }

  /** Whether it is bound to its track. Under a scheduler, any task may resume one that yielded. */
  public final boolean staysOnItsTrack() {
    return resumer != null || this == track.base();
  }

  /** Throws a pending raise or kill, and passes if the timeslice is over. */
  public final void checkpoint() {
    if (Attention.isWanted()) {
      passIfOverdue();
      track.interrupts.deliver(this, Timing.IMMEDIATE);
    }
  }

  /** Makes a raise take effect at once if the caller has aimed it at itself. */
  public final void checkpointIfOn(Track target) {
    if (track == target) {
      checkpoint();
    }
  }

  /** Lets the threads that wait for the lock, or for the processor, run first. */
  public abstract void pass();

  /** Whether the caller is a virtual thread of ours that cannot unmount. */
  public boolean isPinned() {
    return false;
  }

  /**
   * As {@link #leaveLock}, for a stretch that needs no other thread of the lock. A class
   * initialiser or loader passes the lock to nobody: a holder that needed the class would keep it
   * for good.
   */
  public boolean stepOutside() {
    return false;
  }

  /** Gives up the lock, if it is held. Returns whether {@link #retakeLock} must follow. */
  public boolean leaveLock() {
    return false;
  }

  /** Waits in line for the lock that {@link #leaveLock} gave up. */
  public void retakeLock() {}

  /** Reads the clock that this thread's waits follow. */
  public long nanoTime() {
    return System.nanoTime();
  }

  /**
   * Waits for a condition. Whoever makes it true, by a volatile write, must then call {@link
   * #wake}.
   *
   * <p>This consumes no interrupt. After a false result the caller first leaves the line it stood
   * in, and only if it had not been served meanwhile calls {@link #throwIfInterrupted}. So an
   * interrupt never costs an item.
   *
   * @return whether the condition came true
   * @throws DeadlockException if the wait would close a cycle
   */
  public final boolean await(
      BooleanSupplier condition, Blocker blocker, long nanos, Patience patience) {
    long deadline = nanos == FOREVER ? 0 : nanoTime() + nanos;
    if (nanos > 0 && spinUntil(condition)) {
      return true;
    }
    if (heldBack != null && nanos == FOREVER && patience != Patience.ENDLESS) {
      HeldBack.beforeWait(this, condition, blocker, patience);
    }
    Deadlocks.Wait wait = nanos == FOREVER ? Deadlocks.begin(track, blocker, patience) : null;
    boolean putAside = false;
    try {
      while (true) {
        prepareToPark();
        if (wait != null) {
          wait.woken = false;
        }
        if (condition.getAsBoolean()) {
          return true;
        }
        long left = nanos == FOREVER || nanos <= 0 ? nanos : deadline - nanoTime();
        if (left <= 0) {
          return false;
        }
        if (isDisturbed(patience)) {
          if (track.interrupts.endsWait(this, patience)) {
            return false;
          }
        } else if (Thread.currentThread().isInterrupted()) {
          putAside |= patience != Patience.INTERRUPTIBLE && track.interrupts.putAside(this);
        } else if (wait != null && wait.world != null) {
          wait.world.park((Strand) this, wait);
        } else {
          park(blocker, left);
          access(blocker);
        }
      }
    } finally {
      Deadlocks.end(wait);
      track.interrupts.putBack(this, putAside);
      if (track.interrupts.hasQueued() && home.replaysVersion1()) {
        track.interrupts.forgetJdkWaits();
      }
    }
  }

  /**
   * A quick first try at an endless, interruptible wait for something that nobody holds. After a
   * false result, {@link #await} does the rest.
   */
  boolean dozeFor(Waiter<?> waiter) {
    return false;
  }

  /** Whether a wait of this patience may have to end. Any thread may ask. */
  final boolean isDisturbed(Patience patience) {
    return patience != Patience.ENDLESS
        && (track.interrupts.isDue(Timing.ON_BLOCKING)
            || (patience == Patience.INTERRUPTIBLE && thread().isInterrupted()));
  }

  /** Whether the thread is blocked in Rubato's own code. A guess, for any thread. */
  boolean isInOurWait() {
    Object blocker = LockSupport.getBlocker(thread());
    return blocker instanceof Blocker || blocker == home;
  }

  /**
   * Sleeps until the time passes or the track is woken. {@link Track#prepareToSleep} comes first.
   *
   * @return whether it was woken; otherwise see {@link #await}
   */
  public final boolean sleep(long nanos) {
    return await(track::isWoken, Blocker.SLEEP, nanos, Patience.INTERRUPTIBLE);
  }

  /** Lets the other fibers of a scheduler run first or, without one, the other threads. */
  public final void yieldFiber() {
    if (track.gate != null && track.yieldsWhenBlocked()) {
      track.blocker = Blocker.SLEEP;
      track.blockedForNanos = 0;
      track.gate.yieldTurn(this);
    } else {
      pass();
    }
  }

  /** Throws a raise or kill that ended a wait, if there is one. */
  public final void throwIfRaised() {
    track.interrupts.deliver(this, Timing.ON_BLOCKING);
  }

  /** Throws a pending raise or kill, or else reports and clears a Java interrupt. */
  public final void throwIfInterrupted() throws InterruptedException {
    track.interrupts.throwIfInterrupted(this);
  }

  /** Makes the thread look at its condition again. Any thread may call this. */
  public abstract void wake();

  /**
   * Suspends this fiber and runs another of the same thread, with the lock still held. Returns when
   * a fiber switches back.
   */
  public final void switchTo(Context target) {
    target.join(track);
    suspendFor(target);
    track.arrive(this);
  }

  /** Makes a suspended fiber part of the track that is about to switch to it. */
  final void join(Track adopter) {
    if (track != adopter) {
      track = adopter;
    }
  }

  /** Announces an operation to the simulation, if there is one. */
  public void access(Object primitive) {}

  /** Ends the doze that the thread is in or about to begin. Returns whether it was in one. */
  boolean rouse() {
    return false;
  }

  abstract void suspendFor(Context target);

  /** Lets this context continue, once it has the lock that it needs. Any thread may call this. */
  abstract void schedule();

  void passIfOverdue() {}

  boolean spinUntil(BooleanSupplier condition) {
    return false;
  }

  void spinForTurn() {}

  void prepareToPark() {}

  void park(Blocker blocker, long nanos) {
    Parking.park(blocker, nanos);
  }

  /** Blocks until {@link #endWaitInPlace}, passing a Java interrupt on to the running fiber. */
  final void waitInPlace() {
    boolean interrupted = false;
    spinForTurn();
    for (prepareToPark(); waitingInPlace; prepareToPark()) {
      Parking.park(home, FOREVER);
      if (track.interrupts.putAside(this)) {
        interrupted = true;
        track.interrupts.relayFrom(this);
      }
    }
    if (interrupted) {
      track.interrupts.endRelay(this);
    }
    track.interrupts.putBack(this, interrupted);
  }

  final void endWaitInPlace() {
    waitingInPlace = false;
    wake();
  }
}
