package dev.rubato.internal.explore.search;

import dev.rubato.internal.weave.Site;
import org.jspecify.annotations.Nullable;

/** A choice on the path of {@link Dpor}, and the step that followed it. */
final class ChoicePoint {
  final int index;

  /** True for the choice of a waiter, which happens inside the step before it. */
  boolean isPick;

  int thread;
  @Nullable Site site;
  long enabled;
  long toTry;

  /** Those whose next step has been tried here, or earlier with nothing relevant since. */
  long asleep;

  @Nullable Footprint[] sleepers = new Footprint[0];
  Footprint footprint = new Footprint();

  /** For each thread, one more than the index of its last step that must precede this one. */
  int[] clock = new int[0];

  ChoicePoint(int index) {
    this.index = index;
  }

  boolean follows(ChoicePoint earlier) {
    return earlier.thread < clock.length && clock[earlier.thread] > earlier.index;
  }
}
