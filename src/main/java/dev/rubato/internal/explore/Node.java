package dev.rubato.internal.explore;

import dev.rubato.internal.weave.Site;
import org.jspecify.annotations.Nullable;

/** A choice on the path of {@link Dpor}, and the step that followed it. */
final class Node {
  final int index;

  /** True for the choice of a waiter, which happens inside the step before it. */
  boolean isPick;

  int actor;
  @Nullable Site site;
  long enabled;
  long toTry;

  /** Those whose next step has been tried here, or earlier with nothing relevant since. */
  long asleep;

  @Nullable Footprint[] sleepers = new Footprint[0];
  Footprint footprint = new Footprint();

  /** For each actor, one more than the index of its last step that must precede this one. */
  int[] clock = new int[0];

  Node(int index) {
    this.index = index;
  }

  boolean follows(Node earlier) {
    return earlier.actor < clock.length && clock[earlier.actor] > earlier.index;
  }
}
