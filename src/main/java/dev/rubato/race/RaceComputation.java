package dev.rubato.race;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A {@link RaceAction} with a result. Ruby has no equivalent.
 *
 * @param <T> the result, which should be plain data that defines {@code equals}
 */
@FunctionalInterface
public interface RaceComputation<T extends @Nullable Object> extends Serializable {
  /** Runs the body once. */
  T compute() throws Exception;
}
