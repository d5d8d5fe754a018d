package dev.rubato.internal.engine.sync;

/** A wait that needs no thread, because whoever ends it takes a step on its behalf. */
@FunctionalInterface
public interface Pending {
  /** Runs on any thread, with no lock held. It must not block, throw or run user code. */
  @FunctionalInterface
  interface Step {
    /** Hears whether the wait was served, or was refused by a close. */
    void take(boolean served);
  }

  /** Gives up the wait. Returns false if it is too late, and the step is taken instead. */
  boolean cancel();
}
