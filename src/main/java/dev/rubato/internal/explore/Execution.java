package dev.rubato.internal.explore;

import dev.rubato.error.KilledError;
import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.engine.thread.Simulation;
import dev.rubato.internal.engine.thread.Strand;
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

  final Program program;
  final Settings settings;
  final Strategy strategy;

  /** The source of the program's own random numbers. */
  final long seed;

  final List<Actor> actors = new ArrayList<>();
  final History history = new History();
  final Heap heap = new Heap(this);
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

  Execution(Program program, Settings settings, Strategy strategy, long seed, boolean traced) {
    this.program = program;
    this.settings = settings;
    this.strategy = strategy;
    this.seed = seed;
    this.clock = new VirtualClock(settings.maxStall().toNanos());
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
    ManagedThread.simulated(this, "main")
        .start(
            () -> {
              Actor self = Objects.requireNonNull(Actor.current());
              try {
                if (!isOver) {
                  body.call();
                }
              } catch (Throwable uncaught) {
                fail(Failure.thrown(self, uncaught));
              }
              return null;
            });
    Actor actor = actors.getLast();
    actor.face = face == null ? actor.face : face;
    actor.isBackground = isBackground;
    foreground += isBackground ? 0 : 1;
    return actor;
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

  /** Ends the execution because it has slipped out of control. */
  void abandon(String reason) {
    program.noteEscape(reason);
    outside.wasAbandoned = true;
    isOver = true;
  }

  /** Judges an execution in which nobody will run again, and ends it. */
  void finish() {
    if (!isOver) {
      strategy.finished(actors);
      for (Actor actor : actors) {
        // A Ruby thread's failure is a result like any other, as long as somebody asks for it.
        ManagedThread thread = (ManagedThread) actor.strand.home();
        Throwable uncaught =
            actor.hasEnded && !thread.isFailureObserved() ? thread.failure() : null;
        if (uncaught != null && !(uncaught instanceof KilledError)) {
          fail(Failure.thrown(actor, uncaught));
        }
      }
    }
    if (!isOver && (hasForeground() || actors.stream().anyMatch(Failure::isInLockCycle))) {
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
        settings.version(),
        settings.detectsRaces(),
        settings.maxStall().toMillis(),
        usedRandomness ? seed : 0,
        history.fingerprint(),
        history.turns());
  }

  @Override
  public void created(Strand strand) {
    Actor actor = new Actor(this, actors.size(), strand);
    strand.attachment = actor;
    strand.thread().setContextClassLoader(program.loader());
    Actor parent = Actor.current();
    actors.add(actor);
    if (parent != null && parent.run == this) {
      isSolo = false;
      actor.isFiber = strand.home() == parent.strand.home();
      memory.wakes(parent, actor);
      trace.started(parent, actor);
    }
    hasScheduledFibers |= strand.track().gate() != null;
    if (actor.isFiber) {
      strand
          .thread()
          .setUncaughtExceptionHandler((_, uncaught) -> fail(Failure.thrown(actor, uncaught)));
    } else {
      heap.of(strand.home().primitive()).actor = actor;
    }
  }

  @Override
  public void ended(LogicalThread thread) {
    Actor actor = Objects.requireNonNull(Actor.current());
    actor.isEnding = true;
    if (((ManagedThread) thread).failure() instanceof AssertionError failed) {
      fail(Failure.thrown(actor, failed));
    }
  }

  @Override
  public void ready(Strand strand) {
    Actor actor = (Actor) Objects.requireNonNull(strand.attachment);
    Actor waker = scheduler.running();
    Thread caller = Thread.currentThread();
    if (caller != driver && (waker == null || caller != waker.strand.thread())) {
      Strand calling = Strand.current();
      if (calling == null || !(calling.attachment instanceof Actor fiber) || fiber.run != this) {
        outside.wake(actor);
        return;
      }
      waker = scheduler.arrive(fiber);
    }
    actor.isReady = true;
    Wait wait = actor.waiting;
    if (caller != driver && waker != null && wait != null && wait.condition == null && !isOver) {
      memory.wakes(waker, actor);
      if (wait.cell != waker.target) {
        strategy.touchedEverything(); // They share something that no cell stands for.
      }
    }
  }

  @Override
  public void access(Strand self, Object primitive) {
    Actor actor = scheduler.arrive((Actor) Objects.requireNonNull(self.attachment));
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
      if (!RubatoModel.onlyWaits(actor.call)) {
        memory.useEverything(
            actor); // It may raise in the thread, which any of its steps could see.
      }
    }
    if (actor.call != null) {
      actor.call.show();
    }
  }

  private void end(Actor actor) {
    memory.use(actor, actor.life, Mode.RELEASE);
    actor.hasEnded = true;
    foreground -= actor.isBackground ? 0 : 1;
  }

  @Override
  public void park(Strand self, Object blocker, long nanos) {
    Actor actor = scheduler.arrive((Actor) Objects.requireNonNull(self.attachment));
    scheduler.abortIfOver(actor);
    Heap.Shadow shadow = heap.of(blocker);
    Wait wait = RubatoModel.waitFor(actor, blocker);
    wait.cell = shadow.actor == null ? shadow.whole() : shadow.actor.life;
    actor.waiting = wait.until(nanos == Times.FOREVER ? VirtualClock.NEVER : clock.after(nanos));
    actor.target = wait.cell;
    actor.spin.hadEffect();
    LockSupport.park(blocker);
    scheduler.arrive(actor).waiting = null;
    scheduler.abortIfOver(actor);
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
    return settings.version();
  }
}
