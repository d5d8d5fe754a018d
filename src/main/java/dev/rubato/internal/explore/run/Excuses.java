package dev.rubato.internal.explore.run;

import dev.rubato.internal.explore.load.ThreadSafety;
import dev.rubato.internal.explore.run.Detector.Access;
import dev.rubato.internal.explore.run.Detector.Race;
import dev.rubato.internal.weave.ClassEvidence;
import dev.rubato.internal.weave.Site;
import dev.rubato.internal.weave.Site.Trait;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells the races that a library runs on purpose from those that show it to be unsafe. Threads
 * still switch at an excused race, so any harm that it does to the outcome is found.
 */
final class Excuses implements BiPredicate<Race, Cell> {
  private static final Set<String> SIZE_HINTS = Set.of("size", "isEmpty");

  private static final Set<String> LOOKUPS = Set.of("get", "containsKey");

  /** A race of two writes, of which the later has yet to store its value. */
  private record Rewrite(Race race, Cell cell, @Nullable Object earlierValue) {}

  private final Execution run;
  private final List<Rewrite> rewrites = new ArrayList<>(0);

  /** For a reader and a writer, the time of the last excused write that the reader has seen. */
  private final Map<List<ExploredThread>, Integer> seen = new HashMap<>();

  Excuses(Execution run) {
    this.run = run;
  }

  /** Tells whether to pass over a race, if only until {@link #settle}. */
  @Override
  public boolean test(Race race, Cell cell) {
    Access earlier = race.earlier();
    Access later = race.later();
    if (earlier.site().is(Trait.UNSURE) || later.site().is(Trait.UNSURE)) {
      Site call = (earlier.site().is(Trait.UNSURE) ? earlier : later).site();
      run.code.noteGap(
          "%s at %s may use an element that another thread writes in no order with it"
              .formatted(ObjectNames.operation(call), call));
      return true;
    }
    if (run.version() == 1) { // Its tokens end at the races that it knows, and at no others.
      Object target = race.target();
      return target != null && ThreadSafety.isSafeInVersion1(target);
    }
    if (!run.code.isInLibrary(earlier.site()) || !run.code.isInLibrary(later.site())) {
      return false;
    }
    String reason = earlier.writes() && later.writes() ? ofWrites(race) : ofRead(race);
    if (reason != null) {
      note(race, reason);
      if (!later.writes()) {
        seen.merge(List.of(later.thread(), earlier.thread()), earlier.time(), Math::max);
      }
      return true;
    }
    if (earlier.writes() && later.writes() && !isCall(race)) {
      rewrites.add(new Rewrite(race, cell, valueOf(race, cell)));
      return true;
    }
    return false;
  }

  /** Returns a race of the step that has ended, in which two writers stored different values. */
  @Nullable Race settle() {
    while (!rewrites.isEmpty()) {
      Rewrite rewrite = rewrites.removeLast();
      Object before = rewrite.earlierValue;
      Object after = valueOf(rewrite.race, rewrite.cell);
      boolean isValue = before != null && before.getClass().getPackageName().equals("java.lang");
      if (before != after && !(isValue && Objects.equals(before, after))) {
        return rewrite.race;
      }
      note(rewrite.race, "its writers store equal values");
    }
    return null;
  }

  private @Nullable String ofRead(Race race) {
    Access write = race.earlier().writes() ? race.earlier() : race.later();
    Access read = race.earlier().writes() ? race.later() : race.earlier();
    if (write.time() < seen.getOrDefault(List.of(read.thread(), write.thread()), 0)) {
      return "it is published through another excused race";
    }
    ClassEvidence evidence = run.code.weaver.evidence;
    String query = read.site().member.name();
    if (isCall(race) && !SIZE_HINTS.contains(query)) {
      boolean checksTwice =
          read.site().member.owner().endsWith("Map")
              && LOOKUPS.contains(query)
              && evidence.takesLock(read.site());
      return checksTwice ? "a lookup without the lock comes before one with it" : null;
    }
    String reason = isCall(race) ? null : ofCache(write.site());
    boolean synchronizes =
        evidence.synchronizes(write.site().location.getClassName())
            || evidence.synchronizes(write.site().member.owner());
    return reason == null && synchronizes
        ? "a class that synchronises elsewhere reads it as a hint"
        : reason;
  }

  /** A number that is filled in twice must be the same both times, or it is a counter. */
  private @Nullable String ofWrites(Race race) {
    Site later = race.later().site();
    boolean isNumber = later.member.descriptor().length() == 1;
    return isCall(race) || isNumber || ofCache(race.earlier().site()) == null
        ? null
        : ofCache(later);
  }

  private @Nullable String ofCache(Site write) {
    ClassEvidence evidence = run.code.weaver.evidence;
    if (evidence.fillsCache(write)) {
      return "it caches a value at its first use";
    }
    return ObjectNames.isField(write) && evidence.holdsSnapshots(write.member)
        ? "one immutable object replaces another"
        : null;
  }

  private static boolean isCall(Race race) {
    return ObjectNames.isCall(race.earlier().site()) || ObjectNames.isCall(race.later().site());
  }

  private @Nullable Object valueOf(Race race, Cell cell) {
    Object target = race.target();
    if (target != null && target.getClass().isArray() && cell.key instanceof Integer index) {
      return index >= 0 && index < Array.getLength(target) ? Array.get(target, index) : null;
    }
    return run.trace.valueOf(race.later().site(), target);
  }

  private void note(Race race, String reason) {
    Site site = (race.earlier().writes() ? race.earlier() : race.later()).site();
    run.code.noteExcuse(
        ObjectNames.isField(site)
            ? site.member.simpleOwner() + "." + site.member.name()
            : ObjectNames.operation(site) + " at " + site,
        reason);
  }
}
