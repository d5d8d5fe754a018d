package dev.rubato.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.Tracer.Activity;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A virtual thread that the engine schedules: the stack of one Ruby thread or fiber. Its carrier's
 * side of each switch is in {@link Turns}.
 */
public final class Strand extends Mountable implements Runnable, Thread.UncaughtExceptionHandler {
  private final Thread thread;
  private final Runnable body;
  final @Nullable Simulation simulation;

  /** The lock to hold while mounted. Null if the strand is parallel or simulated. */
  final @Nullable SerialQueue lock;

  // The next three belong to the strand and its carrier of the moment. The watchdog peeks at them.

  /** The strand is between {@link #leaveLock} and {@link #retakeLock}. */
  boolean outside;

  /** The strand holds its lock now. */
  boolean holding;

  /** The fiber to run when this one has unmounted. */
  @Nullable Context successor;

  /** Whether the strand is among the {@link Dozers}. It sets this, and the watchdog clears it. */
  volatile boolean mayDoze;

  /** The latest doze has a time limit. Published by the doze. */
  boolean dozeIsTimed;

  // What Dozers knows of the strand's waits.
  byte lastWaitRound;
  byte briefWaits;

  /** A hint from the watchdog: the strand blocked without unmounting. */
  volatile boolean pinned;

  /** A hint: after waking another strand, this one went on long enough to keep it waiting. */
  boolean lingers;

  /** The strand is outside, and yet has not passed its lock on. See {@link #stepOutside}. */
  boolean keepsLock;

  /** The yield that is under way gives up the carrier, and not the lock. */
  boolean spent;

  /** A {@link MonitorWait} is going to look at the strand. */
  volatile boolean monitorWatched;

  private @Nullable Contention contention;

  /** The strand has blocked again in a {@link Contention} that has lasted. */
  private boolean starving;

  /** Its lock counts it among those that starve. */
  private boolean pressing;

  /** The next strand in the lock's line. */
  @Nullable Strand next;

  /** For the simulation's own use. */
  public @Nullable Object attachment;

  /**
   * Creates a strand that waits to be scheduled or switched to.
   *
   * @param inherit whether it copies the caller's inheritable thread-locals
   * @param unlisted what starts it if it may be collected while suspended, or else null
   */
  Strand(
      Track track,
      String name,
      boolean inherit,
      @Nullable UnlistedThreads unlisted,
      Runnable body) {
    super(track);
    simulation = home.simulation;
    lock = simulation == null ? home.lock() : null;
    if (simulation == null) {
      Watchdog.ensureStarted();
    }
    this.body = body;
    Thread.Builder builder =
        VirtualThreads.scheduledBy(this)
            .name(name)
            .inheritInheritableThreadLocals(inherit)
            .uncaughtExceptionHandler(this);
    thread = unlisted != null ? unlisted.start(builder, this) : builder.start(this);
    if (!inherit) {
      thread.setContextClassLoader(Thread.currentThread().getContextClassLoader());
    }
    if (simulation != null) {
      simulation.created(this);
    }
  }

  /** Returns the caller's strand, or null on a plain Java thread. */
  public static @Nullable Strand current() {
    Thread caller = Thread.currentThread();
    Strand handler = handling(caller);
    if (handler != null || !caller.isVirtual()) {
      return handler;
    }
    Context known = Callers.get();
    if (known != null) {
      return known instanceof Strand strand ? strand : null;
    }
    Strand found = CarrierPool.mounted(caller);
    if (found != null) {
      Callers.set(found);
    }
    return found;
  }

  /**
   * A strand is its thread's exception handler, which is quicker to find than a thread-local and
   * spares each fiber a map. Only if user code has replaced the handler is there a search.
   */
  static @Nullable Strand handling(Thread caller) {
    return caller.isVirtual()
            && caller.getUncaughtExceptionHandler() instanceof Strand strand
            && strand.thread == caller
        ? strand
        : null;
  }

  /** Returns the global lock that the calling thread holds, if any. */
  static @Nullable SerialQueue lockOfCaller() {
    Strand caller = current();
    return caller == null ? null : caller.heldLock();
  }

