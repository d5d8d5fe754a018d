package dev.rubato.internal.explore.run;

import dev.rubato.error.KilledError;
import dev.rubato.function.Action;
import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.thread.Blocker;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.engine.thread.SchedulerGate;
import dev.rubato.internal.engine.thread.Simulation;
import dev.rubato.internal.engine.thread.Strand;
import dev.rubato.internal.explore.load.JvmInternals;
import dev.rubato.internal.explore.load.WovenCode;
import dev.rubato.internal.weave.Site;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One run of the body under one schedule. To the engine, it is the simulation that owns the
 * strands.
 */
public final class Execution implements Simulation {
  private static final long STEPS_PER_THREAD = 5;
  private static final int CROWD = 128;

  public final WovenCode code;
  public final Settings settings;
  public final StepListener listener;

  /** The source of the program's own random numbers. */
  public final long seed;

  public final List<ExploredThread> threads = new ArrayList<>();
  public final History history = new History();
  public final Heap heap = new Heap(threads);
  public final Outside outside = new Outside(this);
  public final Initializers initializers = new Initializers(this);
  final RealMonitors monitors = new RealMonitors(this);
  public final ObjectNames names = new ObjectNames();
  public final VirtualClock clock;
  public final Scheduler scheduler;
  public final Memory memory;
  public final StepLog trace;
  public final Thread driver = Thread.currentThread();

  /** From here on, each hook unwinds its caller. The watchdog sets it from another thread. */
  public volatile boolean isOver;

  /** The first thread is the only one, or has joined all the others, so nothing needs recording. */
  public boolean isSolo = true;

  /** After this many turns of loops, a solo is recorded after all, to see whether it only spins. */
  public long soloTurns = Long.MAX_VALUE;

  /** Some step could have gone another way that the strategy was not offered. */
  public boolean isInexact;

  /** For a thread that is asked for its id before it has started. */
  public int nextSpareThreadId = 1 << 20;

  /** Any step may change the order of a fiber scheduler's queue, which no cell stands for. */
  boolean hasScheduledFibers;

  /** The body listens to what is logged or printed, so the order of that matters. */
  public boolean hearsOutput;

  public final Set<String> changedProperties = new HashSet<>(0);

  /** Each undoes, or else names, a change to state that outlives the execution. */
  public final List<Runnable> undo = new ArrayList<>(0);

  public boolean usedRandomness;
  public boolean hasResult;
  public @Nullable Object result;

  private @Nullable Failure failure;
  private int foreground;
  private int joined;

  private final Map<Object, Object> locals = new HashMap<>();

  public Execution(
      WovenCode code, Settings settings, Strategy strategy, long seed, boolean traced) {
    this.code = code;
    this.settings = settings;
    this.listener = strategy.listener();
    this.seed = seed;
    this.clock = new VirtualClock(settings.maxStall.toNanos());
    this.scheduler = new Scheduler(this, strategy);
    this.trace = new StepLog(this, traced);
    this.memory = new Memory(this);
  }

  /** Runs the body to the end on the calling thread, which becomes the carrier. */
  public void run(Callable<? extends @Nullable Object> body) {
    Action<?> main =
        () -> {
          result = body.call();
          hasResult = !isOver;
        };
    scheduler.drive(spawn(null, false, main));
    undo.reversed().forEach(Runnable::run);
  }

  /** Starts a plain Java thread. */
  public ExploredThread spawn(@Nullable Thread face, boolean isBackground, Action<?> body) {
    ManagedThread.simulated(this, "main").start(() -> runThread(body));
    ExploredThread thread = threads.getLast();
    thread.face = face == null ? thread.face : face;
    thread.isBackground = isBackground;
    foreground += isBackground ? 0 : 1;
    return thread;
  }

  private @Nullable Void runThread(Action<?> body) {
    ExploredThread self = self();
    try {
      if (!isOver) {
        body.run();
      }
    } catch (Throwable uncaught) {
      fail(self, uncaught);
    }
    return null;
  }

