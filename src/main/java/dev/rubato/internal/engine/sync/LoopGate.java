package dev.rubato.internal.engine.sync;

import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.engine.thread.SchedulerGate;
import dev.rubato.internal.engine.thread.Track;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The part of a scheduler's gate that knows what its fibers wait for: locks, and each other. */
public abstract class LoopGate extends SchedulerGate {
  /** The loops that plain Java threads are running, whose tasks no other roster leads to. */
  public static final Roster<SchedulerGate> OF_PLAIN_THREADS = new Roster<>();

  @SuppressWarnings("UnnecessaryLambda") // Made once: a hold that has begun must not fail.
  private static final BiConsumer<LockLine, LockLine.Party> PASS_OVER =
      (line, _) -> line.passOverHeldUp();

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

  @SuppressWarnings("UnnecessaryLambda") // Made once: the wait for a fiber must not need memory.
  private final BooleanSupplier anyWoken = this::hasWoken;

  protected LoopGate(LogicalThread home) {
    super(home);
  }

  /** Returns their number. Only for the thread, or another holder of its lock. */
  protected abstract int size();

  /** Whether every track was last seen in a wait that only its closed world could end. */
  final boolean isHopeless() {
    return hopeless == size();
  }

  @Override
  protected final void makeWay() {
    if (inSomeonesWay) {
      inSomeonesWay = false;
      parties.forEach(PASS_OVER);
    }
  }

  @Override
  protected final void serve(Runnable loop) {
    Roster.Entry<SchedulerGate> place = home.isManaged() ? null : OF_PLAIN_THREADS.add(this);
    try {
      super.serve(loop);
    } finally {
      if (place != null) {
        OF_PLAIN_THREADS.remove(place);
      }
    }
  }

  @Override
  protected final void dispatch(Context self, Track track) {
    suspects -= track.mayBeStuck ? 1 : 0;
    hopeless -= track.hopeless ? 1 : 0;
    super.dispatch(self, track);
    ClosedWorld world = ClosedWorld.of(home);
    track.hopeless = world != null && world.isHopeless(Deadlocks.Wait.of(track));
    hopeless += track.hopeless ? 1 : 0;
    track.mayBeStuck = waitsForLockOrFibers(track);
    suspects += track.mayBeStuck ? 1 : 0;
  }

  private boolean waitsForLockOrFibers(Track track) {
    return track.blockedForNanos == Times.FOREVER
        && !track.hasTimeLimit()
        && (track.blocker instanceof ExclusiveLock
            || (track.blocker instanceof Completion event && event.maker == this));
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
      if (holder == null || holder.home() != home) {
        return false;
      }
    }
    return true;
  }

  /**
   * Makes a track of a stuck loop fail if it waits for a lock, and may. Returns whether it will.
   */
  protected final boolean refuseLock(Track track) {
    Deadlocks.Wait wait = Deadlocks.Wait.of(track);
    if (wait == null
        || !(wait.blocker instanceof ExclusiveLock)
        || wait.patience == Patience.ENDLESS) {
      return false;
    }
    refused = track;
    track.running().wake();
    return true;
  }

  /** Waits until a track has woken. See {@link WaitLoop#await}. */
  protected final boolean awaitWoken(Context self, Patience patience) {
    idler = self;
    try {
      return WaitLoop.await(self, anyWoken, this, Times.FOREVER, patience);
    } finally {
      idler = null;
    }
  }
}
