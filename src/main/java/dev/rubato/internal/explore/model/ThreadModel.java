package dev.rubato.internal.explore.model;

import static dev.rubato.internal.weave.Probe.PROCEED;

import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Detector;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Heap;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.explore.run.VirtualClock;
import dev.rubato.internal.explore.run.Wait;
import dev.rubato.internal.weave.Site;
import java.time.Duration;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * {@link Thread}, its builders, and {@code LockSupport}. A thread that the program makes is never
 * really started: it is the face of an explored thread, which runs its {@code run} method on a
 * strand.
 */
final class ThreadModel {
  private ThreadModel() {}

  /** Every strand is a daemon to the JVM, so a new thread cannot inherit that from the real one. */
  static boolean isDaemon(ExploredThread thread) {
    return thread.face != thread.strand.thread() && thread.face.isDaemon();
  }

  static @Nullable Object onStatic(Call call) throws InterruptedException {
    ExploredThread thread = call.thread;
    return switch (call.name()) {
      case "currentThread" -> thread.face;
      case "sleep" -> {
        TimeModel.sleep(call, nanosOf(call));
        yield null;
      }
      case "yield", "onSpinWait" -> {
        call.run.scheduler.yielded(thread);
        yield null;
      }
      case "holdsLock" -> ModelledLock.of(call.run, call.argument(0, Object.class)).owner == thread;
      case "interrupted" -> {
        call.step(thread.signals);
        call.use(thread.signals, thread.isInterrupted() ? Mode.UPDATE : Mode.ACQUIRE);
        yield PROCEED;
      }
      case "ofPlatform" -> Thread.ofPlatform().daemon(isDaemon(thread));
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
    Thread face = (Thread) call.receiver();
    return switch (call.name()) {
      case "start" -> {
        start(call, face);
        yield null;
      }
      case "join" -> join(call, face, nanosOf(call));
      case "interrupt" -> {
        call.stepAlone();
        ExploredThread target = call.run.heap.threadFor(face);
        if (target != null) {
          interrupt(call.caller, target);
        }
        yield target == null ? PROCEED : null;
      }
      case "isInterrupted" -> {
        if (face == call.thread.face) {
          call.step(call.thread.signals, Mode.ACQUIRE);
        } else {
          call.stepAlone(); // Any wait of the other thread's may clear the flag.
        }
        ExploredThread target = call.run.heap.threadFor(face);
        yield target == null ? PROCEED : (Object) target.isInterrupted();
      }
      // The JVM numbers threads from its own start, so no two executions would agree.
      case "threadId", "getId" -> idOf(call.run, face);
      case "getName" ->
          face.getName()
              .replaceFirst("^pool-\\d+-", "pool-1-")
              .replaceFirst("^(Thread-|rubato-\\w+-)\\d+$", "$1" + idOf(call.run, face));

      case "isAlive" -> {
        ExploredThread target = observe(call, face);
        yield target == null ? PROCEED : (Object) !target.hasEnded;
      }
      case "getState" -> {
        ExploredThread target = observe(call, face);
        call.run.memory.useEverything(call.thread);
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
    } else if (call.arguments[0] instanceof Thread face) {
      ExploredThread target = started(call, face);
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

  /** Starts a thread on the caller's behalf. A pool's thread never keeps the test from ending. */
  static ExploredThread start(Caller parent, @Nullable Site site, Thread face, boolean isPooled) {
    Execution run = parent.run();
    Heap.Shadow shadow = run.heap.of(face);
    run.memory.step(parent.thread(), site, shadow.whole(), Mode.POKE);
    if (shadow.thread != null || face.getState() != Thread.State.NEW) {
      throw new IllegalThreadStateException("already started");
    }
    // A virtual thread's run() does nothing, so its task was noted when it was made.
    Runnable task = shadow.state instanceof Runnable given ? given : face;
    ExploredThread thread =
        run.spawn(face, isPooled || face.isDaemon(), () -> runThread(face, task));
    shadow.thread = thread;
    if (face.isInterrupted()) {
      thread.strand.thread().interrupt();
    }
    return thread;
  }

  static void interrupt(Caller caller, ExploredThread target) {
    caller.use(target.signals, Mode.RELEASE);
    caller.run().memory.useEverything(caller.thread());
    // The ordering holds from when the target notices, which the JDK's own waits do unseen.
    Detector.order(caller.thread(), target);
    target.strand.thread().interrupt();
  }

  static @Nullable Object join(Call call, Thread face, long nanos) throws InterruptedException {
    Execution run = call.run;
    ExploredThread joined = started(call, face);
    if (joined == null) {
      if (face.isAlive()) {
        call.escape("an outside thread", true);
      }
      return PROCEED;
    }

    boolean isUntimed =
        nanos == 0 && !(call.arguments.length == 1 && call.arguments[0] instanceof Duration);
    Wait wait = new Wait("waits for the end of", joined, () -> joined.hasEnded);
    wait.interruptible(true).until(isUntimed ? VirtualClock.NEVER : run.clock.after(nanos));
    if (run.version() > 1
        && !face.isVirtual()
        && run.heap.of(face).monitor instanceof ModelledLock monitor
        && monitor.owner == call.thread) {
      // The JDK joins by waiting on the thread's monitor, and so lets go of it.
      while (!joined.hasEnded && wait.deadline > run.clock.now()) {
        Call.wasMet(monitor.waitSet.await(call, wait.deadline, true));
      }
    }
    Wait.End end = call.awaitEvent(joined.life, wait);

    if (end == Wait.End.MET
        && wait.deadline == VirtualClock.NEVER
        && !call.thread.isInterrupted()) {
      run.noteJoin(call.thread, joined);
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

  private static void runThread(Thread face, Runnable task) {
    try {
      task.run();
    } catch (RuntimeException uncaught) {
      // A handler of the thread's own expects this. Nobody expects an error or a failed assertion.
      Thread.UncaughtExceptionHandler handler = face.getUncaughtExceptionHandler();
      if (handler == face.getThreadGroup()) {
        throw uncaught;
      }
      handler.uncaughtException(face, uncaught);
    }
  }

  private static long idOf(Execution run, Thread face) {
    Heap.Shadow shadow = run.heap.of(face);
    if (shadow.threadId == 0) {
      ExploredThread thread = run.heap.threadFor(face);
      shadow.threadId = thread != null ? thread.id + 1 : run.nextSpareThreadId++;
    }
    return shadow.threadId;
  }

  private static Thread start(Call call, Thread face) {
    start(call.caller, call.site, face, false);
    return face;
  }

  private static Thread unstarted(Call call, Thread.Builder builder) {
    Runnable task = call.argument(0, Runnable.class);
    return remember(builder.unstarted(task), task);
  }

  private static Thread remember(Thread face, Runnable task) {
    if (Caller.current() instanceof Caller(Execution run, _)) {
      run.heap.of(face).state = task;
    }
    return face;
  }

  /** Returns the thread behind a face, after a step in which it may yet start if it has not. */
  private static @Nullable ExploredThread started(Call call, Thread face) {
    ExploredThread target = call.run.heap.threadFor(face);
    if (target == null) {
      return observe(call, face);
    }
    call.use(call.run.heap.cellFor(face), Mode.PEEK);
    return target;
  }

  /**
   * Takes a step that sees whether the thread behind a face has started or ended, and returns it.
   */
  private static @Nullable ExploredThread observe(Call call, Thread face) {
    call.step(call.run.heap.of(face).whole(), Mode.PEEK);
    ExploredThread target = call.run.heap.threadFor(face);
    if (target != null) {
      call.use(target.life, Mode.ACQUIRE);
    }
    return target;
  }

  private static Thread.State stateOf(Execution run, ExploredThread thread) {
    Wait wait = thread.waiting;
    if (thread.hasEnded) {
      return Thread.State.TERMINATED;
    }
    if (wait == null || wait.isMet(thread) || thread.is(Wait.SPINS)) {
      return Thread.State.RUNNABLE;
    }
    if (wait.lock != null && wait.lock == run.heap.of(wait.lock.subject).monitor) {
      return Thread.State.BLOCKED;
    }
    return wait.deadline == VirtualClock.NEVER ? Thread.State.WAITING : Thread.State.TIMED_WAITING;
  }

  private static void park(Call call) {
    ExploredThread thread = call.thread;
    VirtualClock clock = call.run.clock;
    long deadline = VirtualClock.NEVER;
    if (!call.name().equals("park")) {
      long time = call.argument(call.arguments.length - 1, Long.class);
      deadline = clock.after(call.name().equals("parkUntil") ? clock.nanosUntil(time) : time);
    }
    call.step(thread.signals, Mode.UPDATE);
    if (!thread.hasPermit && !thread.isInterrupted()) {
      boolean flukes =
          deadline > clock.now() && call.run.scheduler.flukes(thread, call.site, Wait.SPURIOUS);
      Wait wait = new Wait("is parked", null, () -> flukes || thread.hasPermit);
      call.await(thread.signals, wait.until(deadline).interruptible(true));
      call.use(thread.signals, Mode.UPDATE);
    }
    thread.hasPermit = false;
  }
}
