package dev.rubato.internal.copy;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Numbers objects by identity as they are met, and keeps the copy of each.
 *
 * <p>The first few are searched in order, because an object's first identity hash is a call into
 * the JVM that costs more than copying it, and most messages are new and small.
 */
final class IdentityTable {
  private static final int SEARCHED_IN_ORDER = 8;
  private static final int[] NO_SLOTS = {};

  /** Each original, followed by its copy. */
  private @Nullable Object[] pairs = new Object[2 * SEARCHED_IN_ORDER];

  /** Open addressing, at most a quarter full: an entry's number plus one, or zero. */
  private int[] slots = NO_SLOTS;

  private final int expected;
  private int size;

  IdentityTable(int expected) {
    this.expected = expected;
  }

  int size() {
    return size;
  }

  /** Returns the number of a new entry, or the complement of the number that the object has. */
  int enter(Object original) {
    if (2 * size == pairs.length) {
      grow();
    }
    int[] table = slots;
    if (table.length == 0) {
      for (int entry = 0; entry < size; entry++) {
        if (pairs[2 * entry] == original) {
          return ~entry;
        }
      }
    } else {
      int mask = table.length - 1;
      int i = System.identityHashCode(original) & mask;
      for (; table[i] != 0; i = (i + 1) & mask) {
        if (pairs[2 * (table[i] - 1)] == original) {
          return ~(table[i] - 1);
        }
      }
      table[i] = size + 1;
    }
    pairs[2 * size] = original;
    return size++;
  }

  @Nullable Object original(int entry) {
    return pairs[2 * entry];
  }

  @Nullable Object copy(int entry) {
    return pairs[2 * entry + 1];
  }

  void setCopy(int entry, Object copy) {
    pairs[2 * entry + 1] = copy;
  }

  private void grow() {
    int capacity = Math.max(expected, size * (size < 1 << 16 ? 4 : 2));
    pairs = Arrays.copyOf(pairs, 2 * capacity);
    int[] table = new int[Integer.highestOneBit(capacity - 1) * 8];
    int mask = table.length - 1;
    for (int entry = 0; entry < size; entry++) {
      int i = System.identityHashCode(pairs[2 * entry]) & mask;
      while (table[i] != 0) {
        i = (i + 1) & mask;
      }
      table[i] = entry + 1;
    }
    slots = table;
  }
}
