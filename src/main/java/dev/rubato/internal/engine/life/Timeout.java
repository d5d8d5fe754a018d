package dev.rubato.internal.engine.life;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.TimeLimitError;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Computation;
import dev.rubato.internal.engine.interrupt.Edges;
import dev.rubato.internal.engine.interrupt.Expiry;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Awaitable;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.SchedulerGate;
import dev.rubato.internal.engine.thread.Track;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One time limit on one body. Its timer is a thread, so that it follows a simulation's clock. */
public final class Timeout {
  private final Context self;
  private final Track track;
  private final Expiry expiry;
  private final Completion cancelled = new Completion();

  /** Makes the caller's own exception, if there is one. */
  private final @Nullable Supplier<? extends Throwable> own;

  private Timeout(Context self, @Nullable Supplier<? extends Throwable> own) {
    this.self = self;
    this.own = own;
    track = self.track();
    expiry = new Expiry(self);
  }

  /**
   * Runs the body, and throws a {@link TimeoutExpiredException} if the time passes first.
   *
   * @param own makes an exception to throw instead, which the body may catch
   * @param onExpiry runs just before that
   */
  public static <T extends @Nullable Object, X extends Exception> T call(
      Duration limit,
      @Nullable Supplier<? extends Throwable> own,
      Computation<T, X> body,
      Runnable onExpiry)
      throws X {
    requireNonNull(body, "body");
    Supplier<Throwable> expired =
        () -> {
          onExpiry.run();
          return own != null
              ? make(own)
              : new TimeoutExpiredException("the block did not finish within " + limit);
        };
    if (!limit.isPositive()) {
      throw Failures.sneak(expired.get());
    }

    Context self = Context.self();
    Timeout timeout = new Timeout(self, own);

    try {
      Context.enter(body);
      return timeout.run(Times.nanos(limit), body, expired);
    } finally {
      timeout.expiry.leave();
    }
  }

  private static Throwable make(Supplier<? extends @Nullable Throwable> own) {
    try {
      return requireNonNull(own.get(), "the time passed, and the supplier gave no exception");
    } catch (RuntimeException | Error instead) {
      return instead;
    }
  }

  private <T extends @Nullable Object, X extends Exception> T run(
      long nanos, Computation<T, X> body, Supplier<Throwable> expired) throws X {
    long began = Edges.now();
    start(nanos);
    T result;
    try {
      result = body.compute();
    } catch (Throwable thrown) {
      stop();
      throw Failures.sneak(expiry.outcomeOf(thrown, expired));
    }
    stop();
    Edges.throwIfCutShort(self, began);
    if (expiry.hasCutShort()) {
      throw Failures.sneak(expiry.exception(expired));
    }
    return result;
  }

  private void start(long nanos) {
    SchedulerGate gate = track.gate();
    if (gate != null) {
      gate.timeoutBegan(track, nanos);
    }
    long begun = self.nanoTime();
    ManagedThread.timerOf(self.home())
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
                // A shutdown has killed it, and nothing else would end the body.
                expiry.fire(new TimeLimitError());
              }
            });
    track.timeouts++;
  }

  private void fireUnlessCancelled(Context timer, long nanos) {
    if (!Awaitable.awaitAny(timer, List.of(cancelled), nanos, Patience.KILLABLE)) {
      Throwable exception = own == null ? new TimeLimitError() : make(() -> locate(own.get()));
      timer.access(self.home().primitive());
      expiry.fire(exception);
    }
  }

  /** Makes an exception from the timer show where the body is. */
  private @Nullable Throwable locate(@Nullable Throwable exception) {
    if (exception != null) {
      exception.setStackTrace(track.running().backtrace().toArray(StackTraceElement[]::new));
    }
    return exception;
  }

  private void stop() {
    track.timeouts--;
    expiry.disarm();
    cancelled.complete();
  }
}
