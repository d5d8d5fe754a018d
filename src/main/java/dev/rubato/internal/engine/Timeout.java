package dev.rubato.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.TimeLimitError;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Computation;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One time limit on one body. Its timer is a thread, so that it follows a simulation's clock. */
public final class Timeout {
  private final Context self;
  private final Track track;
  private final int depth;
  private final int shields;
  private final Completion cancelled = new Completion();

  // Guarded by the lock of the track's interrupts, so that the timer cannot fire once the body is
  // over. This object's monitor would not do: only a lambda shares it, and C2 has been seen to take
  // it for thread-local and drop the lock.
  private boolean over;
  private @Nullable Raised expiry;

  private Timeout(Context self) {
    this.self = self;
    track = self.track;
    depth = self.timeLimits;
    shields = track.interrupts.shields();
  }

  /**
   * Runs the body, and throws a {@link TimeoutExpiredException} if the time passes first.
   *
   * @param onExpiry runs just before that
   */
  public static <T extends @Nullable Object, X extends Exception> T call(
      Duration limit, Computation<T, X> body, Runnable onExpiry) throws X {
    requireNonNull(body, "body");
    Supplier<RuntimeException> expired =
        () -> {
          onExpiry.run();
          return new TimeoutExpiredException("the block did not finish within " + limit);
        };
    if (!limit.isPositive()) {
      throw expired.get();
    }

    Context self = Context.self();
    Timeout timeout = new Timeout(self);
    self.timeLimits++; // Before anything can look at this frame.
    try {
      Context.enter(body);
      return timeout.run(Times.nanos(limit), body, expired);
    } finally {
      self.timeLimits--;
    }
  }

  private <T extends @Nullable Object, X extends Exception> T run(
      long nanos, Computation<T, X> body, Supplier<RuntimeException> expired) throws X {
    long began = Edges.now();
    start(nanos);
    T result;
    try {
      result = body.compute();
    } catch (Throwable thrown) {
      throw Failures.sneak(outcomeOf(thrown, expired));
    }
    Raised fired = stop();
    Edges.throwIfCutShort(self, began);
    // A body that returned undisturbed keeps its result, which may be a message that it took.
    if (fired != null && fired.mayHaveCutShort()) {
      throw expired.get();
    }
    return result;
  }

  /** Another raise, or an outer time limit, goes on to its own edge. */
  private Throwable outcomeOf(Throwable thrown, Supplier<RuntimeException> expired) {
    Raised fired = stop();
    Raised last = track.interrupts.delivered;
    boolean own = fired != null && thrown == fired.exception;
    boolean foreign =
        !own && (thrown instanceof Error || (last != null && thrown == last.exception));
    Throwable outcome = Edges.supersede(self, thrown);
    if (fired == null || foreign || outcome != thrown) {
      return outcome;
    }
    RuntimeException exception = expired.get();
    attach(thrown, exception);
    return exception;
  }

  /** Attaches what the body threw, but not the errors of time limits, which say nothing more. */
  private static void attach(Throwable thrown, RuntimeException exception) {
    if (thrown instanceof TimeLimitError) {
      Arrays.stream(thrown.getSuppressed())
          .filter(detail -> !(detail instanceof TimeLimitError))
          .forEach(exception::addSuppressed);
    } else {
      exception.addSuppressed(thrown);
    }
  }

  private void start(long nanos) {
    if (track.gate != null) {
      track.gate.timeoutBegan(track, nanos);
    }
    long begun = self.nanoTime();
    ManagedThread.timerOf(self.home)
        .start(
            () -> {
              Context timer = Context.self();
              while (true) {
                try {
                  fireUnlessCancelled(timer, nanos - (timer.nanoTime() - begun));
                  return null;
                } catch (OutOfMemoryError passing) {
                  Failures.awaitMemory();
                }
              }
            },
            timer -> {
              if (timer.failure() != null) {
                fire(); // A shutdown has killed it, and nothing else would end the body.
              }
            });
    track.timeouts++;
  }

  private void fireUnlessCancelled(Context timer, long nanos) {
    if (!Source.awaitAny(timer, List.of(cancelled), nanos, Patience.KILLABLE)) {
      timer.access(self.home.primitive());
      fire();
    }
  }

  private void fire() {
    track.interrupts.lock();
    try {
      if (!over && expiry == null) {
        Raised raised = new Raised(new TimeLimitError(), self, depth, shields);
        track.interrupts.raise(raised);
        expiry = raised;
      }
    } finally {
      track.interrupts.unlock();
    }
  }

  /** Stops the timer and leaves no interrupt behind. Returns the expiry, if there was one. */
  private @Nullable Raised stop() {

    track.timeouts--;
    Raised fired;
    track.interrupts.lock();
    try {
      over = true;
      fired = expiry;
    } finally {
      track.interrupts.unlock();
    }
    if (fired != null) {
      track.interrupts.withdraw(self, fired);
    }

    cancelled.complete();
    return fired;
  }
}
