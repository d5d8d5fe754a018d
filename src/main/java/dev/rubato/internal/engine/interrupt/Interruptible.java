package dev.rubato.internal.engine.interrupt;

import dev.rubato.internal.engine.support.Mask;
import dev.rubato.internal.engine.support.Mask.Timing;
import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.support.Reports;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A fiber, as its interrupts see it. Any thread may ask, and only the fiber itself may throw. */
public abstract class Interruptible {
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

  /** A {@link BlockedOnMonitor} is going to look at the strand. */
  volatile boolean monitorWatched;

  /** Returns the Java thread. */
  public abstract Thread thread();

  /** Returns the name of the thread, in Ruby's sense, of which this is a fiber. */
  public abstract String name();

  /** Whether the JDK has lost one of that thread's fibers. See {@link Reports#noteLoss}. */
  protected abstract boolean isLost();

  /** Returns those of the track that the fiber is part of now. */
  protected abstract Interrupts interrupts();

  /** Returns the fiber that would get an exception that this one let out, or null for the base. */
  protected abstract @Nullable Interruptible outer();

  /** Whether the thread is blocked in Rubato's own code. A guess. */
  public abstract boolean isInOurWait();

  /** Reads the clock that this thread's waits follow. */
  public long nanoTime() {
    return System.nanoTime();
  }

  /** Throws a pending raise or kill, and passes if the timeslice is over. */
  public abstract void checkpoint();

  /** Whether a wait of this patience may have to end. */
  public final boolean isDisturbed(Patience patience) {
    return patience != Patience.ENDLESS
        && (interrupts().isDue(Timing.ON_BLOCKING)
            || (patience == Patience.INTERRUPTIBLE && thread().isInterrupted()));
  }

  /** Throws a raise or kill that ended a wait, if there is one. */
  public final void throwIfRaised() {
    interrupts().deliver(this, Timing.ON_BLOCKING);
  }

  /** Throws a pending raise or kill, or else reports and clears a Java interrupt. */
  public final void throwIfInterrupted() throws InterruptedException {
    // In this order: a raise is pending before it pokes, so is never taken for an interrupt.
    boolean interrupted = thread().isInterrupted();
    throwIfRaised();
    if (interrupted && poked) {
      interrupts().refresh(this);
    }
    if (interrupted && Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  /** Whether the flag is set, and not for a raise. */
  public final boolean isOnlyInterrupted() {
    return Thread.currentThread().isInterrupted() && !poked;
  }

  /** Gives a fiber that has yet to run the masks of its starter. */
  public final void inheritMasks(Interruptible starter) {
    mask = starter.mask;
  }

  /** Returns the fiber's stack, under a line that says what it does there. */
  public final String stack(String role) {
    return isLost() ? Reports.loss(name()) : Reports.stack(name(), thread(), role);
  }

  /** Returns the fiber's frames, innermost first. */
  public final List<StackTraceElement> backtrace() {
    return isLost() ? List.of() : List.of(thread().getStackTrace());
  }

  public final String stack() {
    return stack("is in");
  }
}
