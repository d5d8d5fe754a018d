package dev.rubato.internal.engine.carrier;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The strands whose waits have been brief, and that may therefore doze instead of parking.
 *
 * <p>Dozing is to a strand what spinning is to a thread: a cheap way to wait for a moment. The JDK
 * takes a dozing thread for a runnable one, so no interrupt or timer ends the wait. The watchdog
 * stands in for both. It rouses a strand that has dozed through a whole round, which then parks.
 */
final class YieldingWaiters {
  private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  /** A wait with a shorter time limit parks, so that it ends on time. */
  static final long SHORTEST_NANOS = 4 * ROUND_NANOS;

  /** So many waits in a row, each within a round of the last, earn a strand its place. */
  private static final int BRIEF_WAITS = 12;

  /** Bounds the watchdog's work in a round. */
  private static final int MOST = 2_048;

  private static final class Entry {
    final Mountable strand;

    /** The strand's count of mounts in the last round. */
    int mounts;

    @Nullable Entry next;

    Entry(Mountable strand) {
      this.strand = strand;
    }
  }

  /** Entries that the watchdog has yet to see, newest first. */
  private static final AtomicReference<@Nullable Entry> ADMITTED = new AtomicReference<>();

  /** The others. The lists are plain links, because a sweep has to work when the heap is full. */
  private static @Nullable Entry seen;

  private static final AtomicInteger COUNT = new AtomicInteger();

  /** Counts rounds, and wraps. It is a clock that costs a strand next to nothing to read. */
  private static volatile byte round;

  private static long roundBegan = System.nanoTime();

  private YieldingWaiters() {}

  /** Notes that the calling strand is about to park, and lets it doze if that has been frequent. */
  static void noteWait(Mountable self) {
    byte now = round;
    boolean brief = now == self.lastWaitRound || now == (byte) (self.lastWaitRound + 1);
    self.lastWaitRound = now;
    self.briefWaits = (byte) (brief ? self.briefWaits + 1 : 0);
    if (self.briefWaits == BRIEF_WAITS) {
      self.briefWaits = 0;
      if (COUNT.get() < MOST) {
        admit(self);
      }
    }
  }

  private static void admit(Mountable self) {
    Entry entry;
    try {
      entry = new Entry(self);
    } catch (OutOfMemoryError noRoom) {
      return;
    }
    self.mayDoze = true; // First, or this could undo the watchdog's withdrawal of the right.
    COUNT.incrementAndGet();
    do {
      entry.next = ADMITTED.get();
    } while (!ADMITTED.compareAndSet(entry.next, entry));
  }

  static boolean isEmpty() {
    return COUNT.get() == 0;
  }

  /** Ends the round if it is time. For the watchdog. */
  static void sweep(long now) {
    if (now - roundBegan < ROUND_NANOS) {
      return;
    }
    roundBegan = now;
    round = (byte) (round + 1);
    Entry older = seen;
    seen = null;
    sift(older);
    sift(ADMITTED.getAndSet(null));
  }

  private static void sift(@Nullable Entry first) {
    for (Entry entry = first, next; entry != null; entry = next) {
      next = entry.next;
      Mountable strand = entry.strand;
      int mounts = strand.mounts;
      if (mounts != entry.mounts || keepsItsPlace(strand)) {
        entry.mounts = mounts;
        entry.next = seen;
        seen = entry;
      } else {
        strand.mayDoze = false;
        strand.rouse();
        COUNT.decrementAndGet();
      }
    }
  }

  /** Rousing a strand while its lock is busy would put it in line ahead of those woken later. */
  private static boolean keepsItsPlace(Mountable strand) {
    return strand.isDozing()
        && !strand.dozeIsTimed
        && strand.client.isLockBusy()
        && !strand.thread.isInterrupted();
  }
}
