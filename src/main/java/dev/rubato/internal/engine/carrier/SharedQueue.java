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

  private final Queue<Ready> timers = new ConcurrentLinkedQueue<>();
  private final Queue<Ready> woken = new ConcurrentLinkedQueue<>();
  private final Queue<Ready> spent = new ConcurrentLinkedQueue<>();

  /** When a spent strand last moved up. Only the watchdog uses it. */
  private long promotedAt;

  /** Waits for memory if need be, as the JDK does: the strand may hold a lock. */
  void add(Ready strand) {
    Queue<Ready> queue = woken;
    if (strand instanceof Mountable mount) {
      queue = mount.spent ? spent : mount.urgent ? timers : woken;
    }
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
  @Nullable Ready pollWoken() {
    Ready timer = timers.poll();
    return timer != null ? timer : woken.poll();
  }

  /** Takes any strand, for a carrier that has nothing else to do. */
  @Nullable Ready poll() {
    Ready strand = pollWoken();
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
    Ready oldest = now - promotedAt >= 2 * SLICE_NANOS ? spent.poll() : null;
    if (oldest instanceof Mountable mount) {
      promotedAt = now;
      mount.spent = false;
      add(mount);
    }
  }

  /** Returns how long a strand may keep its carrier, with those that are waiting now. */
  long sliceNanos() {
    if (!hasWoken()) {
      return spent.isEmpty() ? Times.FOREVER : SLICE_NANOS;
    }
    try {
      int waiting = timers.isEmpty() ? 0 : CROWD;
      for (Iterator<Ready> all = woken.iterator(); waiting < CROWD && all.hasNext(); all.next()) {
        waiting++;
      }
      return SLICE_NANOS / (1 + waiting);
    } catch (OutOfMemoryError noRoomToCount) {
      return SLICE_NANOS;
    }
  }
}
