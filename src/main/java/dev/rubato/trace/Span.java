package dev.rubato.trace;

import dev.rubato.internal.engine.thread.Tracer.Activity;

/** A stretch of one thread's time in one activity, in nanoseconds since the recording began. */
record Span(Activity activity, long start, long end) {
  /** Returns the word for an activity that every format uses. */
  static String label(Activity activity) {
    return switch (activity) {
      case RUNNING -> "running";
      case WAITING -> "wants lock";
      case BLOCKED -> "blocked";
      case OUTSIDE -> "without lock";
      case ENDED -> "ended";
    };
  }
}
