package dev.rubato.internal.engine;

import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The time limits of the strands that wait in Rubato's own code. The watchdog rings them.
 *
 * <p>The JDK allocates the timer of a timed park after the thread has unmounted, and if the heap is
 * full at that moment, the thread never runs again. An alarm is allocated before.
 */
final class Alarms {
  /** So that a crowd of sleepers does not keep the watchdog from its other work. */
  private static final int MOST_AT_ONCE = 256;

  private static final long ORIGIN = System.nanoTime();

  private record Alarm(long time, long threadId, @Nullable Thread thread)
      implements Comparable<Alarm> {
    @Override
    public int compareTo(Alarm other) {
      int byTime = Long.compare(time, other.time);
      return byTime != 0 ? byTime : Long.compare(threadId, other.threadId);
    }
  }

  private static final Alarm BEFORE_ALL = new Alarm(Long.MIN_VALUE, 0, null);

  /** Free of locks, since waiting for one would use up the permit of a wake-up. */
  private static final ConcurrentSkipListSet<Alarm> SET = new ConcurrentSkipListSet<>();

  /**
   * The watchdog writes this and then looks at the set. A strand adds to it and then reads this.
   */
  private static volatile long nextLook;

  private Alarms() {}

  /** As {@link LockSupport#parkNanos}, for a strand on a carrier. */
  static void park(Object blocker, long nanos) {
    Thread self = Thread.currentThread();
    Alarm alarm = new Alarm(after(nanos), self.threadId(), self);
    try {
      SET.add(alarm);
      if (alarm.time < nextLook) {
        Watchdog.alert();
      }
      LockSupport.park(blocker);
    } finally {
      SET.remove(alarm);
    }
  }

  private static long after(long nanos) {
    long now = System.nanoTime() - ORIGIN;
    return now + Math.min(nanos, Long.MAX_VALUE - now);
  }

  static boolean isEmpty() {
    return SET.isEmpty();
  }

  /**
   * Wakes the strands whose time has come. For the watchdog. After a shutdown it wakes them all, to
   * wait again on the JDK's timer, so that the watchdog can end.
   */
  static void ring() {
    long now = after(0);
    for (int i = 0; i < MOST_AT_ONCE; i++) {
      Alarm first = SET.ceiling(BEFORE_ALL);
      if (first == null || (first.time > now && !Shutdown.isOver())) {
        return;
      }
      LockSupport.unpark(first.thread); // First, since removing it can run out of memory.
      SET.remove(first);
    }
  }

  /** Returns how much of a pause the watchdog may take. An earlier alarm will alert it. */
  static long shorten(long nanos) {
    nextLook = after(nanos);
    Alarm first = SET.ceiling(BEFORE_ALL);
    if (first == null || first.time >= nextLook) {
      return nanos;
    }
    nextLook = first.time;
    return first.time - after(0);
  }
}
