package dev.rubato.internal.engine.thread;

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

  /** Returns the object that users know this by, for a fiber scheduler's hooks. */
  default Object subject() {
    return this;
  }

  /** The blocker of a sleep. */
  Blocker SLEEP = () -> "a wakeup";
}
