package dev.rubato.internal.engine.interrupt;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.KilledError;
import dev.rubato.error.TimeLimitError;
import dev.rubato.function.Computation;
import dev.rubato.internal.engine.interrupt.Raised.Stage;
import dev.rubato.internal.engine.stack.CallStack;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Mask;
import dev.rubato.internal.engine.support.Mask.Timing;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the caller's interrupts do where a block, a job, a track or a lock comes to its end. */
public final class Edges {
  /** A chain of causes may be a ring. */
  private static final int MOST_CAUSES = 32;

  private Edges() {}

  /** Returns the present moment, for the methods that ask what has struck since. */
  public static long now() {
    return Raised.STRIKES.get();
  }

  /** Runs the body with a mask on raises of one type, and then throws any that it held back. */
  public static <T extends @Nullable Object, X extends Exception> T masked(
      Interruptible self, Class<? extends Throwable> type, Timing timing, Computation<T, X> body)
      throws X {
    Mask outer = self.mask;
    self.interrupts().setMask(self, new Mask(type, timing, outer));
    T result;
    try {
      self.checkpoint();
      result = body.compute();
    } catch (Throwable thrown) {
      Throwable inside = supersede(self, thrown);
      self.interrupts().setMask(self, outer);
      throw Failures.sneak(supersede(self, inside));
    }
    self.interrupts().setMask(self, outer);
    self.checkpoint();
    return result;
  }

  /**
   * Returns what should leave a block that threw. If an interrupt is pending, {@code thrown} is
   * likely the JDK's answer to its flag, so the interrupt goes instead, with that attached. So does
   * one that {@code thrown} only wraps.
   */
  public static Throwable supersede(Interruptible self, Throwable thrown) {
    Interrupts interrupts = self.interrupts();
    Raised last = interrupts.delivered;
    boolean isUnwinding =
        thrown instanceof KilledError
            || (last != null && thrown == last.exception && !isSpent(self, last));
    if (!interrupts.hasQueued() || isUnwinding) {
      return thrown;
    }
    Throwable raised = interrupts.take(self, any -> outranks(any, thrown));
    if (raised == null || carries(thrown, raised)) {
      return raised == null ? thrown : raised;
    }
    return requireNonNull(Failures.combine(raised, thrown));
  }

  /** Whether it is a time limit that has reached its own edge. */
  private static boolean isSpent(Interruptible self, Raised raised) {
    return raised.scope != null
        && !self.interrupts().track.replaysVersion1()
        && self.interrupts().first(self, any -> any == raised) == null;
  }

  private static boolean outranks(Raised raised, Throwable thrown) {
    boolean felt = raised.metJdkWait || raised.cutShort;
    if (!raised.isAllowedAt(felt ? Timing.ON_BLOCKING : Timing.IMMEDIATE)) {
      return false;
    }
    // A failure of the clean-up itself has to be seen. The interrupt comes again later.
    return !raised.wasThrown
        || thrown instanceof TimeLimitError
        || isCauseOf(thrown, raised.exception)
        || (!raised.lasts() && carries(thrown, raised.exception));
  }

  /** Whether one is the other, or wraps it. */
  public static boolean isCauseOf(Throwable thrown, Throwable raised) {
    return causesOf(thrown).anyMatch(cause -> cause == raised);
  }

  static Stream<Throwable> causesOf(Throwable thrown) {
    return Stream.iterate(thrown, cause -> cause != null, Throwable::getCause).limit(MOST_CAUSES);
  }

  private static boolean carries(Throwable thrown, Throwable raised) {
    return isCauseOf(thrown, raised) || Arrays.asList(thrown.getSuppressed()).contains(raised);
  }

  /** For a block that has returned: throws an interrupt that has cut it short since it began. */
  public static void throwIfCutShort(Interruptible self, long began) {
    Throwable raised = takeIfCutShort(self, began);
    if (raised != null) {
      throw Failures.sneak(raised);
    }
  }

  /** One that left the block undisturbed comes too late: the result may be an item that it took. */
  private static @Nullable Throwable takeIfCutShort(Interruptible self, long began) {
    Interrupts interrupts = self.interrupts();
    if (!interrupts.hasQueued() || (began >= 0 && interrupts.track.replaysVersion1())) {
      return null;
    }
    interrupts.refresh(self);
    for (Raised raised : interrupts.all()) {
      if (raised.strike > began
          && raised.isAllowedAt(Timing.ON_BLOCKING)
          && raised.mayHaveCutShort()) {
        return interrupts.take(self, any -> any == raised);
      }
    }
    return null;
  }

  /**
   * Takes no more raises, and returns what the track ends with.
   *
   * @param thrown what its body threw, if anything
   */
  public static @Nullable Throwable endTrack(Interruptible self, @Nullable Throwable thrown) {
    if (thrown instanceof OutOfMemoryError) {
      Failures.awaitRoomToWindUp();
    }
    Interrupts interrupts = self.interrupts();
    interrupts.refuseMore();
    if (!interrupts.hasQueued()) {
      interrupts.delivered = null;
      return thrown;
    }
    try {
      return thrown != null ? supersede(self, thrown) : takeIfCutShort(self, -1);
    } catch (OutOfMemoryError noRoomToLook) {
      return thrown != null ? thrown : noRoomToLook;
    } finally {
      interrupts.clear(self);
    }
  }

  /**
   * Closes a lock or a pool. An interrupt that arrives meanwhile, or is unwinding the caller, ends
   * the work instead of waiting for it, and is thrown unless it is on its way already.
   *
   * @param created when the lock or pool was; one that clean-up has made is waited for
   * @param await waits for the work, and returns false if the caller is disturbed first
   * @param stopAndAwait ends the work, and waits for that whatever happens
   */
  public static void close(
      Interruptible self, long created, BooleanSupplier await, Runnable stopAndAwait) {
    if (!isUnwoundSince(self, created) && await.getAsBoolean()) {
      return;
    }
    stopAndAwait.run();
    Interrupts interrupts = self.interrupts();
    if (interrupts.hasQueued() && !interrupts.track.replaysVersion1()) {
      interrupts.throwFirst(self, Edges::noteCutShort);
    }
  }

  private static boolean noteCutShort(Raised raised) {
    boolean allowed = raised.isAllowedAt(Timing.ON_BLOCKING);
    raised.cutShort |= allowed;
    return allowed;
  }

  private static boolean isUnwoundSince(Interruptible self, long created) {
    Interrupts interrupts = self.interrupts();
    if (interrupts.track.replaysVersion1()) {
      return false;
    }
    if (interrupts.hasQueued() && interrupts.first(self, any -> hasStruck(any, created)) != null) {
      return true;
    }
    Raised last = interrupts.delivered;
    return last != null
        && last.strike > created
        && !last.lasts()
        && last.struckAt != null
        && CallStack.of(self.thread()).isUnwoundBy(last.exception, last.struckAt);
  }

  private static boolean hasStruck(Raised raised, long since) {
    return raised.stage != Stage.CERTAIN
        && raised.strike > since
        && raised.isAllowedAt(Timing.ON_BLOCKING);
  }
}
