package dev.rubato.fiber;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.FiberException;
import dev.rubato.error.KilledError;
import dev.rubato.function.Action;
import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.interrupt.Delegation;
import dev.rubato.internal.engine.interrupt.Edges;
import dev.rubato.internal.engine.life.ExitHook;
import dev.rubato.internal.engine.life.LockDomain;
import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.support.Phase;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.LoopGate;
import dev.rubato.internal.engine.thread.Blocker;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.engine.thread.SchedulerGate;
import dev.rubato.internal.engine.thread.Strand;
import dev.rubato.internal.engine.thread.Track;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the scheduled fibers of one thread, in the order that a {@link FiberScheduler} picks. */
final class Loop extends LoopGate {

  private final Roster<ScheduledFiber> fibers = new Roster<>();
  private final SchedulerCalls hooks;
  final TaskWaits taskWaits = new TaskWaits();
  private int alive;

  private boolean interrupted;

  /** What the thread will throw when the fibers have unwound. */
  private @Nullable Throwable failure;

  /** The {@link Async#call} that made the loop, if one did. */
  private @Nullable Delegation call;

  /** Drains the loop of a plain Java thread that ends without doing so. */
  private @Nullable Thread undertaker;

  Loop(LogicalThread home, FiberScheduler scheduler) {
    super(home);
    hooks = new SchedulerCalls(scheduler, fibers);
    ExitHook.ensureInstalled();
  }

  /** Returns the loop that runs the caller, or else its thread's, if any. */
  static @Nullable Loop current(Context self) {
    SchedulerGate gate = self.track().gate();
    return (Loop) (gate != null ? gate : self.home().scheduler);
  }

  static void install(@Nullable FiberScheduler scheduler) {
    Context self = Context.self();
    LogicalThread home = self.home();
    if (self.track().isShielded()) {
      throw new FiberException(
          "a scheduler's hook cannot replace the scheduler. Do that in the thread's body.");
    }
    if (self.track().gate() != null) {
      throw new FiberException(
          "a scheduled fiber cannot replace its thread's scheduler. Do that in the thread's body.");
    }
    if (home.scheduler != null) {
      home.scheduler.drain(false);
    }
    if (scheduler != null) {
      Loop loop = new Loop(home, scheduler);
      if (!home.isManaged()) {
        loop.drainAfter(home.main().base().thread());
      }
      home.scheduler = loop;
    }
  }

  private void drainAfter(Thread plain) {
    Runnable watch =
        () -> {
          try {
            plain.join();
          } catch (InterruptedException drainedInTime) {
            return;
          }
          if (home.scheduler == this) {
            undertaker = null;
            drain(false);
          }
        };
    undertaker = Thread.ofPlatform().daemon(plain.isDaemon()).name("rubato-loop").start(watch);
  }

  LogicalThread home() {
    return home;
  }

  FiberScheduler scheduler() {
    return hooks.scheduler;
  }

  /**
   * Creates a fiber for {@link #start}.
   *
   * @param epilogue gets the fiber's failure or null, where no kill can reach it; without one, a
   *     failure is reported
   */
  ScheduledFiber newFiber(
      Context self, Action<?> body, @Nullable Consumer<@Nullable Throwable> epilogue) {
    Track track = newTrack(self, () -> live(body, epilogue));
    ScheduledFiber fiber = new ScheduledFiber(track);
    track.attachment = fiber;
    fiber.place = fibers.add(fiber);
    alive++;
    if (aborting) {
      track.kill();
    }
    return fiber;
  }

  private void live(Action<?> body, @Nullable Consumer<@Nullable Throwable> epilogue) {
    Context self = Context.self();
    Throwable thrown = null;
    try {
      self.checkpoint();
      body.run();
    } catch (Throwable t) {
      thrown = t;
    }
    thrown = Edges.endTrack(self, thrown);
    try {
      if (epilogue != null) {
        epilogue.accept(thrown);
      } else if (thrown != null && !(thrown instanceof KilledError)) {
        Failures.report(thrown);
      }
    } finally {
      ScheduledFiber fiber = fiberOf(self.track());
      fibers.remove(fiber.place);
      alive--;
      fiber.ended = true;
    }
  }

  static ScheduledFiber fiberOf(Track track) {
    return (ScheduledFiber) requireNonNull(track.attachment);
  }

  /** Whether the caller is of this loop's thread, and keeps the loop from running if it waits. */
  boolean isHeldUpBy(Context self) {
    return self.home() == home
        && !(self.track().gate() == this && self.track().yieldsWhenBlocked());
  }

  /** Returns the task of this loop that the caller is part of, if any. */
  @Nullable Task<?> taskOf(Context self) {
    return self.track().gate() == this ? fiberOf(self.track()).task : null;
  }

  /** Runs a new fiber until it first blocks. */
  void start(Context self, ScheduledFiber fiber) {
    hooks.call(self, scheduler -> scheduler.start(fiber));
    run(self, fiber);
    if (hooks.hasFailure() && self.track().gate() != this) {
      drain(true);
    }
  }

