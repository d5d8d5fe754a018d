package dev.rubato.internal.engine.thread;

/** A mutex, as a global lock knows it. */
public interface HeldLock {
  /** Makes a wake-up that was put off, unless its waiter would only find the mutex taken. */
  void wakeContenderUnlessFutile();
}
