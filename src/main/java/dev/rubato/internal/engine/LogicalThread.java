package dev.rubato.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.KilledError;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A thread in Ruby's sense: a set of fibers of which one runs, and what became of its body. */
public final class LogicalThread {
  private static final AtomicLong NUMBERS = new AtomicLong();
  private static final VarHandle HANDLE =
      Handles.field(MethodHandles.lookup(), "handle", Object.class);

  final @Nullable LockDomain domain;
  final @Nullable Simulation simulation;
  final Track main = new Track(this, null);

  /** False for a plain Java thread, whose end the engine does not see. */
  final boolean managed;

  private final Owner owner;
  private final Completion end = new Completion(this);
  private volatile String name;
  private volatile int priority;

  /** False for threads that are no part of the program's picture: plain ones, and timers. */
  boolean traced;

  /** The JDK has lost one of the thread's fibers. See {@link Reports#noteIfLost}. */
  volatile boolean lost;

  /** The last activity that was noted, as {@link Tracer} encodes it. */
  byte activity;

  /** The fiber scheduler that runs to its end before this thread does. Only the thread uses it. */
  public @Nullable Gate scheduler;

  /** For a {@link Tracer}'s own use. */
  public @Nullable Object traceAttachment;

  /** The wait in which the whole thread is parked, if only its closed world could end that. */
  volatile Deadlocks.@Nullable Wait stuckIn;

  private @Nullable UnlistedThreads fiberStarter;

  /** The newest of the mutexes that this thread's fibers hold. */
  @Nullable ExclusiveLock lastHeld;

  private Roster.@Nullable Entry<LogicalThread> placeInDomain;

  /** Where a shutdown finds the thread: among its owner's, or else the {@link Roots}. */
  private @Nullable Roster<LogicalThread> roster;

  private Roster.@Nullable Entry<LogicalThread> placeInRoster;
  volatile @Nullable Object handle;
  private volatile boolean reportsFailure = true;

  private volatile boolean failureObserved;

  private boolean inheritsMasks = true;

  /** The start failed. Published by the first wake-up. */
  private boolean refused;

  // Published by the end.
  private @Nullable Object result;
  private @Nullable Throwable failure;

  private LogicalThread(
      @Nullable LockDomain domain,
      Owner owner,
      @Nullable Simulation simulation,
      String name,
      boolean managed) {
    this.domain = domain;
    this.owner = owner;
    this.simulation = simulation;
    this.name = name;
    this.managed = managed;
    traced = managed;
  }

  static Context adoptCaller() {
    LogicalThread home =
        new LogicalThread(null, Owner.MAIN, null, Thread.currentThread().getName(), false);
    Guest guest = new Guest(home.main);
    home.main.begin(guest);
    return guest;
  }

  /** Prepares a thread of the caller's Ractor, under a lock or else under the caller's own. */
  public static LogicalThread under(@Nullable LockDomain chosen) {
    Headroom.ensureToBegin();
    LogicalThread parent = Context.self().home;
    LockDomain inherited = parent.domain != null ? parent.domain : parent.owner.domain();
    return new LogicalThread(
        chosen != null ? chosen : inherited,
        parent.owner,
        parent.simulation,
        "rubato-thread-" + NUMBERS.incrementAndGet(),
        true);
  }

  /** Prepares the first thread of a Ractor. */
  public static LogicalThread firstOf(Owner owner, String name) {
    LogicalThread thread =
        new LogicalThread(owner.domain(), owner, Context.self().home.simulation, name, true);
    owner.first = thread;
    return thread;
  }

  /**
   * Prepares a thread that holds no lock, belongs to no list of its Ractor, and runs only the
   * engine's own code.
   */
  static LogicalThread timerOf(LogicalThread client) {
    LogicalThread timer =
        new LogicalThread(null, client.owner, client.simulation, "rubato-timer", true);
    timer.traced = false;
    return timer;
  }

  /** Prepares a thread that a simulation runs. Like a plain Java thread, it holds no lock. */
  public static LogicalThread simulated(Simulation simulation, String name) {
    return new LogicalThread(null, Owner.MAIN, simulation, name, true);
  }

  /** Keeps a thread that has yet to start from inheriting its starter's masks. */
  public void dropMasks() {
    inheritsMasks = replaysVersion1();
  }

