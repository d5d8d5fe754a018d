package dev.rubato.internal.explore.model;

import dev.rubato.internal.weave.Probe;
import org.jspecify.annotations.Nullable;

/** Stands between woven code and a method that is not woven. */
@FunctionalInterface
interface Model {
  /** Takes the call's steps, and returns its result or {@link Probe#PROCEED}. */
  @Nullable Object apply(Call call) throws Throwable;
}