  private void run(Context self, ScheduledFiber fiber) {
    dispatch(self, fiber.track);
    if (fiber.ended) {
      return;
    }
    Object blocker = blockerOf(fiber.track);
    long nanos = timeLimitOf(fiber.track);
    Duration limit = nanos == Times.FOREVER ? null : Duration.ofNanos(nanos);
    Object subject = blocker instanceof Blocker ours ? ours.subject() : blocker;
    if (subject == Blocker.SLEEP) {
      hooks.call(self, scheduler -> scheduler.sleep(fiber, limit));
    } else {
      hooks.call(self, scheduler -> scheduler.block(fiber, subject, limit));
    }
  }

  @Override
  public List<Track> tracks() {
    return fibers.members().stream().map(fiber -> fiber.track).toList();
  }

  @Override
  protected int size() {
    return alive;
  }

  @Override
  public void timeoutBegan(Track track, long nanos) {
    hooks.call(
        Context.self(), scheduler -> scheduler.timeout(fiberOf(track), Duration.ofNanos(nanos)));
  }

  @Override
  public void drain(boolean kill) {
    onACarrier(
        () -> {
          if (kill) {
            abort(null);
          } else {
            fibers.members().forEach(fiber -> wakeIfLockedOut(fiber.track));
          }
          runUntilEmpty();
        });
  }

  /** Runs a task and all the fibers that it starts. */
  void complete(Task<?> root, Action<?> body, Consumer<@Nullable Throwable> epilogue) {
    call = root.call;
    onACarrier(
        () -> {
          Context self = Context.self();
          ScheduledFiber first = newFiber(self, body, epilogue);
          first.task = root;
          first.track.bePartOf(root.call);
          hooks.call(self, scheduler -> scheduler.start(first));
          run(self, first);
          runUntilEmpty();
        });
  }

  /** From a plain thread, each dispatch would cross to a carrier and back; a fiber stays there. */
  private void onACarrier(Runnable work) {
    if (Strand.current() != null) {
      serve(work);
    } else {
      boolean wasExiting = Phase.isExiting();
      Fiber.<@Nullable Void, @Nullable Void>create(
              (_, _) -> {
                serve(work);
                return null;
              })
          .resume(null);
      if (!wasExiting) {
        Context.self().holdIfExiting();
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    if (failure != null) {
      throw Failures.sneak(failure);
    }
  }

  private void runUntilEmpty() {
    Context self = Context.self();
    while (alive > 0) {
      noticeTrouble(self);
      for (Track woken = pollWoken(); woken != null; woken = pollWoken()) {
        hooks.unblock(self, fiberOf(woken));
      }
      if (hooks.anyReady()) {
        ScheduledFiber next = hooks.next(self, this);
        if (next != null) {
          run(self, next);
        }
      } else if (call != null && call.isDeadlockedBy(failure)) {
        throw Failures.sneak(forsake());
      } else {
        breakDeadlock(self);
        if (!awaitWoken(self, aborting ? Patience.ENDLESS : Patience.INTERRUPTIBLE)) {
          noticeTrouble(self);
        }
      }
    }
    if (home.scheduler == this) {
      home.scheduler = null;
    }
    if (undertaker != null) {
      undertaker.interrupt();
    }
    noteFailure(hooks.takeFailure());
    hooks.call(self, _ -> hooks.scheduler.close());
    noteFailure(hooks.takeFailure());
  }

  /**
   * Leaves fibers that have been killed, and need the caller's monitor to unwind, to another thread
   * of the same lock. Returns what the caller has to throw.
   */
  private Throwable forsake() {
    Throwable deadlock = requireNonNull(failure);
    failure = null;
    ManagedThread.under(home.isManaged() ? null : LockDomain.parallel())
        .start(Executors.callable(() -> drain(true)));
    return deadlock;
  }

  /** Fails one wait at a time, since that fiber may go on to release what the others need. */
  private void breakDeadlock(Context self) {
    if (isStuck(alive) && !self.track().hasTimeLimit()) {
      for (ScheduledFiber fiber : fibers.members()) {
        if (refuseLock(fiber.track)) {
          return;
        }
      }
      taskWaits.refuseAnExcusedOne();
    }
  }

  /** Starts the unwinding if a hook has failed, or the thread is raised in or interrupted. */
  private void noticeTrouble(Context self) {
    if (hooks.hasFailure()) {
      abort(hooks.takeFailure());
    }
    if (aborting) {
      // A later raise stays pending, or whoever caught the first would lose it.
      Context.touch(this);
      return;
    }
    try {
      self.checkpoint();
      self.throwIfInterrupted();
    } catch (InterruptedException e) {
      interrupted = true;
      abort(null);
    } catch (Throwable raised) {
      abort(raised);
    }
  }

  /** Kills all fibers, and those that they go on to start. */
  void abort(@Nullable Throwable cause) {
    noteFailure(cause);
    if (!aborting) {
      aborting = true;
      fibers.members().forEach(fiber -> fiber.track.kill());
    }
  }

  private void noteFailure(@Nullable Throwable cause) {
    failure = Failures.combine(failure, cause);
  }
}
