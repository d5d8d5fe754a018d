package dev.rubato.internal.engine.sync;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A first-in, first-out buffer that its owner guards. Unlike an {@code ArrayDeque}, it keeps its
 * items if there is no memory to grow, and gives memory back.
 */
final class Ring<E> {
  private static final @Nullable Object[] NONE = {};

  private static final int LARGE = 1 << 16;

  private static final int LARGEST = 1 << 30;

  /** Its length is zero or a power of two. */
  private @Nullable Object[] places = NONE;

  private int first;
  private int size;

  int size() {
    return size;
  }

  void add(E item) {
    if (size == places.length) {
      grow();
    }
    places[placeOf(size)] = item;
    size++;
  }

  void addFirst(E item) {
    if (size == places.length) {
      grow();
    }
    first = placeOf(-1);
    places[first] = item;
    size++;
  }

  private void grow() {
    if (size == LARGEST) {
      throw new OutOfMemoryError("a queue or port holds at most 2^30 items. Give it a limit.");
    }
    @Nullable Object[] larger = new Object[size == 0 ? 4 : 2 * size];
    System.arraycopy(places, first, larger, 0, size - first);
    System.arraycopy(places, 0, larger, size - first, first);
    places = larger;
    first = 0;
  }

  /** Returns the item that has so many before it. */
  @SuppressWarnings("unchecked") // Only items are stored.
  E get(int index) {
    return (E) requireNonNull(places[placeOf(index)]);
  }

  /** Removes the first item, which must exist. */
  E removeFirst() {
    E item = get(0);
    places[first] = null;
    first = placeOf(1);
    size--;
    return item;
  }

  /** Removes the items at these indexes. Those before the last of them move back. */
  void removeAt(BitSet indexes) {
    int gap = 0;
    for (int i = indexes.length() - 1; i >= 0; i--) {
      if (indexes.get(i)) {
        gap++;
      } else {
        places[placeOf(i + gap)] = get(i);
      }
    }
    dropFirst(gap);
  }

  /** Removes the first items, of which there must be so many. */
  void dropFirst(int count) {
    for (int i = 0; i < count; i++) {
      removeFirst();
    }
  }

  /** Drops a large array that is empty. Until then, an item that has left makes room for one. */
  void trim() {
    if (places.length > LARGE) {
      release();
    }
  }

  /** Drops an array of any size that is empty. */
  void release() {
    if (size == 0 && places != NONE) {
      places = NONE;
      first = 0;
    }
  }

  List<E> toList() {
    List<E> items = new ArrayList<>(size);
    for (int i = 0; i < size; i++) {
      items.add(get(i));
    }
    return items;
  }

  private int placeOf(int index) {
    return (first + index) & (places.length - 1);
  }
}
