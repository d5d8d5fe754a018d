package dev.rubato.internal.explore;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes the choices of an execution. The methods after the first two report on the last step. */
interface Strategy {
  /**
   * Chooses who takes the next step.
   *
   * @param enabled those who can, by ascending id
   * @param usual the choice of a plain, fair scheduler
   */
  Actor choose(List<Actor> enabled, Actor usual);

  /** Chooses which waiter a {@code notify} wakes. The usual choice is the first. */
  Actor pick(List<Actor> waiters);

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

  /** The step started or woke another actor. */
  default void enabled(Actor actor) {}

  /** The step commutes with nothing. */
  default void touchedEverything() {}

  /** Nobody could run until the clock moved on, so the next step could not have come sooner. */
  default void idled() {}

  /**
   * The execution is over.
   *
   * @param actors all of them, of which some may still be waiting
   */
  default void finished(List<Actor> actors) {}

  /** Returns how the execution differed from an earlier one with the same choices, if it did. */
  default @Nullable String divergence() {
    return null;
  }
}