  /** Returns the calling thread, which must be one of this execution's. */
  public ExploredThread self() {
    return Objects.requireNonNull(Caller.current()).thread();
  }

  boolean hasForeground() {
    return foreground > 0;
  }

  public void noteJoin(ExploredThread joiner, ExploredThread ended) {
    if (joiner.id == 0 && !ended.wasJoined) {
      ended.wasJoined = true;
      isSolo = ++joined == threads.size() - 1;
    }
  }

  /** Ends the execution with a failure, unless it is over already. */
  void fail(Failure found) {
    if (!isOver) {
      trace.flush();
      isOver = true;
      failure = outside.excuses(found) ? null : found;
    }
  }

  /** Ends the execution with what a thread has thrown, unless it is over already. */
  public void fail(ExploredThread thread, Throwable thrown) {
    if (!isOver) {
      fail(Failure.thrown(this, thread, thrown));
    }
  }

  /** Replaces the verdict on an execution that is over. */
  public void overrule(@Nullable Failure verdict) {
    failure = verdict;
  }

  /** Ends the execution because it has slipped out of control. */
  public void abandon(String reason) {
    code.noteEscape(reason);
    outside.wasAbandoned = true;
    isOver = true;
  }

  /** Judges an execution in which nobody will run again, and ends it. */
  void finish() {
    if (!isOver) {

      for (ExploredThread thread : threads) {
        // A Ruby thread's failure is a result like any other, as long as somebody asks for it.
        ManagedThread home = (ManagedThread) thread.strand.home();
        Throwable uncaught = thread.hasEnded && !home.isFailureObserved() ? home.failure() : null;
        if (uncaught != null && !(uncaught instanceof KilledError)) {
          fail(thread, uncaught);
        }
      }
    }
    if (!isOver
        && (hasForeground()
            || threads.stream().anyMatch(thread -> Failure.isInLockCycle(this, thread)))) {
      fail(Failure.stuck(this));
    } else {
      isInexact |= memory.hasLookedAgain;
    }
    trace.flush();
    isOver = true;
  }

  /** Returns what failed. Anything that went visibly wrong comes before a data race. */
  public @Nullable Failure failure() {
    Detector.Race race = memory.race;
    return failure != null || race == null ? failure : Failure.race(this, race);
  }

  /** As {@link #failure}, with a word on any data race that came before it. */
  public @Nullable Failure explainedFailure() {
    Detector.Race race = memory.race;
    return failure == null || race == null
        ? failure()
        : failure.withNote(Failure.race(this, race).summary());
  }

  /** Returns a text that is equal for executions that fail in the same way. */
  public String signature() {
    Failure found = failure();
    return found == null ? "" : found.signature();
  }

  /** Returns the effort spent, in steps. One counts for more in a crowd, where it takes longer. */
  public long cost() {
    return (scheduler.steps() + STEPS_PER_THREAD * threads.size()) * (1 + threads.size() / CROWD);
  }

  public Token token() {
    return new Token(
        settings.version,
        settings.detectsRaces,
        settings.maxStall.toMillis(),
        usedRandomness ? seed : 0,
        history.fingerprint(),
        history.turns());
  }

  @Override
  public void created(Strand strand) {
    ExploredThread thread = new ExploredThread(threads.size(), strand);
    strand.attachment = new Caller(this, thread);
    JvmInternals.offerHash(strand.thread(), Long.MIN_VALUE + thread.id);
    strand.thread().setContextClassLoader(code.loader());
    Caller creator = Caller.current();
    threads.add(thread);
    if (creator instanceof Caller(Execution run, ExploredThread parent) && run == this) {
      isSolo = false;
      thread.isFiber = strand.home() == parent.strand.home();
      memory.wakes(parent, thread);
      trace.started(parent, thread);
    }
    hasScheduledFibers |= strand.track().gate() != null;
    if (thread.isFiber) {
      strand.thread().setUncaughtExceptionHandler((_, uncaught) -> fail(thread, uncaught));
    } else {
      heap.of(strand.home().primitive()).thread = thread;
    }
  }