  /**
   * Enters, or with -1 leaves, a stretch in which a scheduled caller keeps its turn if it blocks. A
   * fiber that waits in place has no turn to keep, and its track is another fiber's for now.
   */
  static void keepTurn(int levels) {
    Strand caller = current();
    if (caller != null && !caller.adrift && caller.track.gate != null) {
      caller.track.holdThread(levels);
    }
  }

  @Nullable SerialQueue heldLock() {
    return holding ? lock : null;
  }

  /** The thread's task. */
  @Override
  public void run() {
    if (simulation != null) {
      Callers.set(this); // It has no carrier to be found on.
    }
    track.arrive(this);
    body.run();
  }

  /** Does what the JDK does for a thread that has no handler. */
  @Override
  public void uncaughtException(Thread failed, Throwable failure) {
    requireNonNull(failed.getThreadGroup()).uncaughtException(failed, failure);
  }

  @Override
  public Thread thread() {
    return thread;
  }

  @Override
  void schedule() {
    Gate gate = track.gate;
    if (gate != null && track.driver == null) {
      gate.wake(track);
      return;
    }
    Tracer.note(home, Activity.WAITING);
    if (lock == null || outside) {
      launch();
      return;
    }
    if (starving && !pressing) {
      pressing = true;
      lock.countStarving(true);
    }
    if (!lock.isFree() && lockOfCaller() == lock) {
      lock.enqueueForHolder(this);
    } else if (lock.acquireOrEnqueue(this)) {
      launch();
    }
  }

  /** Gets a strand going that has the lock, or needs none. */
  void launch() {
    if (waitingInPlace) {
      endWaitInPlace();
    } else {
      submit();
    }
  }

  @Override
  void submit() {
    if (simulation != null) {
      simulation.ready(this);
    } else {
      CarrierPool.submit(this);
    }
  }

  /** Runs a simulated strand, and the fibers it switches to, until one blocks, yields or ends. */
  public void step() {
    Turns.run(this, null);
  }

  void takeTurn() {
    holding = lock != null && !outside;
    if (starving) {
      endHunger();
    }
    noteRunning();
  }

  private void endHunger() {
    starving = false;
    if (pressing) {
      pressing = false;
      requireNonNull(lock).countStarving(false);
    }
  }

  /** For the carrier, when the strand has unmounted. */
  void noteUnmount() {
    Contention now = yielding ? null : Contention.after(contention, thread);
    if (now != contention) {
      contention = now;
    } else if (now != null) {
      starving = now.hasLasted();
    }
    if (now != null && now.lock() == thread) {
      MonitorWait.watch(this);
    }
  }

  private void noteRunning() {
    Tracer.note(home, outside ? Activity.OUTSIDE : Activity.RUNNING);
  }

  /** Whether the fiber needs just what this one has: the lock, or nothing. */
  boolean bequeathsTo(Strand fiber) {
    return lock == null || holding != fiber.outside;
  }

  /** Lets another fiber of this thread run on some other Java thread. */
  void handOver(Context target) {
    if (target instanceof Strand fiber && bequeathsTo(fiber)) {
      holding = false;
      fiber.launch();
    } else {
      releaseLock();
      target.schedule();
    }
  }

  private void releaseLock() {
    if (holding || keepsLock) {
      holding = false;
      keepsLock = false;
      Strand heir = requireNonNull(lock).release();
      if (heir != null) {
        heir.launch();
      }
    }
  }

  @Override
  void suspendFor(Context target) {
    successor = target;
    boolean switched;
    try {
      switched = tryYield();
    } finally {
      successor = null;
    }
    if (!switched) {
      adrift = true;
      waitingInPlace = true;
      lingers = true;
      handOver(target);
      resumeInPlace();
    }
  }

  /** Names the fiber that runs when this one ends. It must be the last thing that the body does. */
  public void endWithSwitchTo(Context target) {
    successor = target;
  }

  private void resumeInPlace() {
    waitInPlace();
    adrift = false;
    takeTurn();
  }

  @Override
  public void pass() {
    giveWay();
    checkpoint();
  }

  /**
   * Goes to the back of the line, and never throws. Unless it is pinned, the strand lines up before
   * it releases the lock, so the next holder always sees it waiting.
   */
  public void giveWay() {
    if (!tryYield() && leaveLock()) {
      retakeLock();
    }
  }

