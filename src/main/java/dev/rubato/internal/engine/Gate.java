package dev.rubato.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.Context.Patience;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The engine's half of a fiber scheduler. A scheduled track that wakes does not join its lock's
 * line: it stops here until a fiber of the same thread dispatches it. When it blocks, in any code
 * at all, the carrier switches back to that fiber. So the scheduler's own code always runs on the
 * thread, and never on a carrier or a poller.
 */
public abstract class Gate implements Blocker {
  /** For a wait that holds up the fibers it depends on. */
  static final String REMEDY =
      "Wait in a fiber from Fiber.schedule or Async, outside Fiber.blocking.";

  /** A stretch in which a track keeps a gate's loop from running. */
  record Hold(Gate gate, @Nullable Track before) {}

  @SuppressWarnings("UnnecessaryLambda") // Made once: a hold that has begun must not fail.
  private static final BiConsumer<LockLine, LockLine.Party> PASS_OVER =
      (line, _) -> line.passOverHeldUp();

  /** The thread whose fibers these are. */
  protected final LogicalThread home;

  /**
   * The track that has to go on before any other can be dispatched: the thread's body until the
   * loop begins, and later one that runs a loop of its own, or waits for a lock or a thread without
   * giving up its turn. Only the thread writes it.
   */
  volatile @Nullable Track heldUpBy;

  /** The number of calls of {@code Fiber.blocking} under way. Only the thread writes it. */
  private volatile int blockingCalls;

  /** The lines in which the fibers wait for locks. Only the thread uses it. */
  final Map<LockLine, LockLine.Party> parties = new LinkedHashMap<>();

  /**
   * A fiber may head a line in which others wait. The line sets this and then asks {@link
   * #isHeldUp}, and a hold begins and then reads this, so one of the two passes the fiber over.
   */
  volatile boolean inSomeonesWay;

  /**
   * The number of tracks that {@linkplain Track#mayBeStuck may be stuck}. Only the thread uses it.
   */
  private int suspects;

  /**
   * The number of tracks that are {@linkplain Track#hopeless hopeless}. Only the thread uses it.
   */
  private int hopeless;

  /** The track that has been woken to give up its wait for a lock. Only the thread uses it. */
  @Nullable Track refused;

  /** A stack of the tracks that have woken, linked through them so that a wake-up cannot fail. */
  private final AtomicReference<@Nullable Track> newlyWoken = new AtomicReference<>();

  /** Those that woke before all of them, oldest first. Only the thread uses it. */
  private @Nullable Track woken;

  /** Set before the last look at {@link #newlyWoken}. A waker adds to that and then reads this. */
  private volatile @Nullable Context idler;

  /** The number of tracks that have woken and not been dispatched. */
  final AtomicInteger backlog = new AtomicInteger();

  /** Counts dispatches, for the watchdog, which may read it late. */
  int dispatches;

  /** The fibers are being killed, and so is any that they start. */
  protected boolean aborting;

  @SuppressWarnings("UnnecessaryLambda") // Made once: the wait for a fiber must not need memory.
  private final BooleanSupplier anyWoken = () -> woken != null || newlyWoken.get() != null;

  final HogWatch watch = new HogWatch(this);

  /** Creates a gate with no tracks, whose loop has not begun. */
  protected Gate(LogicalThread home) {
    this.home = home;
    heldUpBy = home.main;
  }

  /** Runs the scheduled fibers to their ends, first killing them if asked. Called on the thread. */
  public abstract void drain(boolean kill);

  /** Returns the tracks that have yet to end. */
  protected abstract List<Track> tracks();

  /** Returns their number. Only for the thread, or another holder of its lock. */
  protected abstract int size();

  @Override
  public final String describe() {
    return "its scheduled fibers";
  }

  /** Whether every track was last seen in a wait that only its closed world could end. */
  final boolean isHopeless() {
    return hopeless == size();
  }

  /** Says that a timeout has begun in the running track. */
  public abstract void timeoutBegan(Track track, long nanos);

  /** Notes that the calling track is about to hold up a loop, if it is. */
  static @Nullable Hold holdUpFor(Track track) {
    Gate gate = track.serving != null || track.yieldsWhenBlocked() ? track.serving : track.gate;
    if (gate == null) {
      return null;
    }
    Hold hold = new Hold(gate, gate.heldUpBy);
    gate.heldUpBy = track;
    gate.makeWay();
    return hold;
  }

  static void release(@Nullable Hold hold) {
    if (hold != null) {
      hold.gate.heldUpBy = hold.before;
    }
  }

  /** The gate's part of {@link Track#countBlockingCalls}. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // There is one writer.
  final void countBlockingCalls(int levels) {
    blockingCalls += levels;
    if (levels > 0) {
      makeWay();
    }
  }

  /** Whether a fiber that woke now might not run for a long time. Any thread may ask. */
  final boolean isHeldUp() {
    return heldUpBy != null || blockingCalls > 0;
  }

  /** Lets those go ahead who went to sleep behind a fiber before it was held up. */
  private void makeWay() {
    if (inSomeonesWay) {
      inSomeonesWay = false;
      parties.forEach(PASS_OVER);
    }
  }

