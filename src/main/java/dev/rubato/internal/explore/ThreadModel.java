package dev.rubato.internal.explore;

import static dev.rubato.internal.weave.Probe.PROCEED;

import dev.rubato.internal.weave.Site;
import java.time.Duration;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * {@link Thread}, its builders, and {@code LockSupport}. A thread that the program makes is never
 * really started: it is the face of an actor, which runs its {@code run} method on a strand.
 */
final class ThreadModel {
  private ThreadModel() {}

  /** Every strand is a daemon to the JVM, so a new thread cannot inherit that from the real one. */
  static boolean isDaemon(Actor actor) {
    return actor.face != actor.strand.thread() && actor.face.isDaemon();
  }

  static @Nullable Object onStatic(Call call) throws InterruptedException {
    Actor actor = call.actor;
    return switch (call.name()) {
      case "currentThread" -> actor.face;
      case "sleep" -> {
        TimeModel.sleep(call, nanosOf(call));
        yield null;
      }
      case "yield", "onSpinWait" -> {
        call.run.scheduler.yielded(actor);
        yield null;
      }
      case "holdsLock" -> Monitor.of(call.run, call.argument(0, Object.class)).owner == actor;
      case "interrupted" -> {
        call.step(actor.signals);
        call.use(actor.signals, actor.isInterrupted() ? Mode.UPDATE : Mode.ACQUIRE);
        yield PROCEED;
      }
      case "ofPlatform" -> Thread.ofPlatform().daemon(isDaemon(actor));
      case "startVirtualThread" -> start(call, unstarted(call, Thread.ofVirtual()));
      default -> PROCEED;
    };
  }

  static @Nullable Object onBuilder(Call call) {
    Thread.Builder builder = (Thread.Builder) call.receiver();
    return switch (call.name()) {
      case "unstarted" -> unstarted(call, builder);
      case "start" -> start(call, unstarted(call, builder));
      case "factory" -> {
        ThreadFactory factory = builder.factory();
        yield (ThreadFactory) task -> remember(factory.newThread(task), task);
      }
      default -> PROCEED;
    };
  }

  static @Nullable Object onThread(Call call) throws InterruptedException {
    Thread thread = (Thread) call.receiver();
    return switch (call.name()) {
      case "start" -> {
        start(call, thread);
        yield null;
      }
      case "join" -> join(call, thread, nanosOf(call));
      case "interrupt" -> {
        call.stepAlone();
        Actor target = call.run.heap.actorOf(thread);
        if (target != null) {
          interrupt(call.caller, target);
        }
        yield target == null ? PROCEED : null;
      }
      case "isInterrupted" -> {
        if (thread == call.actor.face) {
          call.step(call.actor.signals, Mode.ACQUIRE);
        } else {
          call.stepAlone(); // Any wait of the other thread's may clear the flag.
        }
        Actor target = call.run.heap.actorOf(thread);
        yield target == null ? PROCEED : (Object) target.isInterrupted();
      }
      // The JVM numbers threads from its own start, so no two executions would agree.
      case "threadId", "getId" -> idOf(call.run, thread);
      case "getName" ->
          thread
              .getName()
              .replaceFirst("^pool-\\d+-", "pool-1-")
              .replaceFirst("^(Thread-|rubato-\\w+-)\\d+$", "$1" + idOf(call.run, thread));
      case "isAlive" -> observe(call, thread) instanceof Actor target ? !target.hasEnded : PROCEED;
      case "getState" -> {
        Actor target = observe(call, thread);
        call.run.memory.useEverything(call.actor);
        yield target == null ? PROCEED : stateOf(call.run, target);
      }
      default -> PROCEED;
    };
  }

  static @Nullable Object onLockSupport(Call call) {
    if (call.name().startsWith("park")) {
      park(call);
    } else if (!call.name().equals("unpark")) {
      return PROCEED;
    } else if (call.arguments[0] instanceof Thread thread) {
      Actor target = started(call, thread);
      if (target == null) {
        return PROCEED;
      }
      call.step(target.signals, Mode.UPDATE);
      if (!target.hasPermit && target.waiting != null && target.target == target.signals) {
        call.run.listener.enabled(target);
      }
      target.hasPermit = true;
    }
    return null;
  }

  /** Starts a thread on an actor's behalf. A pool's thread never keeps the test from ending. */
  static Actor start(Caller parent, @Nullable Site site, Thread thread, boolean isPooled) {
    Execution run = parent.run();
    Heap.Shadow shadow = run.heap.of(thread);
    run.memory.step(parent.actor(), site, shadow.whole(), Mode.POKE);
    if (shadow.actor != null || thread.getState() != Thread.State.NEW) {
      throw new IllegalThreadStateException("already started");
    }
    // A virtual thread's run() does nothing, so its task was noted when it was made.
    Runnable task = shadow.state instanceof Runnable given ? given : thread;
    Actor actor = run.spawn(thread, isPooled || thread.isDaemon(), () -> runThread(thread, task));
    shadow.actor = actor;
    if (thread.isInterrupted()) {
      actor.strand.thread().interrupt();
    }
    return actor;
  }

