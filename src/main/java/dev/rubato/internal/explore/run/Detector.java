package dev.rubato.internal.explore.run;

import dev.rubato.internal.weave.Site;
import java.util.Arrays;
import java.util.function.BiPredicate;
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

  /** Checks and records an ordinary access, which the trace shows as the numbered event. */
  static @Nullable Race check(
      ExploredThread thread,
      Cell cell,
      boolean writes,
      Site site,
      @Nullable Object target,
      int event,
      BiPredicate<Race, Cell> excuses) {
    if (writes && site.is(Site.Trait.LIBRARY)) {
      thread.clock[thread.id]++; // An excused write publishes only what came before it.
    }
    Access others = writes ? null : without(thread, cell.lastReads);
    Access access = new Access(thread, thread.clock[thread.id], site, writes, event, others);
    Race race = find(access, cell, target, excuses);
    if (writes) {
      cell.lastWrite = access;
    }
    cell.lastReads = writes ? null : access;
    return race;
  }

  /** Returns a race between an access and those that a cell has had. */
  static @Nullable Race find(
      Access access, Cell cell, @Nullable Object target, BiPredicate<Race, Cell> excuses) {
    Race race = between(cell.lastWrite, access, cell, target, excuses);
    Access read = access.writes ? cell.lastReads : null;
    for (; read != null && race == null; read = read.next) {
      race = between(read, access, cell, target, excuses);
    }
    return race;
  }

  private static @Nullable Race between(
      @Nullable Access earlier,
      Access later,
      Cell cell,
      @Nullable Object target,
      BiPredicate<Race, Cell> excuses) {
    if (earlier == null || precedes(earlier, later.thread)) {
      return null;
    }
    Race race = new Race(earlier, later, target);
    return excuses.test(race, cell) ? null : race;
  }

  /** Gives an element's new cell the accesses of a span that covers it. */
  static void inherit(Cell element, Cell span) {
    element.lastWrite = span.lastWrite == null ? element.lastWrite : span.lastWrite;
    for (Access read = span.lastReads; read != null; read = read.next) {
      Access others = without(read.thread, element.lastReads);
      element.lastReads = new Access(read.thread, read.time, read.site, false, read.event, others);
    }
  }

  /** Lets a read or write that orders nothing by itself take part in the thread's fences. */
  static void relaxed(ExploredThread thread, Cell cell, boolean writes) {
    if (writes && thread.fenced != null) {
      cell.released = joinInto(cell.released, thread.fenced);
    } else if (!writes && cell.released != null) {
      thread.glimpsed = joinInto(thread.glimpsed, cell.released);
    }
  }

  public static void fence(ExploredThread thread, boolean acquires, boolean releases) {
    if (acquires && thread.glimpsed != null) {
      thread.clock = join(thread.clock, thread.glimpsed);
    }
    if (releases) {
      thread.fenced = thread.clock.clone();
      thread.clock[thread.id]++;
    }
  }

  private static int[] joinInto(int @Nullable [] clock, int[] other) {
    return clock == null ? other.clone() : join(clock, other);
  }

  static void acquire(ExploredThread thread, Cell cell) {
    if (cell.released != null) {
      thread.clock = join(thread.clock, cell.released);
    }
  }

  static void release(ExploredThread thread, Cell cell) {
    cell.released = joinInto(cell.released, thread.clock);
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