  @Override
  public void ended(LogicalThread home) {
    ExploredThread thread = self();
    thread.isEnding = true;
    if (((ManagedThread) home).failure() instanceof AssertionError failed) {
      fail(thread, failed);
    }
  }

  @Override
  public void ready(Strand strand) {
    ExploredThread thread = Caller.of(strand).thread();
    ExploredThread waker = scheduler.running();
    Thread caller = Thread.currentThread();
    if (caller != driver && (waker == null || caller != waker.strand.thread())) {
      Strand calling = Strand.current();
      if (calling == null || !(calling.attachment instanceof Caller fiber) || fiber.run() != this) {
        outside.wake(thread);
        return;
      }
      waker = scheduler.arrive(fiber.thread());
    }
    thread.isReady = true;
    Wait wait = thread.waiting;
    if (caller != driver && waker != null && wait != null && wait.condition == null && !isOver) {
      memory.wakes(waker, thread);
      if (wait.cell != waker.target) {
        listener.touchedEverything(); // They share something that no cell stands for.
      }
    }
  }

  @Override
  public void access(Strand self, Object primitive) {
    ExploredThread thread = scheduler.arrive(Caller.of(self).thread());
    Heap.Shadow shadow = heap.of(primitive);
    ExploredThread owner = shadow.thread;
    Cell cell = owner == null ? shadow.whole() : owner.life;
    Site site = thread.callSite();
    scheduler.stepWithoutAbort(thread, site, cell);
    if (owner == thread && thread.isEnding) {
      end(thread);
    } else if (owner == null) {
      memory.use(thread, cell, Mode.UPDATE);
    } else {
      memory.use(thread, cell, Mode.ACQUIRE);
      if (thread.call == null || !thread.call.onlyWaits()) {
        // It may raise in the thread, which any of its steps could see.
        memory.useEverything(thread);
      }
    }
    thread.showCall();
  }

  @Override
  public void leave(Strand self, Object group) {
    memory.synchronize(Caller.of(self).thread(), heap.cellFor(group), Mode.RELEASE);
  }

  @Override
  public void outlast(Strand self, Object group) {
    memory.synchronize(Caller.of(self).thread(), heap.cellFor(group), Mode.ACQUIRE);
  }

  private void end(ExploredThread thread) {
    memory.use(thread, thread.life, Mode.RELEASE);
    thread.hasEnded = true;
    foreground -= thread.isBackground ? 0 : 1;
  }

  @Override
  public void park(Strand self, Object blocker, long nanos) {
    ExploredThread thread = scheduler.arrive(Caller.of(self).thread());
    scheduler.abortIfOver(thread);
    Heap.Shadow shadow = heap.of(blocker);
    Wait wait = waitFor(thread, blocker, shadow.thread);
    wait.cell = shadow.thread == null ? shadow.whole() : shadow.thread.life;
    thread.waiting = wait.until(nanos == Times.FOREVER ? VirtualClock.NEVER : clock.after(nanos));
    thread.target = wait.cell;
    thread.spin.hadEffect();
    LockSupport.park(blocker);
    scheduler.arrive(thread).waiting = null;
    scheduler.abortIfOver(thread);
  }

  private static Wait waitFor(
      ExploredThread thread, Object primitive, @Nullable ExploredThread joined) {
    Wait wait;
    if (joined != null) {
      wait = new Wait("waits for the end of", joined, null);
    } else if (primitive == Blocker.SLEEP
        || primitive instanceof SchedulerGate
        || thread.call == null) {
      wait =
          new Wait(
              primitive instanceof SchedulerGate ? "waits for its fibers" : Wait.SLEEPS,
              null,
              null);
    } else {
      wait = thread.call.waitInside();
    }
    wait.primitive = primitive;
    if (thread.call != null) {
      thread.site = thread.call.site;
      thread.call.show();
    }
    return wait;
  }

  @Override
  public Map<Object, Object> locals() {
    return locals;
  }

  @Override
  public long nanoTime() {
    return clock.now();
  }

  @Override
  public int version() {
    return settings.version;
  }
}