  static void interrupt(Caller caller, Actor target) {
    caller.use(target.signals, Mode.RELEASE);
    caller.run().memory.useEverything(caller.actor());
    // The ordering holds from when the target notices, which the JDK's own waits do unseen.
    Detector.order(caller.actor(), target);
    target.strand.thread().interrupt();
  }

  static @Nullable Object join(Call call, Thread thread, long nanos) throws InterruptedException {
    Execution run = call.run;
    Actor joined = started(call, thread);
    if (joined == null) {
      if (thread.isAlive()) {
        call.escape("an outside thread", true);
      }
      return PROCEED;
    }

    boolean isUntimed =
        nanos == 0 && !(call.arguments.length == 1 && call.arguments[0] instanceof Duration);
    Wait wait = new Wait("waits for the end of", joined, () -> joined.hasEnded);
    wait.interruptible(true).until(isUntimed ? VirtualClock.NEVER : run.clock.after(nanos));
    Wait.End end = call.await(joined.life, wait);
    run.memory.awaited(call.actor, joined.life, wait, call.actor.isInterrupted());
    if (end == Wait.End.MET && wait.deadline == VirtualClock.NEVER && !call.actor.isInterrupted()) {
      run.noteJoin(call.actor, joined);
    }
    return Call.wasMet(end);
  }

  /**
   * Reads a limit given as a Duration, or as milliseconds and perhaps nanoseconds, or not at all.
   */
  static long nanosOf(Call call) {
    if (call.arguments.length == 0) {
      return 0;
    }
    if (!(call.arguments[0] instanceof Long millis)) {
      return call.nanos();
    }
    if (millis < 0) {
      throw new IllegalArgumentException("timeout value is negative");
    }
    long nanos = TimeUnit.MILLISECONDS.toNanos(millis);
    return Math.max(
        nanos, nanos + (call.arguments.length > 1 ? call.argument(1, Integer.class) : 0));
  }

  private static @Nullable Object runThread(Thread thread, Runnable task) {
    try {
      task.run();
    } catch (RuntimeException uncaught) {
      // A handler of the thread's own expects this. Nobody expects an error or a failed assertion.
      Thread.UncaughtExceptionHandler handler = thread.getUncaughtExceptionHandler();
      if (handler == thread.getThreadGroup()) {
        throw uncaught;
      }
      handler.uncaughtException(thread, uncaught);
    }
    return null;
  }

  private static long idOf(Execution run, Thread thread) {
    Heap.Shadow shadow = run.heap.of(thread);
    if (shadow.threadId == 0) {
      Actor actor = run.heap.actorOf(thread);
      shadow.threadId = actor != null ? actor.id + 1 : run.nextSpareThreadId++;
    }
    return shadow.threadId;
  }

  private static Thread start(Call call, Thread thread) {
    start(call.caller, call.site, thread, false);
    return thread;
  }

  private static Thread unstarted(Call call, Thread.Builder builder) {
    Runnable task = call.argument(0, Runnable.class);
    return remember(builder.unstarted(task), task);
  }

  private static Thread remember(Thread thread, Runnable task) {
    if (Caller.current() instanceof Caller(Execution run, _)) {
      run.heap.of(thread).state = task;
    }
    return thread;
  }

  /** Returns a thread's actor, after a step in which it may yet start if it has none. */
  private static @Nullable Actor started(Call call, Thread thread) {
    Actor target = call.run.heap.actorOf(thread);
    if (target == null) {
      return observe(call, thread);
    }
    call.use(call.run.heap.cellFor(thread), Mode.PEEK);
    return target;
  }

  /** Takes a step that sees whether a thread has started or ended, and returns its actor. */
  private static @Nullable Actor observe(Call call, Thread thread) {
    call.step(call.run.heap.of(thread).whole(), Mode.PEEK);
    Actor target = call.run.heap.actorOf(thread);
    if (target != null) {
      call.use(target.life, Mode.ACQUIRE);
    }
    return target;
  }

  private static Thread.State stateOf(Execution run, Actor actor) {
    Wait wait = actor.waiting;
    if (actor.hasEnded) {
      return Thread.State.TERMINATED;
    }
    if (wait == null || wait.isMet(actor) || actor.is(Wait.SPINS)) {
      return Thread.State.RUNNABLE;
    }
    if (wait.lock != null && wait.lock == run.heap.of(wait.lock.subject).monitor) {
      return Thread.State.BLOCKED;
    }
    return wait.deadline == VirtualClock.NEVER ? Thread.State.WAITING : Thread.State.TIMED_WAITING;
  }

  private static void park(Call call) {
    Actor actor = call.actor;
    VirtualClock clock = call.run.clock;
    long deadline = VirtualClock.NEVER;
    if (!call.name().equals("park")) {
      long time = call.argument(call.arguments.length - 1, Long.class);
      deadline =
          clock.after(call.name().equals("parkUntil") ? TimeModel.nanosUntil(call, time) : time);
    }
    call.step(actor.signals, Mode.UPDATE);
    if (!actor.hasPermit && !actor.isInterrupted()) {
      Wait wait = new Wait("is parked", null, () -> actor.hasPermit);
      call.await(actor.signals, wait.until(deadline).interruptible(true));
      call.use(actor.signals, Mode.UPDATE);
    }
    actor.hasPermit = false;
  }
}
