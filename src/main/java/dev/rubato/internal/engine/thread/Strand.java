package dev.rubato.internal.engine.thread;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.carrier.Carrier;
import dev.rubato.internal.engine.carrier.CarrierPool;
import dev.rubato.internal.engine.carrier.Mountable;
import dev.rubato.internal.engine.carrier.Parking;
import dev.rubato.internal.engine.carrier.Ready;
import dev.rubato.internal.engine.carrier.UnlistedThreads;
import dev.rubato.internal.engine.carrier.Watchdog;
import dev.rubato.internal.engine.interrupt.BlockedOnMonitor;
import dev.rubato.internal.engine.stack.CallStack;
import dev.rubato.internal.engine.support.Phase;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.thread.Tracer.Activity;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A virtual thread that the engine schedules: the stack of one Ruby thread or fiber. Its carrier's
 * side of each switch is in {@link Turns}.
 */
public final class Strand extends Context implements Mountable.Client, Runnable {
  static {
    Turns.loadClasses();
  }

  public final Mountable mount;
  private final Thread thread;
  private final Runnable body;
  final @Nullable Simulation simulation;

  /** The lock to hold while mounted. Null if the strand is parallel or simulated. */
  final @Nullable GlobalLockQueue lock;

  // The next three belong to the strand and its carrier of the moment. The watchdog peeks at them.

  /** The strand is between {@link #leaveLock} and {@link #retakeLock}. */
  boolean outside;

  /** The strand holds its lock now. */
  boolean holding;

  /** The fiber to run when this one has unmounted. */
  @Nullable Context successor;

  /** A hint from the watchdog: the strand blocked without unmounting. */
  volatile boolean pinned;

  /** The strand is outside, and yet has not passed its lock on. See {@link #stepOutside}. */
  boolean keepsLock;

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
  public Strand(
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
    if (track.gate != null) {
      home.keep();
    }
    mount = new Mountable(this, this, name, inherit, home.isTimer(), unlisted);
    thread = mount.thread;
    if (simulation != null) {
      simulation.created(this);
    }
  }

  /** Returns the caller's strand, or null on a plain Java thread. */
  public static @Nullable Strand current() {
    Strand handler = handling(Thread.currentThread());
    return handler != null ? handler : of(Mountable.current());
  }

  /** Returns the strand that a carrier runs, if any. It may change at once. */
  public static @Nullable Strand on(Carrier carrier) {
    return of(carrier.mounted);
  }

  /** Returns the strands that run at this moment. */
  public static Stream<Strand> mounted() {
    return Stream.of(CarrierPool.carriers()).map(Strand::on).filter(Objects::nonNull);
  }

  private static @Nullable Strand of(@Nullable Mountable mount) {
    return mount == null ? null : (Strand) mount.client;
  }

  /** The usual case of {@link #current}, with the fewest loads. */
  static @Nullable Strand handling(Thread caller) {
    return caller.isVirtual()
            && caller.getUncaughtExceptionHandler() instanceof Strand strand
            && strand.thread == caller
        ? strand
        : null;
  }

  @Override
  public Mountable mount() {
    return mount;
  }

  /** Does what the JDK does for a thread that has no handler. */
  @Override
  public void uncaughtException(Thread failed, Throwable failure) {
    requireNonNull(failed.getThreadGroup()).uncaughtException(failed, failure);
  }

  @Override
  public void keepTurn(int levels) {
    if (track.gate != null) {
      track.holdThread(levels);
    }
  }

  public @Nullable GlobalLockQueue heldLock() {
    return holding ? lock : null;
  }

  /** The thread's task. */
  @Override
  public void run() {
    if (simulation != null) {
      mount.makeKnown();
    }
    track.arrive(this);
    body.run();
  }

  @Override
  public Thread thread() {
    return thread;
  }

  @Override
  public void schedule() {
    SchedulerGate gate = track.gate;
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
    if (lock.acquireOrEnqueue(this)) {
      launch();
    }
  }

