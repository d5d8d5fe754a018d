package dev.rubato.internal.engine.interrupt;

/** A track, as its interrupts see it. Any thread may ask. */
public interface InterruptTarget {
  /** Returns the fiber that runs, or ran last. */
  Interruptible running();

  /** Returns the first fiber. */
  Interruptible base();

  /** Whether it is part of a plain Java thread, and has ended unseen. */
  boolean isAbandoned();

  boolean isSimulated();

  /** Whether it has to take the steps of a token of version 1, where no interrupt comes twice. */
  boolean replaysVersion1();

  /** Kills the scheduled fibers that the track waits for, if one of them holds up their loop. */
  void killHeldUpFibers();

  /** For a simulated track: takes a step on a thread of its own when the time has passed. */
  void startTimer(long nanos, Runnable step);
}
