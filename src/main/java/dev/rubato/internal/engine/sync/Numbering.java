package dev.rubato.internal.engine.sync;

import java.util.Arrays;
import java.util.BitSet;

/**
 * Tells equal and repeated items of a queue apart, by numbers that rise toward its end. Only items
 * that a snapshot has shown get one, so pushes and pops pay nothing. Its owner guards it.
 */
final class Numbering {
  static final long NONE = Long.MIN_VALUE;

  /** Those from {@link #from} up to {@link #to} belong to the first items of the queue. */
  private long[] numbers = {};

  private int from;
  private int to;

  private long next;

  /** Forgets items that have left by the front. */
  void dropFirst(int count) {
    from += Math.min(count, to - from);
  }

  /** Returns the numbers of all the items, first giving one to each that has none. */
  long[] numberAll(int size) {
    long[] all = Arrays.copyOfRange(numbers, from, from + size);
    for (int i = to - from; i < size; i++) {
      all[i] = next += 2; // The odd ones are for addFirst.
    }

    numbers = all;
    from = 0;
    to = size;
    return all.clone();
  }

  /** Returns the index of the item with this number, or less than zero if it has left. */
  int indexOf(long number) {
    int found = Arrays.binarySearch(numbers, from, to, number);
    return found < 0 ? -1 : found - from;
  }

  /** Follows {@link Ring#removeAt}. */
  void removeAt(BitSet indexes) {
    int gap = 0;
    for (int i = indexes.length() - 1; i >= 0; i--) {
      if (indexes.get(i)) {
        gap++;
      } else {
        numbers[from + i + gap] = numbers[from + i];
      }
    }
    from += gap;
  }

  long first() {
    return from < to ? numbers[from] : NONE;
  }

  /** Gives an item that has come back to the front its number again, if that keeps the order. */
  void addFirst(long number) {
    if (from < to || number != NONE) {
      long[] more = new long[to - from + 1];
      System.arraycopy(numbers, from, more, 1, to - from);
      more[0] = from < to && (number == NONE || number > more[1]) ? more[1] - 1 : number;
      numbers = more;
      from = 0;
      to = more.length;
    }
  }
}
