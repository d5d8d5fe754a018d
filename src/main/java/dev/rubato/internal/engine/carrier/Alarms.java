package dev.rubato.internal.engine.carrier;

import dev.rubato.internal.engine.support.Errands;
import dev.rubato.internal.engine.support.Phase;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What is to happen at a given time: the end of a strand's wait in Rubato's own code, or an errand.
 * The watchdog rings them.
 *
 * <p>The JDK allocates the timer of a timed park after the thread has unmounted, and if the heap is
 * full at that moment, the thread never runs again. An alarm is allocated before.
 */
public final class Alarms {
  /** So that a crowd of sleepers does not keep the watchdog from its other work. */
  private static final int MOST_AT_ONCE = 256;

  private static final long ORIGIN = System.nanoTime();

  /**
   * A thread to unpark, or an errand.
   *
   * @param number tells alarms of one time apart: a thread's id, or else below zero
   */
  public record Alarm(
      long time, long number, @Nullable Thread thread, @Nullable Consumer<Alarm> step)
      implements Comparable<Alarm> {
    @Override
    public int compareTo(Alarm other) {
      int byTime = Long.compare(time, other.time);
      return byTime != 0 ? byTime : Long.compare(number, other.number);
    }
  }

  private static final Alarm BEFORE_ALL = new Alarm(Long.MIN_VALUE, 0, null, null);

  private static final AtomicLong STEPS = new AtomicLong(Long.MIN_VALUE);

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
    Alarm alarm = new Alarm(after(nanos), self.threadId(), self, null);
    try {
      add(alarm);
      LockSupport.park(blocker);
    } finally {
      SET.remove(alarm);
    }
  }

  /** Hands an errand to {@link Errands} when the time has passed, unless it is cancelled. */
  public static Alarm set(long nanos, Consumer<Alarm> errand) {
    return setBrief(nanos, rung -> Errands.add(() -> errand.accept(rung)));
  }

  /** As {@link #set}, for a step that the watchdog takes itself, and again if memory runs out. */
  public static Alarm setBrief(long nanos, Consumer<Alarm> step) {
    Alarm alarm = new Alarm(after(nanos), STEPS.incrementAndGet(), null, step);
    add(alarm);
    return alarm;
  }

  /** Cancels an errand, if there is one and its time has not come. */
  public static void cancel(@Nullable Alarm alarm) {
    if (alarm != null) {
      SET.remove(alarm);
    }
  }

  private static void add(Alarm alarm) {
    SET.add(alarm);
    if (alarm.time < nextLook) {
      Watchdog.alert();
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
      if (first == null || (first.time > now && !Phase.isOver())) {
        return;
      }
      // This first, since removing it can run out of memory.
      if (first.step == null) {
        LockSupport.unpark(first.thread);
      } else if (!Phase.isOver()) {
        first.step.accept(first);
      }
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
