package dev.rubato.internal.explore;

import dev.rubato.internal.weave.Site;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Finds the first data race of an execution, with vector clocks: two accesses of one cell, at least
 * one a write, of which neither happens before the other.
 */
final class Detector {
  /** An ordinary access. The reads since the last write form a list, with one for each actor. */
  record Access(
      Actor actor, int time, Site site, boolean writes, int event, @Nullable Access next) {}

  /** Two unordered accesses to something in {@code target}, which is null for a static field. */
  record Race(Access earlier, Access later, @Nullable Object target) {}

  private @Nullable Race race;

  @Nullable Race race() {
    return race;
  }

  /** Checks an ordinary access, which the trace shows as the numbered event. */
  void check(
      Actor actor, Cell cell, boolean writes, Site site, @Nullable Object target, int event) {
    Access others = writes ? null : without(actor, cell.lastReads);
    Access access = new Access(actor, actor.clock[actor.id], site, writes, event, others);
    if (cell.lastWrite != null) {
      compare(cell.lastWrite, access, target);
    }
    if (writes) {
      for (Access read = cell.lastReads; read != null; read = read.next) {
        compare(read, access, target);
      }
      cell.lastWrite = access;
    }
    cell.lastReads = writes ? null : access;
  }

  static void acquire(Actor actor, Cell cell) {
    if (cell.released != null) {
      actor.clock = join(actor.clock, cell.released);
    }
  }

  static void release(Actor actor, Cell cell) {
    cell.released = cell.released == null ? actor.clock.clone() : join(cell.released, actor.clock);
    actor.clock[actor.id]++;
  }

  /** Orders all that one actor has done before all that the other will do. */
  static void order(Actor before, Actor after) {
    after.clock = join(after.clock, before.clock);
    before.clock[before.id]++;
  }

  /** Raises a clock to another, in place if it is long enough. */
  static int[] join(int[] clock, int[] other) {
    int[] joined = clock.length < other.length ? Arrays.copyOf(clock, other.length) : clock;
    for (int i = 0; i < other.length; i++) {
      joined[i] = Math.max(joined[i], other[i]);
    }
    return joined;
  }

  private void compare(Access earlier, Access later, @Nullable Object target) {
    int[] clock = later.actor.clock;
    int other = earlier.actor.id;
    if (race == null && (other >= clock.length || clock[other] < earlier.time)) {
      race = new Race(earlier, later, target);
    }
  }

  private static @Nullable Access without(Actor actor, @Nullable Access reads) {
    if (reads == null) {
      return null;
    }
    if (reads.actor == actor) {
      return reads.next;
    }
    Access rest = without(actor, reads.next);
    return rest == reads.next
        ? reads
        : new Access(reads.actor, reads.time, reads.site, false, reads.event, rest);
  }
}
