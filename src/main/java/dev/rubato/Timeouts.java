package dev.rubato;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.TimeLimitError;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Action;
import dev.rubato.function.Computation;
import dev.rubato.internal.engine.life.Timeout;
import dev.rubato.internal.engine.sync.Initialisers;
import java.time.Duration;
import java.util.function.Supplier;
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
    return Timeout.call(limit, null, body, () -> {});
  }

  /**
   * Returns the body's result, or {@linkplain RubyThread#raise raises} the caller's own exception
   * in it when the time has passed. As in Ruby, the body may catch that and go on, and then has no
   * limit left. A wait in JDK code throws the JDK's exception first, which this one replaces as it
   * leaves the body.
   *
   * @param exception is called only if the time passes, and then on a timer's thread, beside the
   *     body. The result gets the body's stack trace. What it throws is raised instead.
   */
  public static <T extends @Nullable Object, X extends Exception, E extends Throwable> T call(
      Duration limit, Supplier<E> exception, Computation<T, X> body) throws X, E {
    Initialisers.refuse(requireNonNull(exception, "exception"));
    return Timeout.call(limit, exception, body, () -> {});
  }

  /** As {@link #call(Duration, Computation)}, for a body without a result. */
  public static <X extends Exception> void run(Duration limit, Action<X> body) throws X {
    call(limit, body.asComputation());
  }

  /** As {@link #call(Duration, Supplier, Computation)}, for a body without a result. */
  public static <X extends Exception, E extends Throwable> void run(
      Duration limit, Supplier<E> exception, Action<X> body) throws X, E {
    call(limit, exception, body.asComputation());
  }
}
