package dev.rubato.trace;

import dev.rubato.internal.engine.thread.Tracer.Activity;
import java.time.Duration;

/** The running {@link Usage} of any number of threads, which it can tell in constant time. */
@SuppressWarnings("EnumOrdinal") // An EnumMap would box its numbers at every switch.
final class Tally {
  private static final int KINDS = Activity.values().length;
  private static final double NANOS_PER_SECOND = 1e9;

  /** How many threads are in each activity. */
  private final int[] threads = new int[KINDS];

  /** Their time in it up to {@link #settled}. A long would overflow on 100,000 threads in a day. */
  private final double[] nanos = new double[KINDS];

  private long settled;
  private long switches;
  private long longestWait;

  /** Adds a thread that has been in an activity since some time. */
  void admit(Activity activity, long since, long now) {
    settle(now);
    threads[activity.ordinal()]++;
    nanos[activity.ordinal()] += (double) (now - since);
  }

  /** Moves a thread on from the activity that it has been in since some time. */
  void move(Activity from, Activity to, long since, long now) {
    settle(now);
    threads[from.ordinal()]--;
    threads[to.ordinal()]++;
    if (from == Activity.WAITING) {
      longestWait = Math.max(longestWait, now - since);
      switches += to == Activity.RUNNING ? 1 : 0;
    }
  }

  private void settle(long now) {
    double elapsed = (double) (now - settled);
    for (int kind = 0; kind < KINDS; kind++) {
      nanos[kind] += threads[kind] * elapsed;
    }
    settled = now;
  }

  Usage at(long now) {
    return new Usage(
        timeIn(Activity.RUNNING, now),
        timeIn(Activity.WAITING, now),
        timeIn(Activity.BLOCKED, now),
        timeIn(Activity.OUTSIDE, now),
        Duration.ofNanos(longestWait),
        switches,
        threads[Activity.WAITING.ordinal()]);
  }

  private Duration timeIn(Activity activity, long now) {
    int kind = activity.ordinal();
    double sum = nanos[kind] + threads[kind] * (double) (now - settled);
    long seconds = (long) (sum / NANOS_PER_SECOND);
    return Duration.ofSeconds(seconds, (long) (sum - seconds * NANOS_PER_SECOND));
  }
}
