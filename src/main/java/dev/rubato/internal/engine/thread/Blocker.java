package dev.rubato.internal.engine.thread;

import org.jspecify.annotations.Nullable;

/** Something of Rubato's own that a thread can wait for. */
public interface Blocker {
  /** Completes the sentence "the thread waits for ...". */
  String describe();

  /** Whether it is meant to be woken from another Ractor, and so by a thread of another lock. */
  default boolean crossesRactors() {
    return false;
  }

  /** Whether another thread of the waiter's lock is likely to have to run for it to end. */
  default boolean mayNeedTheLock() {
    return !crossesRactors();
  }

  /** Returns the track that must act before the wait can end, if there is just one. */
  default @Nullable Track holder() {
    return null;
  }

  /** Returns the object that users know this by, for a fiber scheduler's hooks. */
  default Object subject() {
    return this;
  }

  /** The blocker of a sleep. */
  Blocker SLEEP = () -> "a wakeup";
}
