package dev.rubato.internal.engine.carrier;

import dev.rubato.internal.engine.support.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A platform thread that mounts strands. It runs nothing else, so it never holds a monitor. */
public final class Carrier extends Thread {
  /** A chain of hand-offs lets the shared queue go first once in this many turns. */
  private static final int FAIRNESS_PERIOD = 64;

  /** A strand that waits this long for its waker would have done better on another core. */
  private static final long LINGER_NANOS = 20_000;

  /** Hand-offs that come this far apart are all timed, as the clock then costs next to nothing. */
  private static final long SELDOM_NANOS = 5_000;

  /** Of the others, one in so many is. A prime, so that a cycle of strands cannot dodge it. */
  private static final int TIMING_PERIOD = 61;

  /*
   * COUNTED ──watchdog──▶ EXCUSED    stuck in one strand
   * EXCUSED ──▶ COUNTED              the strand stopped, and there is room
   * COUNTED, EXCUSED ──▶ RESTING     no work, or no room
   * RESTING ──▶ COUNTED              woken by the pool
   */
  private static final int COUNTED = 0;
  private static final int EXCUSED = 1;
  private static final int RESTING = 2;

  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
  private static final VarHandle STATUS = Handles.field(LOOKUP, "status", int.class);

  private static final VarHandle MOUNTED = Handles.field(LOOKUP, "mounted", Mountable.class);
  private static final VarHandle TURNS = Handles.field(LOOKUP, "turns", int.class);

  /** Tells it from the others, as a hint that fits anywhere. Never zero. */
  public final short number;

  private volatile int status = COUNTED;

  final Locality locality = new Locality(this);

  /**
   * The strands that those mounted here have woken. They run in order, so that messages gather in
   * their ports meanwhile. One alone calls for no other carrier, as its waker usually blocks soon.
   */
  final RunQueue ready = new RunQueue();

  /** The strand that is running. Other threads only peek, so a switch writes it without a fence. */
  public volatile @Nullable Mountable mounted;

  /** Counts the strands taken up, not counting fiber switches, so that others can see progress. */
  public volatile int turns;

  /** The latest turn that the watchdog saw keep other strands from a processor. */
  volatile int overdueTurn = -1;

  /** Set by the watchdog when the shared queue has waited a while. */
  volatile boolean nudged;

  /** What the watchdog has seen of this carrier. */
  final CarrierWatch watch = new CarrierWatch(this);

  /** When the one ready strand was woken, if this hand-off is one that is timed. */
  private long handOffBegan;

  private boolean timingHandOff;
  private boolean handOffsAreSeldom = true;

  /** Counts hand-offs since the last that was timed. */
  private int handOffs;

  /** The mounted strand came from the shared queue, ahead of those that are ready here. */
  private boolean gaveWay;

  /** What {@link #nextTurn} has chosen, and the strand could not run itself. */
  private @Nullable Ready chosen;

  /** Threads that handlers may borrow. There are several only if some of those have blocked. */
  private final @Nullable Mountable[] spares = new Mountable[32];

  private int spareCount;

  private final WorkStealer search = new WorkStealer(this);

  Carrier(int number) {
    super(null, null, "rubato-carrier-" + number, 0, false);
    this.number = (short) (1 + number % Short.MAX_VALUE);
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
    Ready next = search.finish();
    while (next != null) {
      TURNS.setOpaque(this, turns + 1);
      next = choose(next.runOn(this));
      if (status == EXCUSED && !rejoin()) {
        if (next != null) {
          CarrierPool.share(next);
        }
        while ((next = ready.poll()) != null || (next = takeSpare()) != null) {
          CarrierPool.share(next);
        }
        return;
      }
      if (next == null) {
        mounted = null;
        next = CarrierPool.tryStartSearch() ? search.finish() : null;
      }
      if (next == null) {
        next = takeSpare(); // It has been given nothing to do, and so ends.
      }
    }
  }

