package dev.rubato.internal.engine.support;

/** What may end a wait early, besides its time limit. */
public enum Patience {
  /** A Java interrupt, a raise or a kill. */
  INTERRUPTIBLE,
  /** A raise or a kill. */
  KILLABLE,
  /** Nothing. */
  ENDLESS
}
