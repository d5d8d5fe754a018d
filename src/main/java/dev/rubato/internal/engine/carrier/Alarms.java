package dev.rubato.internal.engine.carrier;

import dev.rubato.internal.engine.support.Errands;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Phase;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What is to happen at a given time: the end of a strand's wait in Rubato's own code, a timed send
 * or an errand. They ring in the order of their times, and then of their setting. That is the
 * watchdog's job, but a carrier that has run out of work helps, and so saves a hand-off.
 *
 * <p>The JDK allocates the timer of a timed park after the thread has unmounted, and if the heap is
 * full at that moment, the thread never runs again. An alarm is allocated before.
 */
public final class Alarms {
  /** So that a crowd of sleepers does not keep the watchdog from its other work. */
  private static final int MOST_AT_ONCE = 256;

  private static final int FEWEST_TO_SWEEP = 1024;

  /** The watchdog's pause while a carrier rings the alarms, or new ones keep coming. */
  private static final long BACKUP_NANOS = 60_000;

  private static final long NEVER = Long.MAX_VALUE;

  private static final long ORIGIN = System.nanoTime();

  /** The newest alarm. No lock would do, since waiting for one could use up a wake-up's permit. */
  private static final AtomicReference<@Nullable Alarm> ARRIVALS = new AtomicReference<>();

  /** About how many alarms have been cancelled in the heap since the last sweep. */
  private static final AtomicInteger CANCELLED = new AtomicInteger();

  /** The watchdog writes this and then looks for arrivals. A setter does the reverse. */
  private static volatile long nextLook;

  /** The time of {@link #first}, as of the last ring. */
  private static volatile long firstTime = NEVER;

  /** A carrier has rung since the watchdog's last look. */
  private static volatile boolean helped;

  /** Whoever has set this has the fields below, and the links of all alarms that have arrived. */
  private static final AtomicBoolean RINGING = new AtomicBoolean();

  /** The root of the heap. A cancelled alarm stays until it comes to the top, or is swept. */
  private static @Nullable Alarm first;

  private static int size;
  private static long numbers;

  private Alarms() {}

  /** As {@link LockSupport#parkNanos}, for a strand on a carrier. */
  static void park(Object blocker, long nanos) {
    Alarm alarm = new Alarm(after(nanos), Thread.currentThread());
    try {
      add(alarm);
      LockSupport.park(blocker);
    } finally {
      cancel(alarm);
    }
  }

  /** Hands an errand to {@link Errands} when the time has passed, unless it is cancelled. */
  public static Alarm set(long nanos, Consumer<Alarm> errand) {
    return setBrief(System.nanoTime(), nanos, rung -> Errands.add(() -> errand.accept(rung)));
  }

  /**
   * As {@link #set}, for a step that the ringer takes itself, and again if memory runs out. It must
   * not block or run user code.
   *
   * @param from the reading of {@link System#nanoTime} from which the time counts
   */
  public static Alarm setBrief(long from, long nanos, Consumer<Alarm> step) {
    Alarm alarm = new Alarm(after(from, nanos), step);
    add(alarm);
    return alarm;
  }

  /** Keeps an alarm from ringing, if there is one and that has not begun. */
  public static void cancel(@Nullable Alarm alarm) {
    if (alarm != null) {
      alarm.target = null;
      if (alarm.rank > 0) {
        CANCELLED.incrementAndGet();
      }
    }
  }

  private static void add(Alarm alarm) {
    Alarm previous;
    do {
      previous = ARRIVALS.get();
      alarm.right = previous;
    } while (!ARRIVALS.compareAndSet(previous, alarm));
    if (alarm.time < nextLook) {
      Watchdog.alert();
    } else if (previous == null) {
      Watchdog.rouse(); // Or a plain thread's cancelled alarms could pile up while it sleeps.
    }
  }

  private static long after(long nanos) {
    return after(System.nanoTime(), nanos);
  }

