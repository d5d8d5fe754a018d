package dev.rubato.function;

import org.jspecify.annotations.Nullable;

/**
 * A block without a result. In Ruby, a block whose value is not used.
 *
 * @param <X> the checked exception, which the compiler infers
 */
@FunctionalInterface
public interface Action<X extends Exception> {
  /** Runs the block. */
  void run() throws X;

  /** Returns this block as a computation whose result is null. */
  default Computation<@Nullable Void, X> asComputation() {
    return () -> {
      run();
      return null;
    };
  }
}
