package dev.rubato.internal.engine;

import dev.rubato.error.DeadlockException;
import dev.rubato.internal.engine.Context.Patience;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The threads, Ractors and jobs that one class initialiser has started, and whose bodies need its
 * class. They wait here instead of in the JVM, where they would keep their lock and their carrier
 * and could not be killed. If the initialiser then waits for them, it gets an exception.
 */
public final class HeldBack {
  /** How long the initialiser may wait for something that they might, or might not, bring. */
  private static final long DOUBT_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final String className;
  private final Context initialiser;
  private final Completion initialised = new Completion();

  /** What cannot happen before the initialiser has ended. Only that thread uses it. */
  private final Set<Object> delayed = new HashSet<>();

  /** That of an initialiser further out on the same stack. */
  private final @Nullable HeldBack outer;

  private HeldBack(String className, Context initialiser) {
    this.className = className;
    this.initialiser = initialiser;
    outer = initialiser.heldBack;
  }

  /** For the starter of a body. Returns what its thread must first {@link #await}, if anything. */
  public static @Nullable HeldBack of(Object body) {
    String className = Initialisers.neededBy(body);
    if (className == null) {
      return null;
    }
    Context self = Context.self();
    HeldBack known = innermost(self);
    if (known != null && known.className.equals(className)) {
      return known;
    }
    HeldBack held = new HeldBack(className, self);
    ClassLoader loader = body.getClass().getClassLoader();
    PlatformThreads.daemon("rubato-initialiser").start(() -> held.awaitInTheJvm(loader));
    Watchdog.ensureStarted();
    Alarms.set(2 * DOUBT_NANOS, held::look);
    self.heldBack = held;
    return held;
  }

  private static @Nullable HeldBack innermost(Context self) {
    while (self.heldBack != null && !Initialisers.isInitialising(self.heldBack.className)) {
      self.heldBack = self.heldBack.outer;
    }
    return self.heldBack;
  }

  private void awaitInTheJvm(@Nullable ClassLoader loader) {
    try {
      Class.forName(className, true, loader);
    } catch (ClassNotFoundException | LinkageError failed) {
      // The bodies meet the same error, where it is seen.
    } finally {
      initialised.complete();
    }
  }

  /** Reports an initialiser that waits where no exception can be given to it. */
  private void look(Alarms.Alarm rung) {
    if (initialised.hasHappened()) {
      return;
    }
    if (initialiser.thread().getState() == Thread.State.WAITING && !initialiser.isInOurWait()) {
      Reports.warn(
          "The class initialiser of %s waits, and so do the lambdas that it has started.\n%s%s"
              .formatted(className, Reports.stack(initialiser), Initialisers.REMEDY));
    } else {
      Alarms.set(DOUBT_NANOS, this::look);
    }
  }

  /** Waits until the initialiser has ended. */
  public void await() throws InterruptedException {
    initialised.await(Context.FOREVER);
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
    for (HeldBack held = innermost(self); held != null; held = held.outer) {
      if (held.delayed.contains(awaited)) {
        throw Initialisers.deadlock(held.className);
      }
    }
  }

  /** Precedes each endless wait of a context that may have held something back. */
  static void beforeWait(Context self, BooleanSupplier over, Blocker blocker, Patience patience) {
    refuseToAwait(self, blocker);
    HeldBack held = self.heldBack;
    boolean isForAnother =
        blocker.holder() != null || (blocker instanceof Completion event && !event.isRelayed());
    if (held != null
        && !isForAnother
        && !self.await(over, blocker, DOUBT_NANOS, patience)
        && !self.isDisturbed(patience)) {
      self.track.raise(Initialisers.deadlock(held.className)); // A throw could cost an item.
    }
  }
}
