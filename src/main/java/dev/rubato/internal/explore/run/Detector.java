package dev.rubato.internal.explore.run;

import dev.rubato.internal.weave.Site;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Finds the first data race of an execution, with vector clocks: two accesses of one cell, at least
 * one a write, of which neither happens before the other.
 */
public final class Detector {
  /** An ordinary access. The reads since the last write form a list, with one for each thread. */
  public record Access(
      ExploredThread thread,
      int time,
      Site site,
      boolean writes,
      int event,
      @Nullable Access next) {}

  /** Two unordered accesses to something in {@code target}, which is null for a static field. */
  public record Race(Access earlier, Access later, @Nullable Object target) {}

  private Detector() {}

  /** Checks an ordinary access, which the trace shows as the numbered event. */
  static @Nullable Race check(
      ExploredThread thread,
      Cell cell,
      boolean writes,
      Site site,
      @Nullable Object target,
      int event) {
    Access others = writes ? null : without(thread, cell.lastReads);
    Access access = new Access(thread, thread.clock[thread.id], site, writes, event, others);
    if (cell.lastWrite != null && !precedes(cell.lastWrite, thread)) {
      return new Race(cell.lastWrite, access, target);
    }
    if (writes) {
      for (Access read = cell.lastReads; read != null; read = read.next) {
        if (!precedes(read, thread)) {
          return new Race(read, access, target);
        }
      }
      cell.lastWrite = access;
    }
    cell.lastReads = writes ? null : access;
    return null;
  }

  static void acquire(ExploredThread thread, Cell cell) {
    if (cell.released != null) {
      thread.clock = join(thread.clock, cell.released);
    }
  }

  static void release(ExploredThread thread, Cell cell) {
    cell.released =
        cell.released == null ? thread.clock.clone() : join(cell.released, thread.clock);
    thread.clock[thread.id]++;
  }

  /** Orders all that one thread has done before all that the other will do. */
  public static void order(ExploredThread before, ExploredThread after) {
    after.clock = join(after.clock, before.clock);
    before.clock[before.id]++;
  }

  /** Raises a clock to another, in place if it is long enough. */
  public static int[] join(int[] clock, int[] other) {
    int[] joined = clock.length < other.length ? Arrays.copyOf(clock, other.length) : clock;
    for (int i = 0; i < other.length; i++) {
      joined[i] = Math.max(joined[i], other[i]);
    }
    return joined;
  }

  private static boolean precedes(Access earlier, ExploredThread thread) {
    int other = earlier.thread.id;
    return other < thread.clock.length && thread.clock[other] >= earlier.time;
  }

  private static @Nullable Access without(ExploredThread thread, @Nullable Access reads) {
    if (reads == null) {
      return null;
    }
    if (reads.thread == thread) {
      return reads.next;
    }
    Access rest = without(thread, reads.next);
    return rest == reads.next
        ? reads
        : new Access(reads.thread, reads.time, reads.site, false, reads.event, rest);
  }
}