  /** Starts the thread. */
  public void start(Callable<? extends @Nullable Object> body) {
    start(body, null);
  }

  /**
   * Starts the thread.
   *
   * @param epilogue runs on the thread once the outcome is settled and no kill can reach it
   * @throws IllegalStateException if the lock is closed, the Ractor is ending or Rubato is shut
   *     down
   */
  public void start(
      Callable<? extends @Nullable Object> body, @Nullable Consumer<LogicalThread> epilogue) {
    Context starter = Context.self();
    LogicalThread parent = starter.home;
    boolean inherits = parent.owner == owner && traced;
    boolean kin = inherits && domain != null;
    Strand root = new Strand(main, name, inherits, null, () -> run(body, epilogue));
    if (kin) {
      root.mask = inheritsMasks ? starter.mask : null;
      root.storage = starter.storage;
      priority = parent.priority;
    }
    main.begin(root);
    try {
      if (kin) {
        enlist(parent);
      } else if (domain == null && simulation == null) {
        join(Roots.near(starter));
      }
      // A Ractor that a dying one starts, as a restart does, is stopped instead: see enlistAsRoot.
      if (Shutdown.hasBegun() && (kin || !parent.managed) && domain != null && simulation == null) {
        throw new IllegalStateException(
            "Rubato has been shut down, and starts no more threads or Ractors. Shut it down last.");
      }
    } catch (IllegalStateException | OutOfMemoryError refusal) {
      reportsFailure = false;
      refused = true; // The Java thread exists by now, so let it end before its body.
      throw refusal;
    } finally {
      root.schedule();
    }
  }

  private void enlist(LogicalThread parent) {
    LockDomain under = requireNonNull(domain);
    placeInDomain = !under.closing || parent.domain == under ? under.threads.add(this) : null;
    if (placeInDomain == null) {
      throw new IllegalStateException(
          "this GlobalLock is closed. Start threads before closing it, or create another.");
    }
    if (!join(owner.threads)) {
      throw new IllegalStateException(
          "this Ractor is ending, and starts no more threads. Join them before its body returns.");
    }
  }

  private boolean join(Roster<LogicalThread> threads) {
    roster = threads;
    placeInRoster = threads.add(this);
    return placeInRoster != null;
  }

  /** A Ractor lists itself, on the processor on which it will likely end. */
  private void enlistAsRoot(Context self) {
    join(Roots.near(self));
    if (Shutdown.hasBegun()) {
      dismiss();
    }
  }

  private void run(
      Callable<? extends @Nullable Object> body, @Nullable Consumer<LogicalThread> epilogue) {
    Context self = Context.self();
    Throwable thrown = null;
    try {
      if (refused) {
        throw new KilledError();
      }
      if (owner.first == this && simulation == null) {
        enlistAsRoot(self);
      }
      self.checkpoint();
      result = body.call();
    } catch (Throwable t) {
      thrown = Edges.supersede(self, t);
    }
    thrown = drainScheduler(thrown);
    try {
      failure = Edges.endTrack(self, thrown);
      for (ExclusiveLock held = lastHeld; held != null; held = lastHeld) {
        self.access(held);
        held.free(self);
      }
      if (failure != null
          && !(failure instanceof KilledError)
          && reportsFailure
          && simulation == null) {
        Failures.report(failure);
      }
      if (epilogue != null) {
        epilogue.accept(this);
      }
      if (simulation != null) {
        simulation.ended(this);
      }
    } finally {
      Tracer.note(this, Tracer.Activity.ENDED);
      traced = false;
      end.complete(); // First, so that a thread that has left its rosters is known to be dead.
      leaveRosters();
      ClosedWorld world = closedWorld();
      if (world != null) {
        world.check();
      }
    }
  }

  /**
   * Lets scheduled fibers finish, or kills them if the body threw. Returns the thread's failure.
   */
  private @Nullable Throwable drainScheduler(@Nullable Throwable thrown) {
    try {
      if (scheduler != null) {
        scheduler.drain(thrown != null);
      }
    } catch (Throwable later) {
      return Failures.combine(thrown, later);
    }
    return thrown;
  }

  /** Takes an ended thread off the lists of its lock and its Ractor. Harmless if repeated. */
  void leaveRosters() {
    if (placeInDomain != null) {
      requireNonNull(domain).threads.remove(placeInDomain);
    }
    if (roster != null) {
      roster.remove(placeInRoster);
    }
  }

