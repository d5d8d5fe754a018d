package dev.rubato.internal.engine.carrier;

import org.jspecify.annotations.Nullable;

/** Something that may run, and waits for a carrier: a strand, or a handler that has none. */
public interface Ready {
  /** Takes a turn on the calling carrier. Returns what became ready by its end, if anything. */
  @Nullable Ready runOn(Carrier carrier);
}
