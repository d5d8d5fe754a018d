package dev.rubato.internal.engine.life;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.KilledError;
import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.interrupt.Edges;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Headroom;
import dev.rubato.internal.engine.support.Phase;
import dev.rubato.internal.engine.sync.JoinableThread;
import dev.rubato.internal.engine.sync.WaitLoop;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.engine.thread.Simulation;
import dev.rubato.internal.engine.thread.Strand;
import dev.rubato.internal.engine.thread.Tracer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A thread that the engine starts and ends, and what became of its body. */
public final class ManagedThread extends JoinableThread {
  private static final AtomicLong NUMBERS = new AtomicLong();
  final @Nullable LockDomain domain;

  /** Changes only in a {@link LentThread}, between handlers. Other threads may see it late. */
  private RactorScope owner;

  private Roster.@Nullable Entry<ManagedThread> placeInDomain;

  /** Where a shutdown finds the thread: among its owner's, or else the {@link Roots}. */
  private @Nullable Roster<ManagedThread> roster;

  private Roster.@Nullable Entry<ManagedThread> placeInRoster;

  /** A failure does not go to the uncaught exception handler. */
  private volatile boolean quiet;

  private volatile boolean failureObserved;

  private boolean inheritsMasks = true;
  private boolean lent;

  /** Other threads may be under its lock, or stand by to be. Only the thread uses it. */
  private boolean sharesLock;

  /** What it inherits from, if that is not its starter. */
  private @Nullable Standby standby;

  /** The start failed. Published by the first wake-up. */
  private boolean refused;

  // Published by the end.
  private @Nullable Object result;
  private @Nullable Throwable failure;

  private ManagedThread(
      @Nullable LockDomain domain,
      RactorScope owner,
      @Nullable Simulation simulation,
      String name) {
    super(
        name,
        domain == null ? null : domain.queue,
        simulation,
        domain == null ? null : domain.world);
    this.domain = domain;
    this.owner = owner;
    traced = true;
  }

  /** Returns a thread's lock and its threads, or null if it has no such thing. */
  public static @Nullable LockDomain domainOf(LogicalThread thread) {
    return thread instanceof ManagedThread managed ? managed.domain : null;
  }

  /** Prepares a thread of the caller's Ractor, under a lock or else under the caller's own. */
  public static ManagedThread under(@Nullable LockDomain chosen) {
    Headroom.ensureToBegin();
    LogicalThread parent = Context.self().home();
    noteLockShared(parent);
    LockDomain domain = chosen != null ? chosen : domainOf(parent);
    return new ManagedThread(
        domain != null ? domain : RactorScope.mainLock(),
        RactorScope.of(parent),
        parent.simulation(),
        "rubato-thread-" + NUMBERS.incrementAndGet());
  }

  /** Prepares a thread that was standing by, for a caller of any Ractor. */
  static ManagedThread standingBy(Standby standby, @Nullable LockDomain lock) {
    LockDomain domain = lock != null ? lock : LockDomain.parallel();
    ManagedThread thread =
        new ManagedThread(
            domain, standby.owner, null, "rubato-thread-" + NUMBERS.incrementAndGet());
    thread.standby = standby;
    return thread;
  }

  /** Prepares the first thread of a Ractor. */
  public static ManagedThread firstOf(RactorScope owner) {
    LockDomain lock = LockDomain.serial(LockDomain.defaultTimeslice());
    return new ManagedThread(lock, owner, Context.self().home().simulation(), owner.name());
  }

  /** Prepares the thread of a {@link LentThread}, which is the first of one Ractor at a time. */
  static ManagedThread lentTo(RactorScope owner, LockDomain lock) {
    ManagedThread thread = new ManagedThread(lock, owner, null, "rubato-handler");
    thread.traced = false;
    thread.lent = true;
    return thread;
  }

  /** Whether the thread is only lent to its Ractor, and neither named nor traced as its own. */
  public boolean isLent() {
    return lent;
  }

  /** Makes a lent thread, which is the caller, its Ractor's own. */
  public void adopt() {
    if (lent) {
      lent = false;
      traced = true;
      setName(owner.name());
      Tracer.note(this, Tracer.Activity.RUNNING);
    }
  }

  static void noteLockShared(LogicalThread caller) {
    if (caller instanceof ManagedThread managed) {
      managed.sharesLock = true;
    }
  }

  @Override
  public boolean isKept() {
    if (sharesLock) {
      // In this order: one that is called for joins the threads before it leaves the standbys.
      sharesLock = requireNonNull(domain).standbys.size() > 0 || domain.threads.size() > 0;
    }
    return sharesLock || super.isKept() || main().interrupts.hasQueued();
  }

  void lendTo(RactorScope borrower) {
    owner = borrower;
  }

  /** Returns the strand of a lent thread, which has its lock and starts when it is mounted. */
  Strand prepare(Callable<? extends @Nullable Object> body, Consumer<ManagedThread> epilogue) {
    Strand root = new Strand(main(), super.name(), false, null, () -> run(body, epilogue));
    main().begin(root);
    root.claimLock();
    return root;
  }

  /**
   * Prepares a thread that holds no lock, belongs to no list of its Ractor, and runs only the
   * engine's own code.
   */
  static ManagedThread timerOf(LogicalThread client) {
    ManagedThread timer =
        new ManagedThread(null, RactorScope.of(client), client.simulation(), "rubato-timer");
    timer.traced = false;
    return timer;
  }

