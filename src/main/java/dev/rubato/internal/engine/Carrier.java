package dev.rubato.internal.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A platform thread that mounts strands. It runs nothing else, so it never holds a monitor. */
final class Carrier extends Thread {
  /** A chain of hand-offs lets the shared queue go first once in this many turns. */
  private static final int FAIRNESS_PERIOD = 64;

  /** How long a waker has to block before an idle carrier takes the strand that it woke. */
  private static final long STEAL_GRACE_NANOS = 2_000;

  /** A strand that waits this long in the slot would have done better on another core. */
  private static final long LINGER_NANOS = 20_000;

  /** One hand-off in so many is timed. A prime, so that a cycle of strands cannot dodge it. */
  private static final int TIMING_PERIOD = 13;

  /*
   * COUNTED ──watchdog──▶ EXCUSED    stuck in one strand, so that another carrier may run
   * EXCUSED ──▶ COUNTED              the strand stopped, and there is room
   * COUNTED, EXCUSED ──▶ RESTING     no work, or no room
   * RESTING ──▶ COUNTED              woken by the pool
   */
  private static final int COUNTED = 0;
  private static final int EXCUSED = 1;
  private static final int RESTING = 2;

  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
  private static final VarHandle STATUS = Handles.field(LOOKUP, "status", int.class);
  private static final VarHandle SLOT = Handles.field(LOOKUP, "slot", Strand.class);

  private static final VarHandle MOUNTED = Handles.field(LOOKUP, "mounted", Strand.class);
  private static final VarHandle TURNS = Handles.field(LOOKUP, "turns", int.class);

  private volatile int status = COUNTED;

  /**
   * The strand that the mounted one woke last. A waker usually blocks soon after, and then the
   * hand-off needs no other core. Only this carrier fills the slot; any thread may empty it.
   */
  private volatile @Nullable Strand slot;

  /** The strand that is running. Other threads only peek, so a switch writes it without a fence. */
  volatile @Nullable Strand mounted;

  /** Counts the strands taken up, not counting fiber switches, so that others can see progress. */
  volatile int turns;

  /** Set by the watchdog when the shared queue has waited a while. */
  volatile boolean nudged;

  /** What the watchdog has seen of this carrier. */
  final Watch watch = new Watch(this);

  /** When the slot was filled, if this hand-off is one that is timed. */
  private long slotFilledAt;

  private boolean timingSlot;
  private int handOffs;

  private final Spinner spinner = new Spinner();
  private final BooleanSupplier search = this::searchOnce;
  private @Nullable Strand found;

  Carrier(int number) {
    super(null, null, "rubato-carrier-" + number, 0, false);
    setDaemon(true);
  }

  @Override
  public void run() {
    do {
      Watchdog.rouse();
      work();
    } while (rest());
    Watchdog.rouse(); // After a shutdown, it ends with the last carrier.
  }

  /** Starts as a searcher, and returns when there is no work or no room for this carrier. */
  private void work() {
    Strand next = finishSearch();
    while (next != null) {
      TURNS.setOpaque(this, turns + 1);
      next = choose(next.runOn(this));
      if (status == EXCUSED && !rejoin()) {
        if (next != null) {
          CarrierPool.share(next);
        }
        return;
      }
      if (next == null) {
        mounted = null;
        next = CarrierPool.tryStartSearch() ? finishSearch() : null;
      }
    }
  }

  /** Picks the next strand, leaves the slot empty, and shares whatever is not picked. */
  private @Nullable Strand choose(@Nullable Strand heir) {
    Strand next = takeSlot();
    Strand last = mounted;
    if (timingSlot && next != null && last != null) {
      last.lingers = System.nanoTime() - slotFilledAt > LINGER_NANOS;
    }
    timingSlot = false;
    if (heir != null) {
      if (next != null) {
        CarrierPool.share(next);
      }
      next = heir;
    }
    if (next == null) {
      return CarrierPool.poll();
    }
    if (turns % FAIRNESS_PERIOD == 0 || nudged) {
      nudged = false;
      return CarrierPool.takeTurns(next);
    }
    return next;
  }

  private @Nullable Strand finishSearch() {
    if (!searchOnce()) {
      spinner.spinUntil(search);
    }
    Strand strand = found;
    found = null;
    CarrierPool.endSearch(strand != null);
    return strand;
  }

  private boolean searchOnce() {
    Strand strand = CarrierPool.poll();
    Carrier[] all = CarrierPool.carriers();
    for (int i = 0; strand == null && i < all.length; i++) {
      strand = all[i].stealAfterGrace();
    }
    found = strand;
    return strand != null;
  }

  private @Nullable Strand stealAfterGrace() {
    if (slot == null) {
      return null;
    }
    int turn = turns;
    Spinner.pause(STEAL_GRACE_NANOS);
    return stealIfStillIn(turn);
  }

  /** Empties the slot, unless the carrier has moved on since that turn. For any thread. */
  @Nullable Strand stealIfStillIn(int turn) {
    Strand waker = mounted;
    Strand stolen = turns == turn ? takeSlot() : null;
    if (stolen != null && waker != null) {
      waker.lingers = true;
    }
    return stolen;
  }

  private @Nullable Strand takeSlot() {
    return slot == null ? null : (Strand) SLOT.getAndSet(this, (Strand) null);
  }

  boolean hasStrandInSlot() {
    return slot != null;
  }

  /**
   * Runs the strand next. Only for this carrier and the strand mounted on it.
   *
   * @param timed whether to check how long the waker goes on, whether or not it is this one's turn
   */
  void runNext(Strand strand, boolean timed) {
    timingSlot = timed || ++handOffs % TIMING_PERIOD == 0;
    if (timingSlot) {
      slotFilledAt = System.nanoTime();
    }
    Strand displaced = takeSlot();
    SLOT.setRelease(this, strand);
    if (displaced != null) {
      CarrierPool.share(displaced);
    }
  }

  void show(Strand strand) {
    MOUNTED.setOpaque(this, strand);
  }

  /** Stops counting this carrier toward the parallelism. For the watchdog. */
  void excuse() {
    if (STATUS.compareAndSet(this, COUNTED, EXCUSED)) {
      CarrierPool.uncount();
    }
  }

  private boolean rejoin() {
    boolean room = CarrierPool.tryCount();
    if (room) {
      status = COUNTED;
    }
    return room;
  }

  boolean isResting() {
    return status == RESTING;
  }

  /** Sleeps until the pool needs a searcher. Returns false if the carrier should end instead. */
  private boolean rest() {
    mounted = null;
    boolean counted = (int) STATUS.getAndSet(this, RESTING) == COUNTED;
    CarrierPool.addResting(this, counted);
    long since = System.nanoTime();
    while (status == RESTING) {
      long left = CarrierPool.keepAliveNanos() - (System.nanoTime() - since);
      if (left <= 0 && CarrierPool.tryRetire(this)) {
        return false;
      }
      Thread.interrupted(); // Or parking would not block.
      LockSupport.parkNanos(this, left);
    }
    return true;
  }

  /** Ends the rest of a carrier that the pool has already counted as a searcher. */
  void wake() {
    status = COUNTED;
    LockSupport.unpark(this);
  }
}
