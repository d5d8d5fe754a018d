package dev.rubato.internal.engine.carrier;

import org.jspecify.annotations.Nullable;

/**
 * One of the {@link Alarms}. It is also their node, so that keeping them in order needs no memory:
 * first in a stack of arrivals, linked by {@link #right}, and then in a leftist heap.
 */
public final class Alarm {
  final long time;

  /** The thread to unpark or the step to take. Null once it is cancelled. */
  volatile @Nullable Object target;

  // The rest is the ringer's, once the alarm has arrived.

  /** Orders the alarms of one time as they were set. It may overflow. */
  long number;

  /**
   * The length of the way down to the right, which is never longer than that to the left. Zero
   * outside the heap, which other threads take as a hint.
   */
  int rank;

  @Nullable Alarm left;
  @Nullable Alarm right;

  Alarm(long time, Object target) {
    this.time = time;
    this.target = target;
  }

  /** Returns a heap with this alarm in it, whose former links are forgotten. */
  @Nullable Alarm addTo(@Nullable Alarm heap) {
    left = null;
    right = null;
    rank = 1;
    return merge(heap, this);
  }

  /** For the root of a heap: returns the heap of all the others. */
  @Nullable Alarm remove() {
    Alarm rest = merge(left, right);
    left = null; // Or a dead alarm in the old generation would keep young ones.
    right = null;
    rank = 0;
    return rest;
  }

  private static @Nullable Alarm merge(@Nullable Alarm one, @Nullable Alarm other) {
    if (one == null || other == null) {
      return one == null ? other : one;
    }
    boolean first = one.time != other.time ? one.time < other.time : one.number - other.number < 0;
    Alarm root = first ? one : other;
    Alarm merged = merge(root.right, first ? other : one);
    if (rankOf(root.left) < rankOf(merged)) {
      root.right = root.left;
      root.left = merged;
    } else if (root.right != merged) {
      root.right = merged;
    }
    root.rank = rankOf(root.right) + 1;
    return root;
  }

  private static int rankOf(@Nullable Alarm alarm) {
    return alarm == null ? 0 : alarm.rank;
  }
}
