package dev.rubato.internal.engine.sync;

import dev.rubato.error.DeadlockException;
import dev.rubato.internal.engine.carrier.Alarm;
import dev.rubato.internal.engine.carrier.Alarms;
import dev.rubato.internal.engine.carrier.Watchdog;
import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.support.PlatformThreads;
import dev.rubato.internal.engine.support.Reports;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.thread.Blocker;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.Stall;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The threads, Ractors and jobs that one class initialiser has started, and whose bodies need its
 * class. They wait here instead of in the JVM, where they would keep their lock and their carrier
 * and could not be killed. If the initialiser then waits for them, it gets an exception.
 */
public final class InitialiserHold {
  /** How long the initialiser may wait on a port or queue, which they might or might not fill. */
  private static final long DOUBT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Those of the initialisers that are running, or have only just ended. */
  private static final List<InitialiserHold> ALL = new CopyOnWriteArrayList<>();

  private final String className;
  private final Context initialiser;
  private final Completion initialised = new Completion();

  /** What cannot happen before the initialiser has ended. Only that thread uses it. */
  private final Set<Object> delayed = new HashSet<>();

  private InitialiserHold(String className, Context initialiser) {
    this.className = className;
    this.initialiser = initialiser;
  }

  /** For the starter of a body. Returns what its thread must first {@link #await}, if anything. */
  public static @Nullable InitialiserHold of(Object body) {
    String className = Initialisers.neededBy(body);
    if (className == null) {
      return null;
    }
    Context self = Context.self();
    for (InitialiserHold known : ownOf(self)) {
      if (known.className.equals(className)) {
        return known;
      }
    }
    InitialiserHold held = new InitialiserHold(className, self);
    ClassLoader loader = body.getClass().getClassLoader();
    ALL.add(held);
    PlatformThreads.daemon("rubato-initialiser").start(() -> held.awaitInTheJvm(loader));
    Watchdog.ensureStarted();
    Alarms.set(2 * DOUBT_NANOS, held::look);

    return held;
  }

  static boolean isAny() {
    return !ALL.isEmpty();
  }

  private static List<InitialiserHold> ownOf(Context self) {
    return !isAny()
        ? List.of()
        : ALL.stream()
            .filter(held -> held.initialiser == self && Initialisers.isInitialising(held.className))
            .toList();
  }

  private void awaitInTheJvm(@Nullable ClassLoader loader) {
    try {
      Class.forName(className, true, loader);
    } catch (ClassNotFoundException | LinkageError failed) {
      // The bodies meet the same error, where it is seen.
    } finally {
      ALL.remove(this);
      initialised.complete();
    }
  }

  /** Reports an initialiser that waits for something that they may have to bring. */
  private void look(Alarm rung) {
    if (initialised.hasHappened()) {
      return;
    }
    if (initialiser.thread().getState() == Thread.State.WAITING) {
      Reports.warn(
          "The class initialiser of %s waits, and so do the lambdas that it has started.\n%s%s"
              .formatted(className, initialiser.stack(), Stall.REMEDY));
    } else {
      Alarms.set(DOUBT_NANOS, this::look);
    }
  }

  /** Waits until the initialiser has ended. */
  public void await() throws InterruptedException {
    initialised.await(Times.FOREVER);
  }

  /** Notes, for the initialiser, an event or a pool that it must not wait for. */
  public void delays(Object awaited) {
    delayed.add(awaited);
  }

  /**
   * Precedes a wait for an event or a pool.
   *
   * @throws DeadlockException if the caller's own class initialiser {@link #delays} it
   */
  public static void refuseToAwait(Context self, Object awaited) {
    for (InitialiserHold held : ownOf(self)) {
      if (held.delayed.contains(awaited)) {
        throw Initialisers.deadlock(held.className);
      }
    }
  }

  /** Precedes each endless wait of a context that may have held something back. */
  static void beforeWait(Context self, BooleanSupplier over, Blocker blocker, Patience patience) {
    refuseToAwait(self, blocker);
    List<InitialiserHold> own = ownOf(self);
    if (!own.isEmpty()
        && blocker instanceof Channel
        && !WaitLoop.await(self, over, blocker, DOUBT_NANOS, patience)
        && !self.isDisturbed(patience)) {
      self.track()
          .raise(Initialisers.deadlock(own.getLast().className)); // A throw could cost an item.
    }
  }
}
