package dev.rubato.internal.explore;

import dev.rubato.error.KilledError;
import dev.rubato.internal.engine.Blocker;
import dev.rubato.internal.engine.Context;
import dev.rubato.internal.engine.Gate;
import dev.rubato.internal.engine.LogicalThread;
import dev.rubato.internal.engine.Simulation;
import dev.rubato.internal.engine.Strand;
import dev.rubato.internal.weave.Site;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One run of the body under one schedule. To the engine, it is the simulation that owns the
 * strands.
 */
final class Execution implements Simulation {
  private static final long STEPS_PER_THREAD = 5;
  private static final int CROWD = 128;

  final WovenCode code;
  final Settings settings;
  final StepListener listener;

  /** The source of the program's own random numbers. */
  final long seed;

  final List<Actor> actors = new ArrayList<>();
  final History history = new History();
  final Heap heap = new Heap(actors);
  final Outside outside = new Outside(this);
  final Names names = new Names();
  final VirtualClock clock;
  final Scheduler scheduler;
  final Memory memory;
  final Trace trace;
  final Thread driver = Thread.currentThread();

  /** From here on, each hook unwinds its caller. The watchdog sets it from another thread. */
  volatile boolean isOver;

  /** The first actor is the only one, or has joined all the others, so nothing needs recording. */
  boolean isSolo = true;

  /** Some step could have gone another way that the strategy was not offered. */
  boolean isInexact;

  /** For a thread that is asked for its id before it has an actor. */
  int nextSpareThreadId = 1 << 20;

  /** Any step may change the order of a fiber scheduler's queue, which no cell stands for. */
  boolean hasScheduledFibers;

  boolean usedRandomness;
  boolean hasResult;
  @Nullable Object result;

  private @Nullable Failure failure;
  private int foreground;
  private int joined;

  private final Map<Object, Object> locals = new HashMap<>();

  Execution(WovenCode code, Settings settings, Strategy strategy, long seed, boolean traced) {
    this.code = code;
    this.settings = settings;
    this.listener = strategy.listener();
    this.seed = seed;
    this.clock = new VirtualClock(settings.maxStall.toNanos());
    this.scheduler = new Scheduler(this, strategy);
    this.trace = new Trace(this, traced);
    this.memory = new Memory(this);
  }

  /** Runs the body to the end on the calling thread, which becomes the carrier. */
  void run(Callable<? extends @Nullable Object> body) {
    Actor main =
        spawn(
            null,
            false,
            () -> {
              result = body.call();
              hasResult = !isOver;
              return null;
            });
    scheduler.drive(main);
  }

  /** Starts a plain Java thread. */
  Actor spawn(
      @Nullable Thread face, boolean isBackground, Callable<? extends @Nullable Object> body) {
    LogicalThread.simulated(this, "main")
        .start(
            () -> {
              Actor self = self();
              try {
                if (!isOver) {
                  body.call();
                }
              } catch (Throwable uncaught) {
                fail(self, uncaught);
              }
              return null;
            });
    Actor actor = actors.getLast();
    actor.face = face == null ? actor.face : face;
    actor.isBackground = isBackground;
    foreground += isBackground ? 0 : 1;
    return actor;
  }

  /** Returns the calling thread's actor, which must be one of this execution's. */
  Actor self() {
    return Objects.requireNonNull(Caller.current()).actor();
  }

  boolean hasForeground() {
    return foreground > 0;
  }

