package dev.rubato.internal.engine;

import dev.rubato.error.TimeoutExpiredException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One attempt to end every thread of the engine, and to undo all that refers to its classes. */
public final class Shutdown {
  /*
   * RUNNING ──▶ UNWINDING   no thread may start, and those that live are killed
   * UNWINDING ──▶ OVER      they have ended, or the time is up
   *
   * Nothing is ever switched off. Once it is OVER, the engine's platform threads end when they are
   * idle and come back when they are needed. So a thread that is late, or a plain Java thread that
   * is in the middle of a generator, still gets to its end.
   */
  private enum Phase {
    RUNNING,
    UNWINDING,
    OVER
  }

  /** An error lists at most this many threads. */
  private static final int NAMED = 10;

  /** Written before the rosters are read. A starter adds its thread to one and then reads this. */
  private static volatile Phase phase = Phase.RUNNING;

  private final Duration timeout;
  private final long begun = System.nanoTime();

  private Shutdown(Duration timeout) {
    this.timeout = timeout;
  }

  static boolean hasBegun() {
    return phase != Phase.RUNNING;
  }

  static boolean isOver() {
    return phase == Phase.OVER;
  }

  /** Shuts the engine down. See {@code Rubato.shutdown}. */
  public static void run(Duration timeout) throws InterruptedException {
    if (timeout.isNegative()) {
      throw new IllegalArgumentException(
          "cannot wait for " + timeout + ". Give a timeout of zero or more.");
    }
    if (Strand.current() != null) {
      throw new IllegalStateException(
          "Rubato cannot be shut down from one of its own threads or fibers, since shutdown waits"
              + " for them. Call it from a plain Java thread.");
    }
    new Shutdown(timeout).run();
  }

  private void run() throws InterruptedException {
    synchronized (Shutdown.class) {
      phase = hasBegun() ? phase : Phase.UNWINDING;
    }
    try {
      end(Shutdown::programThreads);
      end(Roots::timers); // Only now, since a finally block may rely on its time limit.
    } finally {
      synchronized (Shutdown.class) {
        phase = Phase.OVER;
      }
      CarrierPool.wakeToRetire();
      Watchdog.rouse();

      Callers.letGo();
      ClassCache.clearOutlivingClasses();
    }
    awaitPlatformThreads();
  }

  /** The main Ractor's come first, or they would see the others end and take it for a failure. */
  private static List<LogicalThread> programThreads() {
    Stream<Owner> ractors = Roots.ractors().stream().map(LogicalThread::owner);
    return Stream.concat(Stream.of(Owner.MAIN), ractors)
        .flatMap(owner -> owner.threads().stream())
        .toList();
  }

  private void end(Supplier<List<LogicalThread>> living) throws InterruptedException {
    for (List<LogicalThread> left = living.get(); !left.isEmpty(); left = living.get()) {
      left.forEach(LogicalThread::dismiss);
      for (LogicalThread thread : left) {
        if (!thread.end().await(nanosLeft())) {
          refuseToWaitFor(living.get().stream().map(Shutdown::describe).toList());
        }
      }
    }
  }

  private void awaitPlatformThreads() throws InterruptedException {
    for (List<Thread> left = platformThreads(); !left.isEmpty(); left = platformThreads()) {
      if (!left.getFirst().join(Duration.ofNanos(nanosLeft()))) {
        refuseToWaitFor(platformThreads().stream().map(Shutdown::describe).toList());
      }
    }
  }

  /** Asks the JVM, since a thread leaves the engine's own lists a moment before it ends. */
  private static List<Thread> platformThreads() {
    return PlatformThreads.all().stream()
        .filter(t -> t instanceof Carrier || t instanceof Watchdog || t instanceof Errands)
        .toList();
  }

  private long nanosLeft() {
    return Math.max(0, Context.nanos(timeout) - (System.nanoTime() - begun));
  }

  /** Stacks are taken only of the threads that the error names. */
  private static Supplier<String> describe(LogicalThread thread) {
    return () -> Reports.stack(thread.running());
  }

  private static Supplier<String> describe(Thread thread) {
    Strand fiber = thread instanceof Carrier carrier ? carrier.mounted : null;
    return fiber != null
        ? describe(fiber.home)
        : () -> Reports.stack(thread.getName(), thread, "is in");
  }

  private void refuseToWaitFor(List<Supplier<String>> late) {
    if (!late.isEmpty()) {
      throw new TimeoutExpiredException(
          """
          Rubato is not shut down: %d of its threads did not end within %s.
          %sA kill needs a checkpoint or a wait that can be interrupted, and must not be caught or \
          masked. Call shutdown again to go on waiting.\
          """
              .formatted(
                  late.size(),
                  timeout,
                  late.stream().limit(NAMED).map(Supplier::get).collect(Collectors.joining())));
    }
  }
}
