package dev.rubato.internal.engine.carrier;

import dev.rubato.internal.engine.support.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** One carrier's strands that may run, oldest first. Only it adds; any thread may take. */
final class RunQueue {
  private static final int CAPACITY = 1 << 10;

  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
  private static final VarHandle TAKEN = Handles.field(LOOKUP, "taken", long.class);
  private static final VarHandle ADDED = Handles.field(LOOKUP, "added", long.class);

  /** Only the owner writes these, and never one from {@link #taken} up to {@link #added}. */
  private final @Nullable Ready[] places = new Ready[CAPACITY];

  /** Counts the strands taken. Whoever raises it has taken the strand that it read there before. */
  private volatile long taken;

  /** Counts the strands added. Raising it publishes one. */
  private volatile long added;

  /** Counts the places that the owner has emptied again, so that they keep no strand alive. */
  private long cleared;

  /** A guess, but never too low for the owner, and never negative. */
  int size() {
    return (int) Math.max(0, (long) ADDED.getOpaque(this) - (long) TAKEN.getOpaque(this));
  }

  /** For the owner. Returns false if the queue is full. */
  boolean offer(Ready strand) {
    long end = (long) ADDED.getOpaque(this);
    if (end - cleared == CAPACITY) {
      clearUpTo(taken);
      if (end - cleared == CAPACITY) {
        return false;
      }
    }
    places[placeOf(end)] = strand;
    ADDED.setRelease(this, end + 1);
    return true;
  }

  /** For any thread. Returns null if the queue is empty. */
  @Nullable Ready steal() {
    for (long first = taken; first != added; first = taken) {
      Ready strand = places[placeOf(first)];
      if (TAKEN.compareAndSet(this, first, first + 1)) {
        return strand;
      }
    }
    return null;
  }

  /** As {@link #steal}, for the owner. */
  @Nullable Ready poll() {
    long end = (long) ADDED.getOpaque(this);
    long first = (long) TAKEN.getOpaque(this);
    while (first != end && !TAKEN.compareAndSet(this, first, first + 1)) {
      first = taken;
    }
    if (first == end) {
      clearUpTo(taken);
      return null;
    }
    Ready strand = places[placeOf(first)];
    clearUpTo(first + 1);
    return strand;
  }

  private void clearUpTo(long end) {
    for (; cleared < end; cleared++) {
      places[placeOf(cleared)] = null;
    }
  }

  private static int placeOf(long count) {
    return (int) count & (CAPACITY - 1);
  }
}