  /** Creates a fiber of this thread, which runs when another fiber switches to it. */
  public Strand newFiber(Runnable body) {
    if (fiberStarter == null) {
      fiberStarter = new UnlistedThreads();
    }
    return new Strand(main, "rubato-fiber", true, fiberStarter, body);
  }

  /** Returns the simulation that runs this thread, or null if the carriers do. */
  public @Nullable Simulation simulation() {
    return simulation;
  }

  /**
   * Whether the thread replays a token of version 1. Such a schedule knows no interrupt that comes
   * twice, and runs every generator on a fiber.
   */
  public boolean replaysVersion1() {
    return simulation != null && simulation.version() == 1;
  }

  /** Returns the track of the thread's first fiber. */
  public Track main() {
    return main;
  }

  /** Returns the fiber of the main track that runs, or ran last. */
  public Context running() {
    return main.running();
  }

  @Nullable ClosedWorld closedWorld() {
    return domain == null ? null : domain.world;
  }

  /** Returns the thread's lock and its threads, or null if it is a plain Java thread. */
  public @Nullable LockDomain domain() {
    return domain;
  }

  /** Returns the identity of the thread's lock, or null if it runs in parallel with all others. */
  public @Nullable SerialQueue lock() {
    return domain == null ? null : domain.queue;
  }

  /** Returns the Ractor to which the thread belongs. */
  public Owner owner() {
    return owner;
  }

  boolean isTimer() {
    return domain == null && managed;
  }

  /** Whether the engine started this thread. Otherwise it is a plain Java thread. */
  public boolean isManaged() {
    return managed;
  }

  /** Returns the thread's one public object, making it on first use. */
  public Object handle(Function<LogicalThread, Object> factory) {
    if (handle == null) {
      HANDLE.compareAndSet(this, (Object) null, factory.apply(this));
    }
    return requireNonNull(handle);
  }

  /** Returns the thread's name. */
  public String name() {
    return name;
  }

  /** Renames the thread and its first Java thread. */
  public void setName(String name) {
    this.name = name;
    main.base().thread().setName(name);
  }

  /** Returns the power of two by which the thread's timeslice is scaled. */
  public int priority() {
    return priority;
  }

  /** Sets the {@link #priority}. */
  public void setPriority(int priority) {
    this.priority = priority;
  }

  /** Returns the event of the thread's end. */
  public Completion end() {
    return end;
  }

  /** Returns what the body returned, once the thread has ended without a failure. */
  public @Nullable Object result() {
    return failure == null ? result : null;
  }

  /**
   * Returns what ended the thread, a {@link KilledError} included, or null if its body returned.
   */
  public @Nullable Throwable failure() {
    return failure;
  }

  /** As {@link #failure}, for a caller that passes it on to the program. */
  public @Nullable Throwable observeFailure() {
    failureObserved = true;
    return failure;
  }

  /** Whether the program has been given the failure, or has said that it does not want it. */
  public boolean isFailureObserved() {
    return failureObserved || !reportsFailure;
  }

  /** Says whether a failure goes to the uncaught exception handler, as it does at first. */
  public void setReportsFailure(boolean reports) {
    reportsFailure = reports;
  }

  /** Whether the thread is blocked, or has left its lock. A guess, as it may change at once. */
  public boolean isSleeping() {
    Context fiber = running();
    Thread.State state = fiber.thread().getState();
    return (state != Thread.State.RUNNABLE && state != Thread.State.TERMINATED)
        || (fiber instanceof Strand strand && (strand.outside || strand.isDozing()));
  }

  /** Makes the thread throw an exception, unless it has ended. */
  public void raise(Throwable exception) {
    Context self = Context.touch(end);
    main.raise(exception);
    self.checkpointIfOn(main);
  }

  /** Makes the thread unwind and end. */
  public void kill() {
    Context self = Context.touch(end);
    main.kill();
    self.checkpointIfOn(main);
  }

  /** Kills the thread for a shutdown. */
  void dismiss() {
    main.kill();
    if (owner.first == this && owner.atShutdown != null) {
      owner.atShutdown.run();
    }
  }

  static void killAndAwait(List<LogicalThread> threads) {
    threads.forEach(LogicalThread::kill);
    threads.forEach(thread -> thread.end.awaitUninterruptibly());
  }
}
