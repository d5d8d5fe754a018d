package dev.rubato.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.Tracer.Activity;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A virtual thread that the engine schedules: the stack of one Ruby thread or fiber. */
public final class Strand extends Context
    implements Executor, Runnable, Thread.UncaughtExceptionHandler {
  /*
   * IDLE ──wake──▶ QUEUED ──mount──▶ RUNNING ──unmount──▶ IDLE
   *                  ▲                  │ wake
   *                  └────unmount──── RUNNING_AGAIN
   *
   * The JDK wakes a strand by calling execute(). It may do so before the carrier has left run(),
   * and a stack dump makes it do so twice. Queueing the strand at that moment would let a second
   * carrier mount it, so the first carrier requeues it instead.
   *
   * A QUEUED strand is in exactly one place: its lock's line, a carrier's slot, the shared queue,
   * or nowhere. The last is a fiber that is new or has switched away. It left by Thread.yield(), so
   * the JDK thinks it runnable, and switching back to it needs no wake-up at all.
   */
  private static final int IDLE = 0;
  private static final int QUEUED = 1;
  private static final int RUNNING = 2;
  private static final int RUNNING_AGAIN = 3;
  private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", int.class);

  private volatile int state = QUEUED;

  private final Thread thread;
  private final Runnable body;
  private final @Nullable Simulation simulation;

  /** The lock to hold while mounted. Null if the strand is parallel or simulated. */
  final @Nullable SerialQueue lock;

  /** Mounts the thread. The JDK passes the same object each time, first when the thread starts. */
  private @Nullable Runnable continuation;

  // The next six belong to the strand and its carrier of the moment. The watchdog peeks at them.

  /** The carrier on which the strand runs or last ran. */
  @Nullable Carrier carrier;

  /** The strand is between {@link #leaveLock} and {@link #retakeLock}. */
  boolean outside;

  /** The strand holds its lock now. */
  boolean holding;

  /** The fiber to run when this one has unmounted. */
  private @Nullable Context successor;

  /** The engine itself is yielding, which does not end a scheduled fiber's turn. */
  private boolean yielding;

  /** Counts mounts, so that the strand can tell whether a yield was refused. */
  private int mounts;

  /** A hint from the watchdog: the strand blocked without unmounting. */
  volatile boolean pinned;

  /** A hint: after waking another strand, this one went on long enough to keep it waiting. */
  boolean lingers;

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
    if (!caller.isVirtual()) {
      return null;
    }
    // A strand is its thread's exception handler, which is quicker to find than a thread-local and
    // spares each fiber a map. Only if user code has replaced the handler is there a search.
    if (caller.getUncaughtExceptionHandler() instanceof Strand strand && strand.thread == caller) {
      return strand;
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

  /**
   * Called by the JDK alone, from unparkers, timers, pollers and the monitor unblocker. It must not
   * block, throw or run user code.
   */
  @Override
  public void execute(Runnable task) {
    if (continuation == null) {
      continuation = task;
    } else if (task != continuation) {
      VirtualThreads.runOutside(task); // A child thread, which inherited this scheduler.
    } else if (markRunnable()) {
      schedule();
    }
  }

  /** Records a wake-up. Returns whether it falls to the caller to schedule the strand. */
  private boolean markRunnable() {
    while (true) {
      int seen = state;
      if (seen == QUEUED || seen == RUNNING_AGAIN) {
        return false;
      }
      if (STATE.compareAndSet(this, seen, seen == IDLE ? QUEUED : RUNNING_AGAIN)) {
        return seen == IDLE;
      }
    }
  }

  @Override
  void schedule() {
    Gate gate = track.gate;
    if (gate != null && track.driver == null) {
      gate.wake(track);
      return;
    }
    Tracer.note(home, Activity.WAITING);
    if (lock == null || outside || lock.acquireOrEnqueue(this)) {
      launch();
    }
  }

  /** Gets a strand going that has the lock, or needs none. */
  private void launch() {
    if (waitingInPlace) {
      endWaitInPlace();
    } else if (simulation != null) {
      simulation.ready(this);
    } else {
      CarrierPool.submit(this);
    }
  }

  /** Runs a simulated strand, and the fibers it switches to, until one blocks, yields or ends. */
  public void step() {
    runOn(null);
  }

  /**
   * Runs this strand, and the fibers it switches to, on the calling platform thread.
   *
   * @return a strand that became ready by this one's stopping, for the caller to run next
   */
  @Nullable Strand runOn(@Nullable Carrier on) {
    Strand strand = this;
    while (true) {
      strand.mount(on);
      Context target = strand.successor;
      if (target != null) {
        strand.successor = null;
        STATE.setOpaque(strand, QUEUED); // Whoever switches back to it is ordered after this.
      } else if (strand.endsItsTurn()) {
        target = Gate.takeDriver(strand.track);
        if (!strand.tryIdle()) {
          strand.schedule();
        }
      } else {
        return strand.afterUnmount();
      }
      if (target instanceof Strand fiber && !fiber.waitingInPlace && strand.bequeathsTo(fiber)) {
        strand = fiber;
      } else {
        strand.handOver(target);
        return null;
      }
    }
  }

  private void mount(@Nullable Carrier on) {
    if (on != null) {
      on.show(this);
    }
    if (carrier != on) {
      carrier = on;
    }
    if (pinned) {
      pinned = false;
    }
    mounts++;
    holding = lock != null && !outside;
    noteRunning();
    // Volatile: if a stack dump makes run() return at once, its later wake-up must not see QUEUED.
    state = RUNNING;
    try {
      requireNonNull(continuation).run();
    } catch (OutOfMemoryError noTimer) {
      Reports.noteIfLost(this); // It has unmounted, so its lock and this carrier can go on.
    }
  }

  private void noteRunning() {
    Tracer.note(home, outside ? Activity.OUTSIDE : Activity.RUNNING);
  }

  /** Whether this is a scheduled fiber that has blocked, so that its driver continues. */
  private boolean endsItsTurn() {
    // A simulation preempts by yielding, and fibers do not preempt each other.
    return track.yieldsWhenBlocked() && !yielding && (simulation == null || state == RUNNING);
  }

  /** For a strand that has unmounted. Returns false if it is queued instead, having been woken. */
  private boolean tryIdle() {
    if (state == RUNNING && STATE.compareAndSet(this, RUNNING, IDLE)) {
      return true;
    }
    state = QUEUED;
    return false;
  }

  private @Nullable Strand afterUnmount() {
    // These come first: once the strand is IDLE, another carrier may mount it.
    SerialQueue held = holding ? lock : null;
    if (held != null) {
      held.settle(); // Before this strand lines up again, or it would pass to nobody.
    }
    Tracer.note(home, state == RUNNING ? Activity.BLOCKED : Activity.WAITING);
    if (!tryIdle()) {
      if (simulation == null && (lock == null || outside)) {
        Tracer.note(home, Activity.WAITING);
        return CarrierPool.takeTurns(this);
      }
      schedule();
    }
    Strand heir = held == null ? null : held.release();
    if (heir != null && heir.waitingInPlace) {
      heir.launch();
      return null;
    }
    return heir;
  }

  /** Whether the fiber needs just what this one has: the lock, or nothing. */
  private boolean bequeathsTo(Strand fiber) {
    return lock == null || holding != fiber.outside;
  }

  /** Lets another fiber of this thread run on some other Java thread. */
  private void handOver(Context target) {
    if (target instanceof Strand fiber && bequeathsTo(fiber)) {
      holding = false;
      fiber.launch();
    } else {
      releaseLock();
      target.schedule();
    }
  }

  private void releaseLock() {
    if (holding) {
      holding = false;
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

  /** Unmounts, to continue when scheduled again. Returns false at once if the strand is pinned. */
  @SuppressWarnings("ThreadPriorityCheck") // On our own scheduler, a yield has an exact meaning.
  private boolean tryYield() {
    int before = mounts;
    yielding = true;
    try {
      Thread.yield();
    } catch (OutOfMemoryError noRoomForTheStack) {
      return false; // As good as pinned.
    } finally {
      yielding = false;
    }
    return mounts != before;
  }

  private void resumeInPlace() {
    waitInPlace();
    holding = lock != null && !outside;
    noteRunning();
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
  public void retakeLock() {
    outside = false;
    if (lock == null || lock.tryAcquire()) {
      holding = lock != null;
      noteRunning();
    } else if (!tryYield()) {
      waitingInPlace = true;
      schedule();
      resumeInPlace();
    }
  }

  @Override
  void park(Object blocker, long nanos) {
    if (track.gate != null) {
      track.blocker = blocker;
      track.blockedForNanos = nanos;
    }
    if (simulation != null) {
      simulation.park(this, blocker, nanos);
      return;
    }
    boolean inPlace = pinned;
    boolean left = inPlace && leaveLock();
    if (inPlace) {
      Tracer.note(home, Activity.BLOCKED);
    }
    super.park(blocker, nanos);
    if (left) {
      retakeLock();
    } else if (inPlace) {
      noteRunning();
    }
  }

  @Override
  public void wake() {
    Deadlocks.Wait wait = track.waiting;
    if (wait != null) {
      wait.woken = true;
    }
    LockSupport.unpark(thread);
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
