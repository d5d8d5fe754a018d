package dev.rubato.internal.engine.carrier;

import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Phase;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The carriers that all locks share, and the queue of strands that any of them may run. */
public final class CarrierPool {
  /*
   * No wake-up is lost, because each side writes before it reads. A submitter adds to SHARED and
   * then reads SEARCHING and COUNTED. A carrier lowers those two and then reads SHARED. A submitter
   * that sees a searcher leaves the job to it, so the last searcher to find work calls for another.
   */
  public static final int PARALLELISM = Runtime.getRuntime().availableProcessors();

  private static final long KEEP_ALIVE_NANOS = TimeUnit.SECONDS.toNanos(30);
  private static final long KEEP_ALIVE_AFTER_SHUTDOWN_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  static final SharedQueue SHARED = new SharedQueue();

  /** Most recent first, so that surplus carriers are left alone long enough to retire. */
  private static final ConcurrentLinkedDeque<Carrier> RESTING = new ConcurrentLinkedDeque<>();

  /** Carriers that are awake and not excused. Never above {@link #PARALLELISM}. */
  private static final AtomicInteger COUNTED = new AtomicInteger();

  /** Counted carriers that are looking for work, or have been called to. */
  private static final AtomicInteger SEARCHING = new AtomicInteger();

  private static volatile Carrier[] carriers = {};
  private static int created;

  static {
    Failures.load();
  }

  private CarrierPool() {}

  /** Finds a carrier for a strand that may run. Never blocks. */
  public static void submit(Ready strand) {
    Mountable waker = Mountable.current();
    Carrier local =
        waker != null
            ? waker.carrier
            : Thread.currentThread() instanceof Carrier self ? self : null;
    if (local == null) {
      share(strand);
    } else {
      local.runSoon(strand, waker != null && waker.lingers);
    }
  }

  public static void share(Ready strand) {
    SHARED.add(strand);
    signal();
  }

  /** Trades a ready strand for the one that has waited longest, which may be the same. */
  public static Ready takeTurns(Ready strand) {
    Ready older = SHARED.poll();
    if (older == null) {
      return strand;
    }
    share(strand);
    return older;
  }

  /** Whether a strand may be waiting for a carrier. */
  private static boolean hasSpareWork() {
    for (Carrier carrier : carriers) {
      if (carrier.hasReady() && !carrier.locality.isHosting()) {
        return true;
      }
    }
    return !SHARED.isEmpty();
  }

  /** Calls for a searcher, unless there is one or every processor is taken. */
  static void signal() {
    if (SEARCHING.get() == 0 && tryCount()) {
      SEARCHING.incrementAndGet();
      Carrier carrier = RESTING.pollFirst();
      if (carrier != null) {
        carrier.wake();
      } else {
        Watchdog.requestCarrier();
      }
    }
  }

  /** Lets a carrier that ran out of work search, unless half the processors already do. */
  static boolean tryStartSearch() {
    if (2 * SEARCHING.get() >= PARALLELISM) {
      return false;
    }
    SEARCHING.incrementAndGet();
    return true;
  }

  static void endSearch(boolean foundWork) {
    if (SEARCHING.decrementAndGet() == 0 && foundWork && hasSpareWork()) {
      signal();
    }
  }

  static boolean tryCount() {
    for (int seen = COUNTED.get(); seen < PARALLELISM; seen = COUNTED.get()) {
      if (COUNTED.compareAndSet(seen, seen + 1)) {
        return true;
      }
    }
    return false;
  }

  static void uncount() {
    COUNTED.decrementAndGet();
  }

  static void addResting(Carrier carrier, boolean counted) {
    while (true) {
      try {
        RESTING.addFirst(carrier); // Before making room, or a signal would create another carrier.
        break;
      } catch (OutOfMemoryError passing) {
        Failures.awaitMemory();
      }
    }
    if (counted) {
      uncount();
    }
    if (!SHARED.isEmpty()) {
      signal();
    }
  }

  /** Returns all carriers, in an array that must not be changed. */
  public static Carrier[] carriers() {
    return carriers;
  }

  /** Returns the strand of a thread that is running now, or null if it is not a strand's. */
  static @Nullable Mountable mounted(Thread thread) {
    for (Carrier carrier : carriers) {
      Mountable strand = carrier.mounted;
      if (strand != null && strand.thread == thread) {
        return strand;
      }
    }
    return null;
  }

  /** Starts a carrier that {@link #signal} has counted. For the watchdog. */
  static synchronized void addCarrier() {
    Carrier[] before = carriers;
    try {
      Carrier carrier = new Carrier(++created);
      Carrier[] more = Arrays.copyOf(before, before.length + 1);
      more[before.length] = carrier;
      carriers = more; // Before it starts, so that its strands can find themselves on it.
      carrier.start();
    } catch (OutOfMemoryError noThreadToBeHad) {
      carriers = before;
      // The watchdog signals again on its next tick if the work is still there.
      SEARCHING.decrementAndGet();
      uncount();
    }
  }

  /** Returns how long a carrier rests before it ends. */
  static long keepAliveNanos() {
    return Phase.isOver() ? KEEP_ALIVE_AFTER_SHUTDOWN_NANOS : KEEP_ALIVE_NANOS;
  }

  /** Makes the carriers that rest read {@link #keepAliveNanos} again. */
  public static void wakeToRetire() {
    RESTING.forEach(LockSupport::unpark);
  }

  /** Removes a resting carrier, unless a signal has just picked it. */
  static synchronized boolean tryRetire(Carrier carrier) {
    Carrier[] others;
    try {
      List<Carrier> rest = new ArrayList<>(Arrays.asList(carriers));
      rest.remove(carrier);
      others = rest.toArray(new Carrier[0]);
    } catch (OutOfMemoryError passing) {
      Failures.awaitMemory();
      return false;
    }
    if (!RESTING.removeLastOccurrence(carrier)) {
      return false;
    }
    carriers = others;
    return true;
  }
}
