package dev.rubato.internal.engine.thread;

import dev.rubato.internal.engine.carrier.Parking;
import dev.rubato.internal.engine.interrupt.Interruptible;
import dev.rubato.internal.engine.interrupt.Interrupts;
import dev.rubato.internal.engine.support.CheckpointFlag;
import dev.rubato.internal.engine.support.Headroom;
import dev.rubato.internal.engine.support.Mask.Timing;
import dev.rubato.internal.engine.support.Times;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A Java thread as Rubato sees it: a {@link Strand} that the engine schedules, or a {@link Guest}
 * that it does not. Every primitive waits through its caller's context, and so works from both.
 *
 * <p>Only the thread itself calls these methods, except where one says otherwise.
 */
public abstract sealed class Context extends Interruptible permits Guest, Strand {
  final LogicalThread home;

  /** The line of control that this fiber is part of. It changes only while it is suspended. */
  Track track;

  /** The fiber that resumed this one and waits for it, if any. */
  private @Nullable Context resumer;

  /** The fiber's public object, once it has one. */
  private @Nullable Object handle;

  /** Fiber storage. It is replaced, never changed, so that new fibers and threads can share it. */
  private Map<Object, Object> storage = Map.of();

  /**
   * Ruby's fiber-locals, or null for none. It is replaced, never changed. Any thread may read it.
   */
  public volatile @Nullable Map<Object, Object> locals;

  /** The thread waits for its turn where it stands, because it cannot be unmounted. */
  volatile boolean waitingInPlace;

  Context(Track track) {
    this.home = track.home;
    this.track = track;
  }

  /** Returns the caller's context. */
  public static Context self() {
    Headroom.ensureToFinish();
    Strand strand = Strand.handling(Thread.currentThread());
    return strand != null ? strand : Guest.ofCaller();
  }

  /**
   * Begins an operation that must not fail, such as a query or a close. It still passes when the
   * timeslice is over, or a loop that polls would keep the lock from the thread that it waits for.
   */
  public static Context touch(Object primitive) {
    Context self = self();
    if (CheckpointFlag.isWanted()) {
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
    if (CheckpointFlag.isWanted()) {
      self.track.interrupts.deliverIfSwallowed(self);
    }
    return self;
  }

  /** Begins an operation with a checkpoint, so that one that throws here has had no effect. */
  public static Context enter(Object primitive) {
    Headroom.ensureToBegin();
    Context self = touch(primitive);
    if (CheckpointFlag.isWanted()) {
      self.track.interrupts.deliverUnlessUnwinding(self);
    }
    return self;
  }

  /** As {@link #enter}, for an operation that may wait. */
  public static Context enterInterruptibly(Object primitive) throws InterruptedException {
    Context self = enter(primitive);
    if (self.isOnlyInterrupted()) {
      self.throwIfInterrupted();
    }
    return self;
  }

  @Override
  public final String name() {
    return home.name();
  }

  @Override
  protected final boolean isLost() {
    return home.lost;
  }

  @Override
  protected final Interrupts interrupts() {
    return track.interrupts;
  }

  @Override
  protected final @Nullable Context outer() {
    return resumer != null || this == track.base() ? resumer : track.base();
  }

  /** Returns the thread, in Ruby's sense, of which this is a fiber. Any thread may ask. */
  public final LogicalThread home() {
    return home;
  }

  /** Returns the line of control that this fiber is part of. */
  public final Track track() {
    return track;
  }

  public final @Nullable Context resumer() {
    return resumer;
  }

  public final void setResumer(@Nullable Context resumer) {
    this.resumer = resumer;
  }

  public final @Nullable Object handle() {
    return handle;
  }

  public final void setHandle(@Nullable Object handle) {
    this.handle = handle;
  }

  public final Map<Object, Object> storage() {
    return storage;
  }

  public final void setStorage(Map<Object, Object> storage) {
    this.storage = storage;
  }

  /** Whether it is bound to its track. Under a scheduler, any task may resume one that yielded. */
  public final boolean staysOnItsTrack() {
    return resumer != null || this == track.base();
  }

  @Override
  public final void checkpoint() {
    if (CheckpointFlag.isWanted()) {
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
   * As {@link Strand#leaveLock}, for a stretch that needs no other thread of the lock. A class
   * initialiser or loader passes the lock to nobody: a holder that needed the class would keep it
   * for good.
   */
  public boolean stepOutside() {
    return false;
  }

  /** Waits in line for the lock that {@link #stepOutside} gave up. */
  public void retakeLock() {}

  /**
   * Follows a wait for an end. If the JVM's exit has brought that about, the caller must not take
   * it for a finished job: a plain Java thread waits for the halt, and any other is killed.
   */
  public abstract void holdIfExiting();

  @Override
  public final boolean isInOurWait() {
    Object blocker = LockSupport.getBlocker(thread());
    return blocker instanceof Blocker || blocker == home;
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

  /** Makes the thread look at its condition again. Any thread may call this. */
  public abstract void wake();

  /**
   * Suspends this fiber and runs another of the same thread, with the lock still held. Returns when
   * a fiber switches back.
   */
  public final void switchTo(Context target) {
    if (target.track != track) {
      target.track = track; // A suspended fiber becomes part of the track that switches to it.
    }
    suspendFor(target);
    track.arrive(this);
  }

  /** Announces an operation to the simulation, if there is one. */
  public void access(Object primitive) {}

  /** See {@link Simulation#leave}. */
  public final void leave(Object group) {
    if (home.simulation != null) {
      home.simulation.leave((Strand) this, group);
    }
  }

  /** See {@link Simulation#outlast}. */
  public final void outlast(Object group) {
    if (home.simulation != null) {
      home.simulation.outlast((Strand) this, group);
    }
  }

  abstract void suspendFor(Context target);

  /** Lets this context continue, once it has the lock that it needs. Any thread may call this. */
  abstract void schedule();

  /** Lets others run if it is their turn. It never throws. */
  public void passIfOverdue() {}

  public boolean spinUntil(BooleanSupplier condition) {
    return false;
  }

  public void prepareToPark() {}

  public void park(Blocker blocker, long nanos) {
    Parking.park(blocker, nanos);
  }

  /** Blocks until {@link #endWaitInPlace}, passing a Java interrupt on to the running fiber. */
  final void waitInPlace() {
    boolean interrupted = false;
    for (prepareToPark(); waitingInPlace; prepareToPark()) {
      Parking.park(home, Times.FOREVER);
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
