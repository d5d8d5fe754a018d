package dev.rubato.internal.engine.thread;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.support.Times;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The engine's half of a fiber scheduler. A scheduled track that wakes does not join its lock's
 * line: it stops here until a fiber of the same thread dispatches it. When it blocks, in any code
 * at all, the carrier switches back to that fiber. So the scheduler's own code always runs on the
 * thread, and never on a carrier or a poller.
 */
public abstract class SchedulerGate implements Blocker {
  /** For a wait that holds up the fibers it depends on. */
  public static final String REMEDY =
      "Wait in a fiber from Fiber.schedule or Async, outside Fiber.blocking.";

  /** A stretch in which a track keeps a gate's loop from running. */
  public record Hold(SchedulerGate gate, @Nullable Track before) {}

  /** The thread whose fibers these are. */
  public final LogicalThread home;

  /**
   * The track that has to go on before any other can be dispatched: the thread's body until the
   * loop begins, and later one that runs a loop of its own, or waits for a lock or a thread without
   * giving up its turn. Only the thread writes it.
   */
  public volatile @Nullable Track heldUpBy;

  /** The number of calls of {@code Fiber.blocking} under way. Only the thread writes it. */
  private volatile int blockingCalls;

  /** A stack of the tracks that have woken, linked through them so that a wake-up cannot fail. */
  private final AtomicReference<@Nullable Track> newlyWoken = new AtomicReference<>();

  /** Those that woke before all of them, oldest first. Only the thread uses it. */
  private @Nullable Track woken;

  /** Set before the last look at {@link #newlyWoken}. A waker adds to that and then reads this. */
  protected volatile @Nullable Context idler;

  /** The number of tracks that have woken and not been dispatched. */
  final AtomicInteger backlog = new AtomicInteger();

  /** Counts dispatches, for the watchdog, which may read it late. */
  int dispatches;

  /** The fibers are being killed, and so is any that they start. */
  protected boolean aborting;

  /** The whole limit of the latest wait in one of the tracks. Only the thread uses it. */
  private long askedNanos;

  final HogWatch watch = new HogWatch();

  /** Creates a gate with no tracks, whose loop has not begun. */
  protected SchedulerGate(LogicalThread home) {
    this.home = home;
    heldUpBy = home.main;
  }

  /** Runs the scheduled fibers to their ends, first killing them if asked. Called on the thread. */
  public abstract void drain(boolean kill);

  /** Returns the tracks that have yet to end. */
  public abstract List<Track> tracks();

  @Override
  public final String describe() {
    return "its scheduled fibers";
  }

  /** Says that a timeout has begun in the running track. */
  public abstract void timeoutBegan(Track track, long nanos);

  /** Notes that the calling track is about to hold up a loop, if it is. */
  public static @Nullable Hold holdUpFor(Track track) {
    SchedulerGate gate =
        track.serving != null || track.yieldsWhenBlocked() ? track.serving : track.gate;
    if (gate == null) {
      return null;
    }
    Hold hold = new Hold(gate, gate.heldUpBy);
    gate.heldUpBy = track;
    gate.makeWay();
    return hold;
  }

  public static void release(@Nullable Hold hold) {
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
  public final boolean isHeldUp() {
    return heldUpBy != null || blockingCalls > 0;
  }

  /** Lets those go ahead who went to sleep behind a fiber before it was held up. */
  protected abstract void makeWay();

  /** Runs the loop, which dispatches tracks until all have ended. */
  protected void serve(Runnable loop) {
    Track driver = Context.self().track;
    SchedulerGate outer = driver.serving;
    Hold hold = holdUpFor(driver);
    driver.serving = this;
    heldUpBy = null;

    try {

      loop.run();
    } finally {

      driver.serving = outer;
      release(hold);
    }
  }

  /** Never blocks, so that {@code Mountable.execute} can call it. */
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
    strand.setStorage(creator.storage());
    track.begin(strand);
    backlog.incrementAndGet();
    return track;
  }

  protected final boolean hasWoken() {
    return woken != null || newlyWoken.get() != null;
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

  /** Runs a track that is ready until it blocks or ends. */
  protected void dispatch(Context self, Track track) {
    backlog.decrementAndGet();
    dispatches++;
    track.driver = self;
    track.blocker = null;
    track.blockedForNanos = Times.FOREVER;
    self.suspendFor(track.running());
    self.track.arrive(self);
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

  /** Precedes each park of a track, which is only for what is left of this limit. */
  public static void noteTimeLimit(Track track, long nanos) {
    if (track.gate != null) {
      track.gate.askedNanos = nanos;
    }
  }

  /** Returns the whole time limit of that wait, or {@link Times#FOREVER} if none is known. */
  protected final long timeLimitOf(Track track) {
    long left = track.blockedForNanos;
    return left == 0 || left == Times.FOREVER ? left : askedNanos;
  }
}
