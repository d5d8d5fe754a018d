package dev.rubato.internal.copy;

import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** A weak reference that holds on, since nothing else in its message holds what it refers to. */
final class Pinned extends WeakReference<@Nullable Object> {
  @SuppressWarnings("UnusedVariable") // It is there for the collector.
  private final @Nullable Object referent;

  Pinned(@Nullable Object referent) {
    super(referent);
    this.referent = referent;
  }
}
