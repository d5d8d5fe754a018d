package dev.rubato.internal.copy;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Numbers objects by identity as they are met, and keeps the copy of each.
 *
 * <p>The first few are searched in order, because an object's first identity hash is a call into
 * the JVM that costs more than copying it, and most messages are new and small. The references lie
 * in pages, because G1 puts a huge array in the old generation, where every store costs a fence.
 */
final class IdentityTable {
  private static final int SEARCHED_IN_ORDER = 8;
  private static final int PAGE_BITS = 12;
  private static final int PAGE = 1 << PAGE_BITS;

  /** The expected size is believed up to this at once, or up to a multiple of the size so far. */
  private static final int BELIEVED_AT_ONCE = 1 << 18;

  private static final long BELIEVED_MULTIPLE = 16;

  private static final int[] NO_SLOTS = {};
  private static final @Nullable Object[][] NO_PAGES = {};

  /** Each original, followed by its copy. The first page grows until it is full size. */
  private @Nullable Object[] firstPage = new Object[2 * SEARCHED_IN_ORDER];

  private @Nullable Object[][] laterPages = NO_PAGES;

  /**
   * Open addressing. Under the mask, a slot has an entry's number plus one. Above it, it has the
   * rest of the hash, so that a collision seldom needs a look at a page.
   */
  private int[] slots = NO_SLOTS;

  private final int expected;
  private int capacity = SEARCHED_IN_ORDER;
  private int size;

  IdentityTable(int expected) {
    this.expected = expected;
  }

  int size() {
    return size;
  }

  /** Returns the number of a new entry, or the complement of the number that the object has. */
  int enter(Object original) {
    int[] table = slots;
    if (table.length == 0) {
      return enterInOrder(original);
    }
    int mask = table.length - 1;
    int hash = System.identityHashCode(original);
    int i = hash & mask;
    for (int slot = table[i]; slot != 0; slot = table[i]) {
      int entry = (slot & mask) - 1;
      if (((slot ^ hash) & ~mask) == 0 && original(entry) == original) {
        return ~entry;
      }
      i = (i + 1) & mask;
    }
    table[i] = (hash & ~mask) | (size + 1);
    return append(original);
  }

  boolean contains(Object original) {
    if (slots.length == 0) {
      return IntStream.range(0, size).anyMatch(entry -> original(entry) == original);
    }
    int mask = slots.length - 1;
    for (int i = System.identityHashCode(original) & mask; slots[i] != 0; i = (i + 1) & mask) {
      if (original((slots[i] & mask) - 1) == original) {
        return true;
      }
    }
    return false;
  }

  private int enterInOrder(Object original) {
    for (int entry = 0; entry < size; entry++) {
      if (firstPage[2 * entry] == original) {
        return ~entry;
      }
    }
    return append(original);
  }

  private int append(Object original) {
    int entry = size++;
    page(entry)[offset(entry)] = original;
    if (size == capacity) {
      grow();
    }
    return entry;
  }

  @Nullable Object original(int entry) {
    return page(entry)[offset(entry)];
  }

  @Nullable Object copy(int entry) {
    return page(entry)[offset(entry) + 1];
  }

  void setCopy(int entry, Object copy) {
    page(entry)[offset(entry) + 1] = copy;
  }

  private @Nullable Object[] page(int entry) {
    return entry < PAGE ? firstPage : laterPages[(entry >> PAGE_BITS) - 1];
  }

  private static int offset(int entry) {
    return 2 * (entry & (PAGE - 1));
  }

  private void grow() {
    int believed = (int) Math.min(expected, Math.max(BELIEVED_AT_ONCE, BELIEVED_MULTIPLE * size));
    int wanted = Math.max(believed + 1, size < PAGE ? 4 * size : size + 1);
    if (size < PAGE) {
      capacity = Math.min(wanted, PAGE);
      firstPage = Arrays.copyOf(firstPage, 2 * capacity);
    } else {
      int index = (size >> PAGE_BITS) - 1;
      if (index == laterPages.length) {
        laterPages = Arrays.copyOf(laterPages, 2 * index + 4);
      }
      laterPages[index] = new Object[2 * PAGE];
      capacity += PAGE;
    }
    // Few collisions matter most while the slots fit in a cache, and their size after that.
    int slotsPerEntry = size < 4 * PAGE && wanted < 4 * PAGE ? 4 : 2;
    int slotsNeeded = slotsPerEntry * Math.max(wanted, capacity);
    if (slots.length < slotsNeeded) {
      rehash(Integer.highestOneBit(slotsNeeded - 1) * 2); // Early, while there is little to move.
    }
  }

  private void rehash(int length) {
    int[] table = new int[length];
    int mask = length - 1;
    for (int entry = 0; entry < size; entry++) {
      int hash = System.identityHashCode(original(entry));
      int i = hash & mask;
      while (table[i] != 0) {
        i = (i + 1) & mask;
      }
      table[i] = (hash & ~mask) | (entry + 1);
    }
    slots = table;
  }
}
