package dev.rubato.internal.engine.thread;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.support.CheckpointFlag;
import dev.rubato.internal.engine.support.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The global lock itself: a first-come line of strands, of which one at a time may run. Nobody
 * blocks on it. A strand that finds it taken is left in the line, and the holder passes it on.
 */
public final class GlobalLockQueue {
  /*
   * null ──acquire──▶ TAKEN ──enqueue──▶ newest arrival ─next─▶ ... ─next─▶ oldest arrival
   *   ▲                │ ▲                   │
   *   └────release─────┘ └──────release──────┘
   *
   * Arrivals push themselves on a stack. When the holder's own line is empty, it takes the whole
   * stack and reverses it. Every change of holder goes through this field or through a carrier's
   * queue, which is what makes one holder's writes visible to the next.
   */
  private static final Object TAKEN = new Object();
  private static final VarHandle ARRIVALS =
      Handles.field(MethodHandles.lookup(), "arrivals", Object.class);

  private static final VarHandle STARVING =
      Handles.field(MethodHandles.lookup(), "starving", int.class);

  private volatile @Nullable Object arrivals;

  /**
   * The newest of the strands that came before all arrivals. They form a ring, so its next is the
   * oldest. Only the holder changes it.
   */
  private @Nullable Strand line;

  /** Rises with each release. Only the holder writes it; the watchdog may read it late. */
  private int turn = 1;

  /** The latest turn that the watchdog saw outlast the timeslice. */
  private volatile int overdueTurn;

  /** The turn that the watchdog saw last, and when it first did. Only it uses these. */
  private int watchedTurn;

  private long watchedSince;

  /** The latest turn in which a holder kept the lock for a class. Only the holder uses it. */
  private int keptTurn;

  /** The number of strands in the line that a {@link Contention} has starved. */
  private volatile int starving;

  /**
   * A mutex that the holder has released while another strand of this lock waits for it. That one
   * cannot run before the holder stops, and by then the holder has often taken the mutex again. So
   * its wake-up is put off until then, and dropped if it would be futile. Only the holder writes
   * it.
   */
  private @Nullable HeldLock owed;

  private final long timesliceNanos;

  public GlobalLockQueue(long timesliceNanos) {
    this.timesliceNanos = timesliceNanos;
  }

  boolean tryAcquire() {
    return arrivals == null && ARRIVALS.compareAndSet(this, (Object) null, TAKEN);
  }

  /** Returns true if the strand now holds the lock. Otherwise a later release will return it. */
  boolean acquireOrEnqueue(Strand strand) {
    Strand caller = arrivals == null ? null : Strand.current();
    if (caller != null && caller.heldLock() == this) {
      enqueueForHolder(strand);
      return false;
    }
    while (true) {
      Object seen = arrivals;
      strand.next = seen instanceof Strand previous ? previous : null;
      if (ARRIVALS.compareAndSet(this, seen, seen == null ? TAKEN : strand)) {
        return seen == null;
      }
    }
  }

  /** As {@link #acquireOrEnqueue}, for the holder, who needs no atomic instruction for it. */
  void enqueueForHolder(Strand strand) {
    if (arrivals != TAKEN) {
      admitArrivals();
    }
    append(strand);
  }

  /** Called for the holder. Returns the new holder, which the caller must launch, or null. */
  @Nullable Strand release() {
    settle();
    turn++;
    if (line == null) {
      if (arrivals == TAKEN && ARRIVALS.compareAndSet(this, TAKEN, (Object) null)) {
        return null;
      }
      admitArrivals();
    }
    Strand newest = requireNonNull(line);
    Strand heir = requireNonNull(newest.next);
    if (heir == newest) {
      line = null;
    } else {
      newest.next = heir.next;
    }
    heir.next = null;
    return heir;
  }

  /** The stack has the newest first, so each goes in ahead of those that came off before it. */
  private void admitArrivals() {
    Strand newest = (Strand) ARRIVALS.getAndSet(this, TAKEN);
    Strand rest = newest.next;
    Strand ahead = line != null ? line : newest;
    append(newest);
    while (rest != null) {
      Strand older = rest;
      rest = older.next;
      older.next = ahead.next;
      ahead.next = older;
    }
  }

  private void append(Strand strand) {
    Strand newest = line;
    if (newest == null) {
      strand.next = strand;
    } else {
      strand.next = newest.next;
      newest.next = strand;
    }
    line = strand;
  }

  /** For the releaser of a mutex. Returns false if the waiter has to be woken now after all. */
  public static boolean putOffWaking(Context releaser, Context waiter, HeldLock mutex) {
    GlobalLockQueue held = releaser instanceof Strand holder ? holder.heldLock() : null;
    if (held == null
        || !(waiter instanceof Strand rival)
        || rival.lock != held
        || rival.home == releaser.home
        || rival.outside) {
      return false;
    }
    if (held.owed == null) {
      held.owed = mutex;
    }
    return held.owed == mutex;
  }

  /** For the holder: makes the wake-up that was put off, so that the line is complete. */
  public void settle() {
    HeldLock mutex = owed;
    if (mutex != null) {
      owed = null;
      mutex.wakeContenderUnlessFutile();
    }
  }

  /** For a holder that steps outside with the lock: watches for a stall, once in a turn. */
  void keepFor(Strand holder) {
    int kept = turn;
    settle();
    if (keptTurn != kept) {
      keptTurn = kept;
      Stall.watch(() -> turn == kept ? holder : null);
    }
  }

  /** Counts a starving strand before it lines up, or stops doing so when it has its turn. */
  void countStarving(boolean arrives) {
    STARVING.getAndAdd(this, arrives ? 1 : -1);
    CheckpointFlag.update(!arrives, arrives);
  }

  /** For the watchdog. Returns whether the holder should pass at its next checkpoint. */
  boolean watchTimeslice(int priority, long now) {
    int seen = turn;
    if (seen != watchedTurn) {
      watchedTurn = seen;
      watchedSince = System.nanoTime(); // Not now, which may be from before the turn began.
    } else if (now - watchedSince >= Math.scalb((double) timesliceNanos, priority)) {
      overdueTurn = seen;
      return isWanted();
    }
    return false;
  }

  /** Whether the holder, who asks, keeps another waiting that should go first by now. */
  boolean isOverdue() {
    return (overdueTurn == turn || starving > 0) && isWanted();
  }

  /** Whether another strand may want the lock. A guess, unless the holder asks. */
  boolean isWanted() {
    return owed != null || anyWaiter() != null;
  }

  /** Returns a strand that waits, if any. Exact for the holder, and a guess for other threads. */
  public @Nullable Strand anyWaiter() {
    Strand inLine = line;
    return inLine == null && arrivals instanceof Strand newest ? newest : inLine;
  }
}
