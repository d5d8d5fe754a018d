package dev.rubato.internal.explore.search;

import java.util.Arrays;

/**
 * The cells that a step touched, in a form that outlives its execution. Cells are known by their
 * numbers; one that had no number before the step may get any later number next time.
 */
final class Footprint {
  /** Each is a cell's number, doubled, plus one for a write. */
  private int[] entries = new int[2];

  private int length;
  private int numbered;
  private boolean everything;

  /** Starts the footprint of a step before which this many cells have a number. */
  Footprint reset(int alreadyNumbered) {
    numbered = alreadyNumbered;
    length = 0;
    everything = false;
    return this;
  }

  void add(int cell, boolean writes) {
    if (length > 0 && entries[length - 1] >> 1 == cell) {
      entries[length - 1] |= writes ? 1 : 0;
      return;
    }
    if (length == entries.length) {
      entries = Arrays.copyOf(entries, 2 * length);
    }
    entries[length++] = cell << 1 | (writes ? 1 : 0);
  }

  void addEverything() {
    everything = true;
  }

  boolean isEverything() {
    return everything;
  }

  /** Tells whether this step, from an earlier execution, surely commutes with a present one. */
  boolean commutesWith(Footprint present) {
    if (everything || present.everything) {
      return false;
    }
    for (int i = 0; i < length; i++) {
      for (int j = 0; j < present.length; j++) {
        if (((entries[i] | present.entries[j]) & 1) != 0
            && mayBeSame(entries[i] >> 1, present.entries[j] >> 1)) {
          return false;
        }
      }
    }
    return true;
  }

  private boolean mayBeSame(int mine, int theirs) {
    return mine < numbered ? mine == theirs : theirs >= numbered;
  }
}
