package dev.rubato.internal.engine.life;

import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.internal.engine.carrier.Carrier;
import dev.rubato.internal.engine.carrier.CarrierPool;
import dev.rubato.internal.engine.carrier.Watchdog;
import dev.rubato.internal.engine.support.ClassCache;
import dev.rubato.internal.engine.support.Errands;
import dev.rubato.internal.engine.support.Phase;
import dev.rubato.internal.engine.support.PlatformThreads;
import dev.rubato.internal.engine.support.Reports;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.Guest;
import dev.rubato.internal.engine.thread.Strand;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One attempt to end every thread of the engine, and to undo all that refers to its classes. */
public final class Shutdown {
  private final Duration timeout;
  private final long begun = System.nanoTime();

  /** Begins to count the time. */
  Shutdown(Duration timeout) {
    this.timeout = timeout;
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
    Phase.beginShutdown();
    ExitHook.uninstall();
    try {
      Standby.callAll(RactorScope.MAIN.standbys());
      refuseToWaitFor(end(Shutdown::programThreads), Context::stack);
      RactorScope.MAIN.noteShutdown(); // It stops idle handlers, which takes threads.
      // Only now: a finally block may rely on its time limit.
      refuseToWaitFor(end(Roots::timers), Context::stack);
    } finally {
      Phase.endShutdown();
      CarrierPool.wakeToRetire();
      Watchdog.rouse();

      Guest.letGo();
      ClassCache.clearOutlivingClasses();
    }
    awaitPlatformThreads();
  }

  /** The main Ractor's come first, or they would see the others end and take it for a failure. */
  static List<ManagedThread> programThreads() {
    Stream<ManagedThread> ractors =
        Roots.ractors().stream()
            .flatMap(root -> Stream.concat(Stream.of(root), root.owner().threads().stream()));
    return Stream.concat(RactorScope.MAIN.threads().stream(), ractors).distinct().toList();
  }

  /** Kills threads until none is left. Returns the running fibers of those that are late. */
  List<Context> end(Supplier<List<ManagedThread>> living) throws InterruptedException {
    boolean inTime = true;
    for (List<ManagedThread> left = living.get(); inTime && !left.isEmpty(); left = living.get()) {
      left.forEach(ManagedThread::dismiss);
      for (ManagedThread thread : left) {
        inTime = inTime && thread.end().await(nanosLeft());
      }
    }
    List<Context> late = new ArrayList<>();
    if (!inTime) {
      living.get().forEach(thread -> late.add(thread.running()));
    }
    return late;
  }

  private void awaitPlatformThreads() throws InterruptedException {
    for (List<Thread> left = platformThreads(); !left.isEmpty(); left = platformThreads()) {
      if (!left.getFirst().join(Duration.ofNanos(nanosLeft()))) {
        refuseToWaitFor(platformThreads(), Shutdown::describe);
      }
    }
  }

  /** Asks the JVM, since a thread leaves the engine's own lists a moment before it ends. */
  private static List<Thread> platformThreads() {
    return PlatformThreads.all().stream().filter(Shutdown::isOurs).toList();
  }

  static boolean isOurs(Thread thread) {
    return thread instanceof Carrier || thread instanceof Watchdog || thread instanceof Errands;
  }

  long nanosLeft() {
    return Math.max(0, Times.nanos(timeout) - (System.nanoTime() - begun));
  }

  private static String describe(Thread thread) {
    Strand mounted = thread instanceof Carrier carrier ? Strand.on(carrier) : null;
    return mounted != null ? mounted.stack() : Reports.stack(thread.getName(), thread, "is in");
  }

  private <T> void refuseToWaitFor(List<T> late, Function<T, String> stack) {
    if (!late.isEmpty()) {
      throw new TimeoutExpiredException(
          """
          Rubato is not shut down: %d of its threads did not end within %s.
          %sA kill needs a checkpoint or a wait that can be interrupted, and must not be masked. \
          Call shutdown again to go on waiting.\
          """
              .formatted(late.size(), timeout, Reports.stacks(late, stack)));
    }
  }
}