  @Override
  void passIfOverdue() {
    // A pinned strand stays: if it is initialising a class, the next holder might need that class.
    if (holding && requireNonNull(lock).isOverdue()) {
      tryYield();
    } else if (carrier != null && carrier.isOverdue()) {
      carrier.overdueTurn = carrier.turns - 1;
      spent = true;
      tryYield();
      spent = false;
    }
    if (track.gate != null && track.yieldsWhenBlocked() && track.holdsUpARaise()) {
      track.gate.yieldTurn(this);
    }
  }

  @Override
  public boolean leaveLock() {
    if (outside) {
      return false;
    }
    outside = true;
    lingers = true; // So the next holder does not wait for this carrier.
    noteRunning();
    releaseLock();
    return true;
  }

  @Override
  public boolean stepOutside() {
    if (!holding || !Initialisers.mustKeepLock(this)) {
      return leaveLock();
    }
    SerialQueue kept = requireNonNull(lock);
    int turn = kept.turn;
    kept.settle();
    if (kept.keptTurn != turn) {
      kept.keptTurn = turn;
      Stall.watch(() -> kept.turn == turn ? this : null);
    }
    keepsLock = true;
    outside = true;
    takeTurn();
    return true;
  }

  /** Finds out by switching to itself, which gives no other strand a turn. */
  @Override
  public boolean isPinned() {
    successor = this;
    try {
      return simulation == null && !tryYield();
    } finally {
      successor = null;
    }
  }

  @Override
  public void retakeLock() {
    outside = false;
    if (lock == null || keepsLock || lock.tryAcquire()) {
      keepsLock = false;
      takeTurn();
    } else if (!tryYield()) {
      adrift = true;
      waitingInPlace = true;
      schedule();
      resumeInPlace();
    }
  }

  @Override
  boolean dozeFor(Waiter<?> waiter) {
    prepareToPark();
    return !waiter.getAsBoolean()
        && !keepsLock
        && !poked
        && !thread.isInterrupted()
        && tryDoze(FOREVER)
        && waiter.getAsBoolean();
  }

  private boolean tryDoze(long nanos) {
    if (!mayDoze || pinned || track.gate != null || nanos < Dozers.SHORTEST_NANOS) {
      return false;
    }
    dozeIsTimed = nanos != FOREVER;
    return doze();
  }

  @Override
  void park(Blocker blocker, long nanos) {
    if (track.gate == null) {
      block(blocker, nanos);
      return;
    }
    track.blocker = blocker;
    track.blockedForNanos = nanos;
    try {
      block(blocker, nanos);
    } finally {
      // It may have kept its turn, and must not report this wait when it next blocks in JDK code.
      track.blocker = null;
      track.blockedForNanos = FOREVER;
    }
  }

  private void block(Blocker blocker, long nanos) {
    if (simulation != null) {
      simulation.park(this, blocker, nanos);
      return;
    }
    if (!keepsLock && tryDoze(nanos)) {
      return;
    }
    if (!mayDoze && track.gate == null && home.closedWorld() == null) {
      Dozers.noteWait(this);
    }
    boolean inPlace = pinned;
    boolean left = (inPlace || keepsLock) && makeWayFor(blocker, nanos);
    if (inPlace) {
      Tracer.note(home, Activity.BLOCKED);
    }
    boolean parked = Parking.park(blocker, nanos);
    if (left) {
      retakeLock();
    } else if (inPlace) {
      noteRunning();
    }
    if (!parked && track.gate != null && track.yieldsWhenBlocked()) {
      track.gate.yieldTurn(this); // It may be waiting for one of the other fibers.
    }
  }

  /** For a wait that unmounting does not free the lock for. Returns whether to retake that. */
  private boolean makeWayFor(Blocker blocker, long nanos) {
    if (blocker == Blocker.SLEEP ? nanos != FOREVER : !blocker.mayNeedTheLock()) {
      return stepOutside();
    }
    boolean left = leaveLock();
    releaseLock();
    return left;
  }

  @Override
  public void wake() {
    Deadlocks.Wait wait = track.waiting;
    if (wait != null) {
      wait.woken = true;
    }
    if (!rouse()) {
      LockSupport.unpark(thread);
    }
  }

  @Override
  public void access(Object primitive) {
    if (simulation != null) {
      simulation.access(this, primitive);
    }
  }

  @Override
  public long nanoTime() {
    return simulation == null ? System.nanoTime() : simulation.nanoTime();
  }
}
