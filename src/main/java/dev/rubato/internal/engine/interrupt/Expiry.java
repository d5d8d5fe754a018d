package dev.rubato.internal.engine.interrupt;

import dev.rubato.error.TimeLimitError;
import java.util.Arrays;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The interrupt of one time limit, and what it makes of the block's outcome. */
public final class Expiry {
  private final Interruptible self;
  private final Interrupts interrupts;
  private final int depth;
  private final int shields;

  // Guarded by the lock of the interrupts, so that the timer cannot fire once the block is over.
  // This object's monitor would not do: only a lambda shares it, and C2 has been seen to take it
  // for thread-local and drop the lock.
  private boolean over;
  private @Nullable Raised fired;

  /** Enters a time limit, which the caller must {@link #leave}. */
  public Expiry(Interruptible self) {
    this.self = self;
    interrupts = self.interrupts();
    shields = interrupts.shields();
    depth = self.timeLimits++;
  }

  public void leave() {
    self.timeLimits--;
  }

  /**
   * Interrupts the block, unless it is over. For the timer. Anything but a {@link TimeLimitError}
   * is an ordinary raise, which the block may answer.
   */
  public void fire(Throwable exception) {
    interrupts.lock();
    try {
      if (!over && fired == null) {
        Raised raised = new Raised(exception, self, depth, shields);
        interrupts.raise(raised);
        fired = raised;
      }
    } finally {
      interrupts.unlock();
    }
  }

  /** Says that the block is over, and leaves no interrupt behind. */
  public void disarm() {
    interrupts.lock();
    over = true;
    interrupts.unlock();
    if (fired != null) {
      interrupts.withdraw(self, fired);
    }
  }

  /** A block that returned undisturbed keeps its result, which may be a message that it took. */
  public boolean hasCutShort() {
    return fired != null && !isLeftToTheBlock() && fired.mayHaveCutShort();
  }

  private boolean isLeftToTheBlock() {
    return fired != null && fired.wasThrown && !fired.lasts();
  }

  /** Returns what tells the block's caller that the time has passed. */
  public Throwable exception(Supplier<Throwable> expired) {
    return fired == null || fired.lasts() ? expired.get() : fired.exception;
  }

  /**
   * Returns what leaves a block that threw. Another raise, or an outer time limit, goes on to its
   * own edge.
   */
  public Throwable outcomeOf(Throwable thrown, Supplier<Throwable> expired) {
    Raised last = interrupts.delivered;
    Raised sent = fired;
    boolean own =
        sent != null
            && Edges.causesOf(thrown)
                .anyMatch(
                    cause -> cause == sent.exception || cause instanceof InterruptedException);
    boolean foreign =
        (last != null && last != fired && thrown == last.exception)
            || (thrown instanceof Error && !own);
    Throwable outcome = Edges.supersede(self, thrown);
    if (fired == null || foreign || outcome != thrown) {
      return outcome;
    }
    if (isLeftToTheBlock()) {
      // A checked one is wrapped on its way out of a fiber or a generator.
      boolean wrapped =
          thrown instanceof CompletionException && thrown.getCause() == fired.exception;
      return wrapped ? fired.exception : thrown;
    }
    Throwable exception = exception(expired);
    attach(thrown, exception);
    return exception;
  }

  /** Attaches what the body threw, but not the errors of time limits, which say nothing more. */
  private static void attach(Throwable thrown, Throwable exception) {
    if (thrown instanceof TimeLimitError) {
      Arrays.stream(thrown.getSuppressed())
          .filter(detail -> !(detail instanceof TimeLimitError))
          .forEach(exception::addSuppressed);
    } else if (thrown != exception) {
      exception.addSuppressed(thrown);
    }
  }
}