  void noteJoin(Actor joiner, Actor ended) {
    if (joiner.id == 0 && !ended.wasJoined) {
      ended.wasJoined = true;
      isSolo = ++joined == actors.size() - 1;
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

  /** Ends the execution with what an actor has thrown, unless it is over already. */
  void fail(Actor actor, Throwable thrown) {
    if (!isOver) {
      fail(Failure.thrown(this, actor, thrown));
    }
  }

  /** Ends the execution because it has slipped out of control. */
  void abandon(String reason) {
    code.noteEscape(reason);
    outside.wasAbandoned = true;
    isOver = true;
  }

  /** Judges an execution in which nobody will run again, and ends it. */
  void finish() {
    if (!isOver) {

      for (Actor actor : actors) {
        // A Ruby thread's failure is a result like any other, as long as somebody asks for it.
        LogicalThread thread = actor.strand.home();
        Throwable uncaught =
            actor.hasEnded && !thread.isFailureObserved() ? thread.failure() : null;
        if (uncaught != null && !(uncaught instanceof KilledError)) {
          fail(actor, uncaught);
        }
      }
    }
    if (!isOver
        && (hasForeground()
            || actors.stream().anyMatch(actor -> Failure.isInLockCycle(this, actor)))) {
      fail(Failure.stuck(this));
    } else {
      isInexact |= memory.hasLookedAgain;
    }
    trace.flush();
    isOver = true;
  }

  /** Returns what failed. Anything that went visibly wrong comes before a data race. */
  @Nullable Failure failure() {
    Detector.Race race = memory.race();
    return failure != null || race == null ? failure : Failure.race(this, race);
  }

  /** As {@link #failure}, with a word on any data race that came before it. */
  @Nullable Failure explainedFailure() {
    Detector.Race race = memory.race();
    return failure == null || race == null
        ? failure()
        : failure.withNote(Failure.race(this, race).summary());
  }

  /** Returns a text that is equal for executions that fail in the same way. */
  String signature() {
    Failure found = failure();
    return found == null ? "" : found.signature();
  }

  /** Returns the effort spent, in steps. One counts for more in a crowd, where it takes longer. */
  long cost() {
    return (scheduler.steps() + STEPS_PER_THREAD * actors.size()) * (1 + actors.size() / CROWD);
  }

  Token token() {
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
    Actor actor = new Actor(actors.size(), strand);
    strand.attachment = new Caller(this, actor);
    strand.thread().setContextClassLoader(code.loader());
    Caller creator = Caller.current();
    actors.add(actor);
    if (creator instanceof Caller(Execution run, Actor parent) && run == this) {
      isSolo = false;
      actor.isFiber = strand.home() == parent.strand.home();
      memory.wakes(parent, actor);
      trace.started(parent, actor);
    }
    hasScheduledFibers |= strand.track().gate() != null;
    if (actor.isFiber) {
      strand.thread().setUncaughtExceptionHandler((_, uncaught) -> fail(actor, uncaught));
    } else {
      heap.of(strand.home().end()).actor = actor;
    }
  }

  @Override
  public void ended(LogicalThread thread) {
    Actor actor = self();
    actor.isEnding = true;
    if (thread.failure() instanceof AssertionError failed) {
      fail(actor, failed);
    }
  }

  @Override
  public void ready(Strand strand) {
    Actor actor = Caller.of(strand).actor();
    Actor waker = scheduler.running();
    Thread caller = Thread.currentThread();
    if (caller != driver && (waker == null || caller != waker.strand.thread())) {
      Strand calling = Strand.current();
      if (calling == null || !(calling.attachment instanceof Caller fiber) || fiber.run() != this) {
        outside.wake(actor);
        return;
      }
      waker = scheduler.arrive(fiber.actor());
    }
    actor.isReady = true;
    Wait wait = actor.waiting;
    if (caller != driver && waker != null && wait != null && wait.condition == null && !isOver) {
      memory.wakes(waker, actor);
      if (wait.cell != waker.target) {
        listener.touchedEverything(); // They share something that no cell stands for.
      }
    }
  }

  @Override
  public void access(Strand self, Object primitive) {
    Actor actor = scheduler.arrive(Caller.of(self).actor());
    Heap.Shadow shadow = heap.of(primitive);
    Actor owner = shadow.actor;
    Cell cell = owner == null ? shadow.whole() : owner.life;
    Site site = actor.callSite();
    scheduler.stepWithoutAbort(actor, site, cell);
    if (owner == actor && actor.isEnding) {
      end(actor);
    } else if (owner == null) {
      memory.use(actor, cell, Mode.UPDATE);
    } else {
      memory.use(actor, cell, Mode.ACQUIRE);
      if (actor.call == null || !actor.call.onlyWaits()) {
        // It may raise in the thread, which any of its steps could see.
        memory.useEverything(actor);
      }
    }
    actor.showCall();
  }

  private void end(Actor actor) {
    memory.use(actor, actor.life, Mode.RELEASE);
    actor.hasEnded = true;
    foreground -= actor.isBackground ? 0 : 1;
  }

  @Override
  public void park(Strand self, Object blocker, long nanos) {
    Actor actor = scheduler.arrive(Caller.of(self).actor());
    scheduler.abortIfOver(actor);
    Heap.Shadow shadow = heap.of(blocker);
    Wait wait = waitFor(actor, blocker, shadow.actor);
    wait.cell = shadow.actor == null ? shadow.whole() : shadow.actor.life;
    actor.waiting = wait.until(nanos == Context.FOREVER ? VirtualClock.NEVER : clock.after(nanos));
    actor.target = wait.cell;
    actor.spin.hadEffect();
    LockSupport.park(blocker);
    scheduler.arrive(actor).waiting = null;
    scheduler.abortIfOver(actor);
  }

  private static Wait waitFor(Actor actor, Object primitive, @Nullable Actor joined) {
    Wait wait;
    if (joined != null) {
      wait = new Wait("waits for the end of", joined, null);
    } else if (primitive == Blocker.SLEEP || primitive instanceof Gate || actor.call == null) {
      wait = new Wait(primitive instanceof Gate ? "waits for its fibers" : Wait.SLEEPS, null, null);
    } else {
      wait = actor.call.waitInside();
    }
    wait.primitive = primitive;
    if (actor.call != null) {
      actor.site = actor.call.site;
      actor.call.show();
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
