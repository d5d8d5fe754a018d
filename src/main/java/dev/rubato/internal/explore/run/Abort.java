package dev.rubato.internal.explore.run;

/** Unwinds the threads that are left when an execution is over. Woven code cannot catch it. */
final class Abort extends Error {
  Abort() {
    super("this schedule is over", null, false, false);
  }
}
