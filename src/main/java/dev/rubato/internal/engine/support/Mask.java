package dev.rubato.internal.engine.support;

import org.jspecify.annotations.Nullable;

/**
 * When exceptions of one type may be thrown in a fiber, and the masks that it is nested in.
 *
 * @param type the exceptions that this mask is for
 * @param timing when they may be thrown
 * @param outer the enclosing mask, which decides for other types
 */
public record Mask(Class<? extends Throwable> type, Timing timing, @Nullable Mask outer) {
  /** In rising order of urgency. */
  public enum Timing {
    NEVER,
    ON_BLOCKING,
    IMMEDIATE
  }
}