  /** Prepares a thread that a simulation runs. Like a plain Java thread, it holds no lock. */
  public static ManagedThread simulated(Simulation simulation, String name) {
    return new ManagedThread(null, RactorScope.MAIN, simulation, name);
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
      Callable<? extends @Nullable Object> body, @Nullable Consumer<ManagedThread> epilogue) {
    ExitHook.ensureInstalled();
    Context starter = Context.self();
    LogicalThread parent = starter.home();
    boolean inherits = RactorScope.of(parent) == owner && traced && standby == null;
    boolean kin = (inherits && domain != null) || standby != null;
    Strand root = new Strand(main(), name(), inherits, null, () -> run(body, epilogue));
    if (standby != null) {
      root.setStorage(standby.storage);
      root.thread().setContextClassLoader(standby.loader);
      setPriority(standby.priority);
    } else if (kin) {
      if (inheritsMasks) {
        root.inheritMasks(starter);
      }
      root.setStorage(starter.storage());
      setPriority(parent.priority());
    }
    main().begin(root);
    try {
      if (kin) {
        enlist(parent);
      } else if (domain == null && simulation() == null) {
        join(Roots.near(starter));
      } else if (domain != null) {
        owner.setFirst(this);
      }
      // A Ractor that a dying one starts, as a restart does, is stopped instead: see enlistAsRoot.
      if ((kin || !parent.isManaged()) && domain != null && simulation() == null) {
        refuseIfShutDown();
      }
    } catch (IllegalStateException | OutOfMemoryError refusal) {
      quiet = true;
      refused = true; // The Java thread exists by now, so let it end before its body.
      throw refusal;
    } finally {
      root.schedule();
    }
  }

  static void refuseIfShutDown() {
    if (Phase.isShuttingDown()) {
      throw new IllegalStateException(
          "Rubato has been shut down, and starts no more threads or Ractors. Shut it down last.");
    }
  }

  private void enlist(LogicalThread parent) {
    LockDomain under = requireNonNull(domain);
    boolean welcome = !under.closing || domainOf(parent) == under || standby != null;
    placeInDomain = welcome ? under.threads.add(this) : null;
    if (placeInDomain == null) {
      throw new IllegalStateException(
          "this GlobalLock is closed. Start threads before closing it, or create another.");
    }
    if (!join(owner.otherThreads())) {
      throw new IllegalStateException(
          "this Ractor is ending, and starts no more threads. Join them before its body returns.");
    }
  }

  private boolean join(Roster<ManagedThread> threads) {
    roster = threads;
    placeInRoster = threads.add(this);
    return placeInRoster != null;
  }

  /** A Ractor lists itself, on the processor on which it will likely end. */
  private void enlistAsRoot(Context self) {
    join(Roots.near(self));
    if (Phase.isShuttingDown()) {
      dismiss();
    }
  }

  private void run(
      Callable<? extends @Nullable Object> body, @Nullable Consumer<ManagedThread> epilogue) {
    Context self = Context.self();
    Throwable thrown = null;
    try {
      if (refused) {
        throw new KilledError();
      }
      if (isFirst() && simulation() == null) {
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
      releaseMutexes(self);
      if (!isFirst()) {
        reportFailure();
      }
      if (epilogue != null) {
        epilogue.accept(this);
      }
      if (simulation() != null) {
        Stream.of(domain == null ? null : domain.threads, roster)
            .filter(Objects::nonNull)
            .forEach(self::leave);
        simulation().ended(this);
      }
    } finally {
      Tracer.note(this, Tracer.Activity.ENDED);
      traced = false;
      end().complete(); // First, so that a thread that has left its rosters is known to be dead.
      leaveRosters();

      if (world != null) {
        world.check();
      }
    }
  }

  /** Whether it runs the body of a Ractor. */
  boolean isFirst() {
    return owner.first() == this;
  }

  /** Shows its failure, if any, to whom it concerns. A Ractor's first thread leaves that to it. */
  public void reportFailure() {
    if (failure != null && !(failure instanceof KilledError) && !quiet && simulation() == null) {
      Failures.report(failure);
    }
  }

  @Override
  public String name() {
    return lent && isFirst() ? owner.name() : super.name();
  }

  /** Lets scheduled fibers finish, unless the thread is killed. Returns the thread's failure. */
  private @Nullable Throwable drainScheduler(@Nullable Throwable thrown) {
    try {
      if (scheduler != null) {
        boolean killed = thrown instanceof KilledError || main().interrupts.wasKilled();
        scheduler.drain(thrown != null && (killed || replaysVersion1()));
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

  @Override
  protected boolean hasRivals() {
    return domain != null && domain.threads.size() > 1;
  }

  /** A simulation's plain threads have no domain either, but never wait for a carrier. */
  @Override
  protected boolean isTimer() {
    return domain == null;
  }

  @Override
  protected void startTimer(long nanos, Runnable step) {
    timerOf(this)
        .start(
            () -> {
              Context timer = Context.self();
              WaitLoop.sleep(timer, nanos);
              timer.access(end());
              step.run();
              return null;
            });
  }

  /** Returns the Ractor to which the thread belongs. */
  public RactorScope owner() {
    return owner;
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
    return failureObserved || quiet;
  }

  /** Says whether a failure goes to the uncaught exception handler, as it does at first. */
  public void setReportsFailure(boolean reports) {
    quiet = !reports;
  }

  public boolean reportsFailure() {
    return !quiet;
  }

  /** Ends the waits for a thread that is exiting the JVM, and for its Ractor if that is its own. */
  void abandon() {
    end().complete();
    if (isFirst()) {
      owner.abandon();
    }
  }

  /** Kills the thread for a shutdown. */
  void dismiss() {
    main().kill();
    if (isFirst()) {
      owner.noteShutdown();
    }
  }

  static void killAndAwait(List<ManagedThread> threads) {
    threads.forEach(ManagedThread::kill);
    threads.forEach(thread -> thread.end().awaitUninterruptibly());
  }
}
