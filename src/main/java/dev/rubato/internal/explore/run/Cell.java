package dev.rubato.internal.explore.run;

import org.jspecify.annotations.Nullable;

/**
 * A piece of shared state in one execution: a field, an array element, a monitor or a whole JDK
 * object. Two steps commute unless one writes a cell that the other touches.
 */
public final class Cell {
  /** What the cell is within its object, such as a field or an index. */
  final Object key;

  /** The next cell of the same object. */
  final @Nullable Cell next;

  /** Counts the writes, so that a spinning thread can tell that what it read still holds. */
  int version;

  // The race detector's view.
  int @Nullable [] released;
  Detector.@Nullable Access lastWrite;
  Detector.@Nullable Access lastReads;

  /** The systematic search numbers cells in order of first use. Negative until then. */
  public int number = -1;

  public Cell(Object key, @Nullable Cell next) {
    this.key = key;
    this.next = next;
  }
}
