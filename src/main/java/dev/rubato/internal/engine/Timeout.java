package dev.rubato.internal.engine;

import dev.rubato.function.Computation;
import dev.rubato.internal.engine.Context.Patience;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One time limit on one body. Its timer is a thread, so that it follows a simulation's clock. */
public final class Timeout {
  /** Unwinds the body. It is an error, and unique, so that only its own boundary stops it. */
  private static final class Expiry extends Error {
    private static final long serialVersionUID = 1L;

    Expiry() {
      super("a timeout has expired; let this error pass", null, true, false);
    }
  }

  private final Context self;
  private final Track track;
  private final int shields;
  private final Completion cancelled = new Completion();

  // Guarded by the lock of the track's interrupts, so that the timer cannot fire once the body is
  // over. This object's monitor would not do: only a lambda shares it, and C2 has been seen to take
  // it for thread-local and drop the lock.
  private boolean over;
  private @Nullable Expiry expiry;

  private Timeout(Context self) {
    this.self = self;
    track = self.track;
    shields = track.interrupts.shields();
  }

  /** Runs the body, and throws what {@code expired} gives if the time passes first. */
  public static <T extends @Nullable Object, X extends Exception> T call(
      long nanos, Computation<T, X> body, Supplier<RuntimeException> expired) throws X {
    Timeout timeout = new Timeout(Context.enter(body));
    timeout.start(nanos);
    T result;
    try {
      result = body.compute();
    } catch (Throwable thrown) {
      boolean fired = timeout.stop(true);
      // Another raise, or an outer timeout, goes on to its own boundary.
      boolean foreign =
          thrown != timeout.expiry
              && (thrown instanceof Error || thrown == timeout.track.interrupts.delivered);
      Throwable outcome = timeout.self.supersede(thrown);
      if (!fired || foreign || outcome != thrown) {
        throw Failures.sneak(outcome);
      }
      RuntimeException exception = expired.get();
      for (Throwable detail : thrown instanceof Expiry ? thrown.getSuppressed() : one(thrown)) {
        exception.addSuppressed(detail);
      }
      throw exception;
    }
    if (timeout.stop(false)) {
      throw expired.get();
    }
    return result;
  }

  private static Throwable[] one(Throwable thrown) {
    return new Throwable[] {thrown};
  }

  private void start(long nanos) {
    if (track.gate != null) {
      track.gate.timeoutBegan(track, nanos);
    }
    long begun = self.nanoTime();
    LogicalThread.timerOf(self.home)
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
      timer.access(self.home.end());
      fire();
    }
  }

  private void fire() {
    track.interrupts.lock();
    try {
      if (!over && expiry == null) {
        Expiry raised = new Expiry();
        track.interrupts.raise(raised, self, shields);
        expiry = raised;
      }
    } finally {
      track.interrupts.unlock();
    }
  }

  /**
   * Stops the timer and leaves no interrupt behind. Returns whether the timeout counts. It does not
   * for a body that returned undisturbed, whose result may be a message that it took.
   */
  private boolean stop(boolean bodyThrew) {
    track.timeouts--;
    Expiry fired;
    track.interrupts.lock();
    try {
      over = true;
      fired = expiry;
    } finally {
      track.interrupts.unlock();
    }
    boolean counts = false;
    if (fired != null) {
      Interrupts interrupts = track.interrupts;
      boolean disturbed = bodyThrew || interrupts.cutAWaitShort(self);
      counts = !interrupts.withdraw(self, fired) || disturbed;
    }
    cancelled.complete();
    return counts;
  }
}
