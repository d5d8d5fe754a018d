package dev.rubato.internal.engine.interrupt;

import dev.rubato.error.KilledError;
import dev.rubato.error.TimeLimitError;
import dev.rubato.internal.engine.stack.CallStack;
import dev.rubato.internal.engine.stack.CallStack.Answer;
import dev.rubato.internal.engine.support.Mask.Timing;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One interrupt of a track, and how far it has got. The track's {@link Interrupts} guard it. */
final class Raised {
  /*
   * CERTAIN ──its flag ends a wait in JDK code──▶ DOUBTFUL
   * CERTAIN ──thrown, and it lasts──▶ RESTING ──reminder──▶ DOUBTFUL
   * DOUBTFUL ──the thread is cleaning up──▶ RESTING
   * DOUBTFUL ──it is not──▶ CERTAIN
   *
   * After a reminder it does not rest when thrown, but tries each different call once. A loop may
   * swallow it in one call and not in the next.
   *
   * An ordinary raise is over once it is thrown, since catching it is how a program answers it. A
   * kill lasts until its track ends, and a time limit until its block does.
   */
  enum Stage {
    /** It is thrown at the next point that its masks allow. */
    CERTAIN,
    /** It has had an effect before, so it is thrown only outside of clean-up. */
    DOUBTFUL,
    /** It leaves the thread alone, which is probably unwinding. */
    RESTING
  }

  private static final int MOST_TRIES = 16;

  /** Every later {@link #strike} is above its value. */
  static final AtomicLong STRIKES = new AtomicLong();

  final Throwable exception;

  /** The fiber that must be running, or waiting for the running one; null for any. */
  final @Nullable Interruptible scope;

  /** How many time limits of that fiber are around its own. */
  private final int depth;

  /** How many shields it comes from within. */
  final int shields;

  Stage stage = Stage.CERTAIN;

  /** What the running fiber's masks allow it. */
  Timing timing = Timing.NEVER;

  /** The running fiber's interrupt flag should be set for it. */
  boolean wantsFlag = true;

  boolean wasThrown;

  /** Its flag was set while the fiber waited in JDK code. */
  boolean metJdkWait;

  /** Some code has not done its work because of it. */
  boolean cutShort;

  /** When the JDK's answer to its flag was first taken to be unwinding the stack. */
  @Nullable Long unwindingSince;

  /** Where it first struck, unless that was in a wait of ours; or where a raise was thrown. */
  @Nullable CallStack struckAt;

  /** When it last struck: by the clock, and among the strikes of all threads. */
  long struckNanos;

  long strike;

  final long raisedNanos = System.nanoTime();

  int reminders;

  /** The calls that it has come out of since the last reminder. */
  final Set<List<StackTraceElement>> tried = new HashSet<>(0);

  /** The log has named its thread. */
  boolean reported;

  Raised(Throwable exception, @Nullable Interruptible scope, int depth, int shields) {
    this.exception = exception;
    this.scope = scope;
    this.depth = depth;
    this.shields = shields;
  }

  void noteStrike() {
    strike = STRIKES.incrementAndGet();
    struckNanos = System.nanoTime();
  }

  /** Whether it is worth throwing here, not having been since the last reminder. */
  boolean tries(CallStack here) {
    try {
      return tried.size() < MOST_TRIES && tried.add(here.lines());
    } catch (OutOfMemoryError noRoom) {
      return true;
    }
  }

  boolean lasts() {
    return exception instanceof KilledError
        || (scope != null && exception instanceof TimeLimitError);
  }

  /** Whether a point with this timing would throw it, were it not resting. */
  boolean isAllowedAt(Timing point) {
    return timing.compareTo(point) >= 0;
  }

  boolean isDueAt(Timing point) {
    return stage != Stage.RESTING && isAllowedAt(point);
  }

  /** Returns the part of a fiber's stack that it unwinds. */
  CallStack within(Interruptible fiber, CallStack stack) {
    return fiber == scope ? stack.insideTimeLimit(fiber.timeLimits - depth) : stack;
  }

  /** Whether a fiber, or one that waits for it, is cleaning up. Not under the lock. */
  Answer findsCleanUp(Interruptible running, CallStack itsStack) {
    try {
      Answer most = Answer.NO;
      for (Interruptible fiber = running; fiber != null; fiber = fiber.outer()) {
        CallStack stack = fiber == running ? itsStack : CallStack.of(fiber.thread());
        Answer answer = within(fiber, stack).isCleaningUp();
        most = answer.compareTo(most) > 0 ? answer : most;
        if (fiber == scope) {
          break;
        }
      }
      return most == Answer.MAYBE && cannotHaveBeenSwallowed() ? Answer.YES : most;
    } catch (VirtualMachineError | LinkageError noRoomToLook) {
      return Answer.MAYBE;
    }
  }

  /** This tells a wait from its twin in a {@code finally} block on the same line. */
  private boolean cannotHaveBeenSwallowed() {
    CallStack first = struckAt;
    return metJdkWait
        && !wasThrown
        && first != null
        && !first.isInDeafWait()
        && !first.mayCatchAnything();
  }

  /** For code that has returned: whether its result may be partial. Not under the lock. */
  boolean mayHaveCutShort() {
    try {
      return cutShort || (struckAt != null && struckAt.mayGiveUp());
    } catch (VirtualMachineError | LinkageError noRoomToLook) {
      return true;
    }
  }

  /** Whether the caller has begun to unwind since this struck it. Reads class files. */
  boolean cameBeforeUnwinding(Interruptible self) {
    try {
      return struckAt != null
          && within(self, CallStack.of(self.thread())).isUnwinding()
          && struckAt.isCleaningUp() == Answer.NO;
    } catch (VirtualMachineError | LinkageError noRoomToLook) {
      return false;
    }
  }
}