  /** Takes the lock for a new strand that is alone under it, so that a carrier may mount it. */
  public void claimLock() {
    requireNonNull(lock).tryAcquire();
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
  public void submit() {
    if (simulation != null) {
      simulation.ready(this);
    } else {
      CarrierPool.submit(mount);
    }
  }

  @Override
  public @Nullable Ready runOn(Carrier carrier) {
    return Turns.run(this, carrier);
  }

  // The watchdog's three looks read the strand's fields without ordering, so all that they do must
  // be harmless when done on stale evidence.

  @Override
  public boolean watch(long now) {
    SchedulerGate gate = track.gate;
    if (gate != null) {
      gate.watch.observe(this, gate.dispatches, gate.backlog.get() > 0, now);
    }
    GlobalLockQueue held = heldLock();
    return held != null && held.watchTimeslice(home.priority(), now);
  }

  @Override
  public boolean watchStandstill(boolean carrierWaits) {
    if (carrierWaits && holding && !pinned) {
      // Any other wait takes this as a spurious wake-up. One of ours lets go of the lock.
      pinned = true;
      wake();
    }
    return carrierWaits || outside;
  }

  @Override
  public void watchLongTurn(Carrier carrier, int turn) {
    Stall.watch(
        () -> {
          Strand mounted = on(carrier);
          return carrier.turns == turn ? mounted : null;
        });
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
    Contention now = mount.yielding ? null : Contention.after(contention, thread);
    if (now != contention) {
      contention = now;
    } else if (now != null) {
      starving = now.hasLasted();
    }
    if (now != null && now.lock() == mount.thread && simulation == null) {
      BlockedOnMonitor.watch(this, mount);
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
    if (target instanceof Guest guest && guest.hover(this)) {
      return;
    }
    successor = target;
    boolean switched;
    try {
      switched = mount.tryYield();
    } finally {
      successor = null;
    }
    if (!switched) {
      mount.adrift = true;
      waitingInPlace = true;
      mount.lingers = true;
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
    mount.adrift = false;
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
    if (!mount.tryYield() && leaveLock()) {
      retakeLock();
    }
  }

  @Override
  public boolean passLock() {
    boolean holds = holding;
    if (holds) {
      giveWay();
    }
    return holds;
  }

  @Override
  public void passIfOverdue() {
    // A pinned strand stays: if it is initialising a class, the next holder might need that class.
    if (holding && requireNonNull(lock).isOverdue()) {
      mount.tryYield();
    } else {
      mount.yieldIfSpent();
    }
    if (track.gate != null && track.yieldsWhenBlocked() && track.holdsUpARaise()) {
      track.gate.yieldTurn(this);
    }
  }

  /** Gives up the lock, if it is held. Returns whether {@link #retakeLock} must follow. */
  public boolean leaveLock() {
    if (outside) {
      return false;
    }
    outside = true;
    mount.lingers = true; // So the next holder does not wait for this carrier.
    noteRunning();
    releaseLock();
    return true;
  }

  @Override
  public boolean stepOutside() {
    if (!holding || !mustKeepLock()) {
      return leaveLock();
    }
    requireNonNull(lock).keepFor(this);
    keepsLock = true;
    outside = true;
    takeTurn();
    return true;
  }

  private boolean mustKeepLock() {
    return (isPinned() || isInALoader()) && CallStack.of(thread).isPreparingAClass();
  }

  /** A loader that Java code has called is not pinned, and takes a longer look to find. */
  private boolean isInALoader() {
    try {
      return holding && track.gate == null && home.hasRivals() && CallStack.isCallerInALoader();
    } catch (VirtualMachineError noRoomToLook) {
      return false;
    }
  }

  /** Finds out by switching to itself, which gives no other strand a turn. */
  @Override
  public boolean isPinned() {
    successor = this;
    try {
      return simulation == null && !mount.tryYield();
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
    } else if (!mount.tryYield()) {
      mount.adrift = true;
      waitingInPlace = true;
      schedule();
      resumeInPlace();
    }
  }

  @Override
  public void park(Blocker blocker, long nanos) {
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
      track.blockedForNanos = Times.FOREVER;
    }
  }

  private void block(Blocker blocker, long nanos) {
    if (simulation != null) {
      simulation.park(this, blocker, nanos);
      return;
    }
    boolean inPlace = pinned;
    boolean naps = blocker == Blocker.SLEEP && nanos != Times.FOREVER;
    boolean left = (inPlace || keepsLock || (naps && isInALoader())) && makeWayFor(blocker, naps);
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
  private boolean makeWayFor(Blocker blocker, boolean naps) {
    if (naps || !blocker.mayNeedTheLock()) {
      return stepOutside();
    }
    boolean left = leaveLock();
    releaseLock();
    return left;
  }

  @Override
  public void wake() {
    PendingWait wait = track.waiting;
    if (wait != null) {
      wait.woken = true;
    }
    LockSupport.unpark(thread);
  }

  @Override
  public void holdIfExiting() {
    if (Phase.isExiting() && !home.isTimer()) {
      track.kill();
      throwIfRaised();
    }
  }

  /**
   * For the thread that exits the JVM, and never returns: frees it of its lock and its scheduler,
   * and them of it. Returns the track that it leaves behind.
   */
  public Track detach() {
    Track left = track;
    track = new Track(home, null);
    track.begin(this);
    leaveLock();
    if (left.driver != null) {
      SchedulerGate.takeDriver(left).schedule();
    }
    return left;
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
