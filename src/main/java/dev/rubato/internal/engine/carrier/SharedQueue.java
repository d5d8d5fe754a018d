package dev.rubato.internal.engine.carrier;

import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Times;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The strands that any carrier may run. Timers go first, then those that have woken, and last those
 * that have used up a turn on a carrier. So a crowd that computes delays a wake-up by one turn.
 */
final class SharedQueue {
  /** The turn of a strand that computes while only others like it wait. */
  static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  /** The turn shrinks with each strand that has woken, up to this many. */
  private static final int CROWD = 15;

  private final Queue<Mountable> timers = new ConcurrentLinkedQueue<>();
  private final Queue<Mountable> woken = new ConcurrentLinkedQueue<>();
  private final Queue<Mountable> spent = new ConcurrentLinkedQueue<>();

  /** When a spent strand last moved up. Only the watchdog uses it. */
  private long promotedAt;

  /** Waits for memory if need be, as the JDK does: the strand may hold a lock. */
  void add(Mountable strand) {
    Queue<Mountable> queue = strand.spent ? spent : strand.urgent ? timers : woken;
    while (true) {
      try {
        queue.add(strand);
        return;
      } catch (OutOfMemoryError passing) {
        Failures.awaitMemory();
      }
    }
  }

  /** Takes a strand that is not spent. */
  @Nullable Mountable pollWoken() {
    Mountable timer = timers.poll();
    return timer != null ? timer : woken.poll();
  }

  /** Takes any strand, for a carrier that has nothing else to do. */
  @Nullable Mountable poll() {
    Mountable strand = pollWoken();
    return strand != null ? strand : spent.poll();
  }

  boolean hasWoken() {
    return !woken.isEmpty() || !timers.isEmpty();
  }

  boolean isEmpty() {
    return !hasWoken() && spent.isEmpty();
  }

  /** Keeps a stream of wake-ups from starving the spent. For the watchdog. */
  void promote(long now) {
    Mountable oldest = now - promotedAt >= 2 * SLICE_NANOS ? spent.poll() : null;
    if (oldest != null) {
      promotedAt = now;
      oldest.spent = false;
      add(oldest);
    }
  }

  /** Returns how long a strand may keep its carrier, with those that are waiting now. */
  long sliceNanos() {
    if (!hasWoken()) {
      return spent.isEmpty() ? Times.FOREVER : SLICE_NANOS;
    }
    try {
      int waiting = timers.isEmpty() ? 0 : CROWD;
      for (Iterator<Mountable> all = woken.iterator();
          waiting < CROWD && all.hasNext();
          all.next()) {
        waiting++;
      }
      return SLICE_NANOS / (1 + waiting);
    } catch (OutOfMemoryError noRoomToCount) {
      return SLICE_NANOS;
    }
  }
}
