package dev.rubato.internal.explore.run;

/** Hears what the present step does, as far as that bears on the order of steps. */
public interface StepListener {
  StepListener NONE = new StepListener() {};

  /** The step read or wrote a cell. */
  default void touched(Cell cell, boolean writes) {}

  /**
   * The step took a lock.
   *
   * @param waited whether it would have waited for the lock, rather than given up
   */
  default void locked(Cell lock, boolean waited) {}

  /** The step could not have run before the last write of this cell. */
  default void followed(Cell cell) {}

  /** The step started or woke another thread. */
  default void enabled(ExploredThread thread) {}

  /** The step commutes with nothing. */
  default void touchedEverything() {}

  /** Nobody could run until the clock moved on, so the next step could not have come sooner. */
  default void idled() {}
}
