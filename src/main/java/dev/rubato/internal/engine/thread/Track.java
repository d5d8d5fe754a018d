package dev.rubato.internal.engine.thread;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.interrupt.Delegation;
import dev.rubato.internal.engine.interrupt.InterruptTarget;
import dev.rubato.internal.engine.interrupt.Interrupts;
import dev.rubato.internal.engine.support.Mask.Timing;
import dev.rubato.internal.engine.support.Times;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A line of control: a first fiber and those that it resumes, of which one runs. It is what waits,
 * and what an exception is raised in. A thread has one, and one more for each scheduled fiber.
 */
public final class Track implements InterruptTarget {
  public final LogicalThread home;
  public final Interrupts interrupts = new Interrupts(this);

  /** The scheduler's gate, or null for a thread's main track. */
  final @Nullable SchedulerGate gate;

  /** The first fiber. Null only until there is one. */
  private @Nullable Context base;

  /** The fiber that runs, or ran last. */
  private volatile @Nullable Context running;

  /** The endless wait that the track is in, if the engine knows what it is for. */
  public volatile @Nullable PendingWait waiting;

  /** A sleep has been cut short by {@link #wakeUp}. */
  private volatile boolean woken;

  /** The number of timeouts under way, which would end any wait. Only the track changes it. */
  public int timeouts;

  /** The track's neighbour among those that wait at its gate. */
  @Nullable Track nextWoken;

  /** The gate whose loop this track is running, if any. Only its thread writes it. */
  public volatile @Nullable SchedulerGate serving;

  // The rest is for scheduled tracks, and only the fiber of the thread that runs changes it.

  /** Who let this track run, and continues when it blocks. Null while it is not its turn. */
  public @Nullable Context driver;

  /** While positive, blocking holds up the whole thread. */
  int blockingDepth;

  /** What the last wait was for, and its time limit, if it was one of Rubato's own. */
  public @Nullable Object blocker;

  public long blockedForNanos = Times.FOREVER;

  /** It is blocked, with no time limit, on a lock or on other fibers of its gate. */
  public boolean mayBeStuck;

  /** It is blocked in a wait that only a thread of its {@code ClosedWorld} could end. */
  public boolean hopeless;

  /** For the scheduler's own use. */
  public @Nullable Object attachment;

  Track(LogicalThread home, @Nullable SchedulerGate gate) {
    this.home = home;
    this.gate = gate;
  }

  public void begin(Context first) {
    base = first;
    running = first;
  }

  @Override
  public Context base() {
    return requireNonNull(base);
  }

  @Override
  public Context running() {
    return requireNonNull(running);
  }

  /** Returns the scheduler's gate, or null for a thread's main track. */
  public @Nullable SchedulerGate gate() {
    return gate;
  }

  void arrive(Context fiber) {
    running = fiber;
    interrupts.arrive(fiber);
  }

  @Override
  public boolean isAbandoned() {
    return !home.isManaged() && !base().thread().isAlive();
  }

  @Override
  public boolean isSimulated() {
    return home.simulation != null;
  }

  @Override
  public boolean replaysVersion1() {
    return home.replaysVersion1();
  }

  @Override
  public void startTimer(long nanos, Runnable step) {
    home.startTimer(nanos, step);
  }

  @Override
  public void killHeldUpFibers() {
    SchedulerGate served = serving;
    Delegation call = interrupts.delegation;
    SchedulerGate loop = served != null || call == null ? served : gate;
    if (loop != null && loop.isHeldUp()) {
      loop.tracks().stream()
          .filter(track -> served != null || track.interrupts.partOf == call)
          .forEach(Track::kill);
    }
  }

  /** Makes a track that has yet to start part of a call's body. */
  public void bePartOf(Delegation call) {
    interrupts.partOf = call;
  }

  /** Whether blocking now would let the thread's other scheduled fibers run. */
  public boolean yieldsWhenBlocked() {
    return gate != null && blockingDepth == 0;
  }

  /** Whether a timeout is under way, which would end any wait. Only its thread may ask. */
  public boolean hasTimeLimit() {
    return timeouts > 0;
  }

  /** Returns the other track that has to go on before this one can run, if any. */
  public @Nullable Track heldUpBy() {
    Track other = gate == null ? null : gate.heldUpBy;
    return other == this ? null : other;
  }

  /**
   * Runs code that no raise from outside it may cut short. Those that come stay pending. Unlike a
   * mask, a shield spares the code's own timeouts, and new threads do not inherit it.
   */
  public <T> void shielded(Context self, Consumer<T> code, T argument) {
    interrupts.shield(self, 1);
    int outerTimeouts = timeouts; // They would not end a wait in there.
    timeouts -= outerTimeouts;
    try {
      code.accept(argument);
    } finally {
      timeouts += outerTimeouts;
      interrupts.shield(self, -1);
    }
  }

  /** Whether the track is in {@link #shielded} code. Only its thread may ask. */
  public boolean isShielded() {
    return interrupts.shields() > 0;
  }

  /** Enters, or with -1 leaves, a stretch in which blocking holds up the whole thread. */
  public void holdThread(int levels) {
    blockingDepth += levels;
  }

  /**
   * Enters, or with a negative number leaves, calls of {@code Fiber.blocking}, which may wait in
   * ways that the engine does not see.
   */
  public void countBlockingCalls(int levels) {
    holdThread(levels);
    if (gate != null) {
      gate.countBlockingCalls(levels);
    }
  }

  /**
   * Whether an exception is due in one of the tracks that wait for this one to block. Once the
   * fibers are unwinding, it has to wait for them in any case.
   */
  boolean holdsUpARaise() {
    if (gate != null && gate.aborting) {
      return false;
    }
    for (Context next = driver; next != null; next = next.track.driver) {
      if (next.track.interrupts.isDue(Timing.IMMEDIATE)) {
        return true;
      }
    }
    return false;
  }

  /** Makes the track throw an exception, unless it has ended. Any thread may call this. */
  public void raise(Throwable exception) {
    interrupts.raise(exception);
  }

  /** Makes the track unwind and end. Any thread may call this. */
  public void kill() {
    interrupts.kill();
  }

  /** Whether an exception has been raised and not yet thrown, masked or not. */
  public boolean hasPendingRaise() {
    return interrupts.hasUnthrown();
  }

  /** Precedes each step of a simulated fiber, so that what it has swallowed can come again. */
  public void noteStep(Context self) {
    interrupts.noteStep(self);
  }

  /** Forgets earlier wake-ups. A sleep begins with this. */
  public void prepareToSleep() {
    woken = false;
  }

  /** Whether {@link #wakeUp} has been called since {@link #prepareToSleep}. */
  public boolean isWoken() {
    return woken;
  }

  /** Ends the sleep that the track is in, if any. Any thread may call this. */
  public void wakeUp() {
    woken = true;
    running().wake();
  }
}