  /**
   * Begins the next turn without an unmount, for a mounted strand that has done its work. If that
   * cannot do what it gets, it must {@link #handBack} that and unmount.
   */
  public @Nullable Ready nextTurn() {
    Ready next = status == EXCUSED ? null : choose(null);
    TURNS.setOpaque(this, turns + 1);
    return next;
  }

  /** Notes where what runs now has run last, or zero if it is new. */
  public void noteOrigin(short carrier) {
    if (carrier != number && carrier != 0) {
      locality.noteArrivalFrom(carrier);
    }
  }

  public void handBack(@Nullable Ready next) {
    chosen = next;
  }

  /** Whether there is room for {@link #addSpare}. */
  public boolean wantsSpare() {
    return spareCount < spares.length;
  }

  /** Keeps a strand that has unmounted, for as long as this carrier finds work. */
  public void addSpare(Mountable strand) {
    spares[spareCount++] = strand;
  }

  public @Nullable Mountable takeSpare() {
    if (spareCount == 0) {
      return null;
    }
    Mountable spare = spares[--spareCount];
    spares[spareCount] = null;
    return spare;
  }

  /** Picks the next strand. Returns null only if none is left here. */
  private @Nullable Ready choose(@Nullable Ready heir) {
    Mountable last = mounted;
    if (timingHandOff && last != null && hasReady()) {
      last.lingers = System.nanoTime() - handOffBegan > LINGER_NANOS;
    }
    timingHandOff = false;
    Ready next = chosen;
    if (next != null) {
      chosen = null;
    } else if (heir == null && locality.handsOver()) {
      return null;
    } else {
      next = pollSharedInTurn();
    }
    if (next == null) {
      next = ready.poll();
    }
    if (next == null) {
      return heir != null ? heir : CarrierPool.SHARED.poll();
    }
    if (heir != null) {
      enqueue(heir);
    }
    if (hasReady() && !locality.isHosting()) {
      CarrierPool.signal();
    }
    return next;
  }

  /** The shared queue takes turns with a crowd, but seldom interrupts a chain of hand-offs. */
  private @Nullable Ready pollSharedInTurn() {
    Ready older = null;
    if (!gaveWay && (nudged || turns % FAIRNESS_PERIOD == 0 || ready.size() > 1)) {
      if (nudged) {
        nudged = false;
      }
      older = CarrierPool.SHARED.pollWoken();
    }
    gaveWay = older != null;
    return older;
  }

  /** Takes a ready strand, unless the carrier has moved on since that turn. For any thread. */
  @Nullable Ready stealIfStillIn(int turn) {
    Mountable waker = mounted;
    Ready stolen = turns == turn ? ready.steal() : null;
    if (stolen != null && waker != null) {
      waker.lingers = true;
    }
    return stolen;
  }

  /** Whether the mounted strand should make room at its next checkpoint. */
  boolean isOverdue() {
    return overdueTurn == turns;
  }

  boolean hasReady() {
    return ready.size() > 0;
  }

  /**
   * Runs the strand in its turn. Only for this carrier and the strand mounted on it.
   *
   * @param wakerLingers whether the waker has been seen to go on for long after a wake-up
   */
  void runSoon(Ready strand, boolean wakerLingers) {
    boolean alone = !hasReady();
    if (alone && (++handOffs == TIMING_PERIOD || handOffsAreSeldom || wakerLingers)) {
      long now = System.nanoTime();
      handOffsAreSeldom = now - handOffBegan > handOffs * SELDOM_NANOS;
      handOffs = 0;
      handOffBegan = now;
      timingHandOff = true;
    }
    enqueue(strand);
    if (wakerLingers || (!alone && !locality.isHosting())) {
      CarrierPool.signal();
    }
  }

  void enqueue(Ready strand) {
    if (!ready.offer(strand)) {
      CarrierPool.share(strand);
    }
  }

  public void show(Mountable strand) {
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