  /** Runs the loop, which dispatches tracks until all have ended. */
  protected final void serve(Runnable loop) {
    Track driver = Context.self().track;
    Gate outer = driver.serving;
    Hold hold = holdUpFor(driver);
    driver.serving = this;
    heldUpBy = null;
    Roster.Entry<Gate> place = null;
    try {
      place = home.managed ? null : ExitHook.LOOPS.add(this);
      loop.run();
    } finally {
      if (place != null) {
        ExitHook.LOOPS.remove(place);
      }
      driver.serving = outer;
      release(hold);
    }
  }

  /** Wakes a track if it waits for a lock that the loop's own caller holds, so that it fails. */
  protected final void wakeIfLockedOut(Track track) {
    if (track.blocker instanceof ExclusiveLock lock && lock.isHeldAround(this)) {
      track.running().wake();
    }
  }

  /**
   * For a loop with no track to run: whether each of its tracks waits for others of them, or for a
   * lock that this thread holds. No other thread can release that, or resume its holder.
   */
  protected final boolean isStuck(int tracks) {
    if (suspects < tracks) {
      return false;
    }
    for (LockLine line : parties.keySet()) {
      Context holder = ((ExclusiveLock) line).owner();
      if (holder == null || holder.home != home) {
        return false;
      }
    }
    return true;
  }

  /**
   * Makes a track of a stuck loop fail if it waits for a lock, and may. Returns whether it will.
   */
  protected final boolean refuseLock(Track track) {
    Deadlocks.Wait wait = track.waiting;
    if (wait == null
        || !(wait.blocker instanceof ExclusiveLock)
        || wait.patience == Patience.ENDLESS) {
      return false;
    }
    refused = track;
    track.running().wake();
    return true;
  }

  /** Never blocks, so that {@link Strand#execute} can call it. */
  final void wake(Track track) {
    backlog.incrementAndGet();
    Track newest;
    do {
      newest = newlyWoken.get();
      track.nextWoken = newest;
    } while (!newlyWoken.compareAndSet(newest, track));
    Context waiting = idler;
    if (waiting != null) {
      waiting.wake();
    }
  }

  /** Creates a track that is ready to be dispatched. The body must not throw. */
  protected final Track newTrack(Context creator, Runnable body) {
    Track track = new Track(home, this);
    Runnable run =
        () -> {
          body.run();
          ((Strand) track.base()).endWithSwitchTo(takeDriver(track));
        };
    Strand strand = new Strand(track, "rubato-fiber", true, null, run);
    strand.storage = creator.storage;
    track.begin(strand);
    backlog.incrementAndGet();
    return track;
  }

  /** Returns the next track that has woken, or null. */
  protected final @Nullable Track pollWoken() {
    Track first = woken;
    if (first == null && newlyWoken.get() != null) {
      for (Track rest = newlyWoken.getAndSet(null); rest != null; ) {
        Track older = rest.nextWoken;
        rest.nextWoken = first;
        first = rest;
        rest = older;
      }
    }
    if (first != null) {
      woken = first.nextWoken;
      first.nextWoken = null;
    }
    return first;
  }

  /** Waits until a track has woken. See {@link Context#await}. */
  protected final boolean awaitWoken(Context self, Patience patience) {
    idler = self;
    try {
      return self.await(anyWoken, this, Context.FOREVER, patience);
    } finally {
      idler = null;
    }
  }

  /** Runs a track that is ready until it blocks or ends. */
  protected final void dispatch(Context self, Track track) {
    backlog.decrementAndGet();
    dispatches++;
    track.driver = self;
    track.blocker = null;
    track.blockedForNanos = Context.FOREVER;
    suspects -= track.mayBeStuck ? 1 : 0;
    hopeless -= track.hopeless ? 1 : 0;
    self.suspendFor(track.running());
    ClosedWorld world = home.closedWorld();
    track.hopeless = world != null && world.isHopeless(track.waiting);
    hopeless += track.hopeless ? 1 : 0;
    track.mayBeStuck = waitsForLockOrFibers(track);
    suspects += track.mayBeStuck ? 1 : 0;
    self.track.arrive(self);
  }

  private boolean waitsForLockOrFibers(Track track) {
    return track.blockedForNanos == Context.FOREVER
        && !track.hasTimeLimit()
        && (track.blocker instanceof ExclusiveLock
            || (track.blocker instanceof Completion event && event.maker == this));
  }

  /** Lets the other tracks that are ready run first. Called on a scheduled track. */
  final void yieldTurn(Context self) {
    Context driver = takeDriver(self.track);
    wake(self.track);
    self.suspendFor(driver);
  }

  static Context takeDriver(Track track) {
    Context driver = requireNonNull(track.driver);
    track.driver = null;
    return driver;
  }

  /** Returns what a track that has just blocked waits for, if that is known. */
  protected static @Nullable Object blockerOf(Track track) {
    return track.blocker != null ? track.blocker : LockSupport.getBlocker(track.running().thread());
  }

  /** Returns the time limit of that wait, or {@link Context#FOREVER} if none is known. */
  protected static long timeLimitOf(Track track) {
    return track.blockedForNanos;
  }
}