  private static long after(long from, long nanos) {
    long start = Math.max(0, from - ORIGIN); // The reading may be older than this class.
    return start + Math.min(nanos, NEVER - start);
  }

  static boolean isEmpty() {
    return firstTime == NEVER && ARRIVALS.get() == null && !RINGING.get();
  }

  /** As {@link #ring}, for a carrier that has nothing else to do. Returns whether any was due. */
  static boolean ringIfDue() {
    long due = firstTime;
    if (due == NEVER || due > after(0)) {
      return false;
    }
    helped = true;
    ring();
    return true;
  }

  /**
   * Wakes the strands whose time has come, unless another thread is doing so. After a shutdown it
   * wakes them all, to wait again on the JDK's timer, so that the watchdog can end.
   */
  static void ring() {
    if (RINGING.get() || !RINGING.compareAndSet(false, true)) {
      return;
    }
    try {
      long now = after(0); // First, or an earlier alarm could arrive and be overtaken.
      admitArrivals();
      ringUntil(now);
    } catch (OutOfMemoryError passing) {
      Failures.awaitMemory();
    } finally {
      firstTime = first == null ? NEVER : first.time;
      RINGING.set(false);
    }
  }

  @SuppressWarnings("unchecked") // Only setBrief stores a consumer.
  private static void ringUntil(long now) {
    for (int i = 0; i < MOST_AT_ONCE && first != null; i++) {
      Alarm alarm = first;
      Object target = alarm.target;
      if (target != null && alarm.time > now && !Phase.isOver()) {
        return;
      }
      if (target instanceof Thread sleeper) {
        LockSupport.unpark(sleeper);
      } else if (target instanceof Consumer<?> step && !Phase.isOver()) {
        try {
          ((Consumer<Alarm>) step).accept(alarm);
        } catch (RuntimeException | LinkageError broken) {
          Errands.add(() -> Failures.report(broken)); // It must not stop every other alarm.
        }
      }
      first = alarm.remove(); // Only now, since ringing it can run out of memory.
      size--;
    }
  }

  private static void admitArrivals() {
    Alarm alarm = ARRIVALS.get() == null ? null : ARRIVALS.getAndSet(null);
    for (long number = numbers += 1L << Integer.SIZE; alarm != null; number--) {
      Alarm older = alarm.right;
      alarm.number = number;
      keepUnlessCancelled(alarm);
      alarm = older;
    }
    if (CANCELLED.get() > FEWEST_TO_SWEEP + size / 4 * 3) {
      sweep();
    }
  }

  private static void keepUnlessCancelled(Alarm alarm) {
    if (alarm.target != null) {
      first = alarm.addTo(first);
      size++;
    } else {
      alarm.left = null;
      alarm.right = null;
    }
  }

  /** Builds the heap anew without the cancelled. Rotations take the place of a stack. */
  private static void sweep() {
    Alarm alarm = first;
    first = null;
    size = 0;
    CANCELLED.set(0);
    while (alarm != null) {
      Alarm next = alarm.left;
      if (next != null) {
        alarm.left = next.right;
        next.right = alarm;
      } else {
        next = alarm.right;
        keepUnlessCancelled(alarm);
      }
      alarm = next;
    }
  }

  /** Returns how much of a pause the watchdog may take. An earlier alarm will alert it. */
  static long shorten(long nanos) {
    long now = after(0);
    long look = Math.min(after(nanos), Math.max(firstTime, helped ? now + BACKUP_NANOS : now));
    helped = false;
    nextLook = look;
    // In this order, since an alarm goes from the arrivals by way of a ringer to firstTime.
    boolean arrived = ARRIVALS.get() != null;
    if (RINGING.get()) {
      return Math.min(nanos, BACKUP_NANOS);
    }
    long pause = look == NEVER ? nanos : look - now;
    return arrived || firstTime < look ? Math.min(pause, BACKUP_NANOS) : pause;
  }
}
