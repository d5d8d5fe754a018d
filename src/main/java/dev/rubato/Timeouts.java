package dev.rubato;

import dev.rubato.error.TimeLimitError;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Action;
import dev.rubato.function.Computation;
import dev.rubato.internal.engine.life.Timeout;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Puts a time limit on a block that runs on the calling thread. Ruby's {@code Timeout}.
 *
 * <p>When the time has passed, the block is unwound as by {@link RubyThread#raise}, with a {@link
 * TimeLimitError} that only its own call stops. So limits nest, and code inside that swallows one
 * only delays it. A block that returns keeps its result unless the timeout cut one of its waits
 * short. Nothing is thrown, and no interrupt is left, after the call is over.
 */
public final class Timeouts {
  private Timeouts() {}

  /**
   * Returns the body's result.
   *
   * @throws TimeoutExpiredException if the time passed first, or was not positive to begin with
   */
  public static <T extends @Nullable Object, X extends Exception> T call(
      Duration limit, Computation<T, X> body) throws X {
    return Timeout.call(limit, body, () -> {});
  }

  /** As {@link #call}, for a body without a result. */
  public static <X extends Exception> void run(Duration limit, Action<X> body) throws X {
    call(limit, body.asComputation());
  }
}
