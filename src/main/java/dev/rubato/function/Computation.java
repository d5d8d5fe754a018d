package dev.rubato.function;

import org.jspecify.annotations.Nullable;

/**
 * A block that runs for its caller and gives a result. What it throws reaches the caller with its
 * type intact. Ruby's block.
 *
 * @param <T> the result
 * @param <X> the checked exception, which the compiler infers
 */
@FunctionalInterface
public interface Computation<T extends @Nullable Object, X extends Exception> {
  /** Runs the block. */
  T compute() throws X;
}
