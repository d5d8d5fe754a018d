package dev.rubato.internal.explore.run;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Why a thread cannot take its next step yet. */
public final class Wait {
  public enum End {
    MET,
    TIMED_OUT,
    INTERRUPTED
  }

  public static final String SLEEPS = "sleeps";
  public static final String IDLES = "is idle";
  public static final String SPURIOUS = "spurious wake-up";
  public static final String SPINS = "spins, and nobody is left to change what it reads,";

  /** Completes "thread-1 ...", with the subject after it. */
  final String verb;

  final @Nullable Object subject;

  /** Null for a wait inside the JDK or the engine, which lasts until the strand is ready. */
  final @Nullable BooleanSupplier condition;

  public long deadline = VirtualClock.NEVER;
  boolean isInterruptible;

  /** The lock that the next step takes. */
  public @Nullable LockState lock;

  /** The part of the engine in which the thread waits. */
  @Nullable Object primitive;

  /** For a wait without a condition, the cell that whoever ends it is expected to use. */
  public @Nullable Cell cell;

  public Wait(String verb, @Nullable Object subject, @Nullable BooleanSupplier condition) {
    this.verb = verb;
    this.subject = subject;
    this.condition = condition;
  }

  public Wait until(long time) {
    deadline = time;
    return this;
  }

  public Wait interruptible(boolean interruptible) {
    isInterruptible = interruptible;
    return this;
  }

  public boolean isMet(ExploredThread waiter) {
    return condition == null ? waiter.isReady : condition.getAsBoolean();
  }

  /** Says how the wait ends if it ends now. */
  End end(ExploredThread waiter) {
    if (isMet(waiter)) {
      return End.MET;
    }
    return isInterruptible && waiter.isInterrupted() ? End.INTERRUPTED : End.TIMED_OUT;
  }
}
