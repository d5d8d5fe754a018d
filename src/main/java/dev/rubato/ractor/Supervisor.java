package dev.rubato.ractor;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.copy.Shipment;
import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.engine.sync.InitialiserHold;
import dev.rubato.internal.engine.sync.Initialisers;
import dev.rubato.internal.engine.thread.Context;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What all the lives of a Ractor have in common: what they start with, and whether and when one
 * follows another. They use it in turn.
 */
final class Supervisor {
  /** Shared by the Ractors that have no options and inherit nothing. It never changes. */
  static final Supervisor USUAL = new Supervisor(true, null, null, null, Heritage.NONE);

  static final Supervisor QUIET = new Supervisor(false, null, null, null, Heritage.NONE);

  /** How long a restart waits for the Ractors that it has stopped. */
  private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(5);

  final boolean reportsFailure;
  private final @Nullable RestartBudget budget;
  private final @Nullable Backoff backoff;
  private final @Nullable InitialiserHold held;
  private final Heritage heritage;

  /** What a handler that restarts gets a new copy of. */
  @Nullable Object argument;

  /** Where the current life's children go. Null unless it or an ancestor may restart. */
  private volatile @Nullable Brood brood;

  /** The current life's own copy of the inherited fiber storage. */
  private Map<Object, Object> storage;

  // What the next life waits for.
  private List<Completion> stopping = List.of();
  private long pauseNanos;

  private long startedAt;

  Supervisor(
      boolean reportsFailure,
      @Nullable RestartBudget budget,
      @Nullable Backoff backoff,
      @Nullable InitialiserHold held,
      Heritage heritage) {
    this.reportsFailure = reportsFailure;
    this.budget = budget;
    this.backoff = backoff;
    this.held = held;
    this.heritage = heritage;
    storage = heritage.storage();
    brood = budget == null ? heritage.brood() : new Brood(heritage.brood());
  }

  /**
   * Returns the brood that a Ractor or pool joins if the caller starts it, if any. What a class
   * initialiser starts is the class's, whoever happens to use that first.
   */
  static @Nullable Brood broodOf(Context starter) {
    Brood brood =
        RactorScope.of(starter.home()) instanceof Life life ? life.supervisor.brood : null;
    return brood == null || starter.home().replaysVersion1() || Initialisers.areRunning(starter)
        ? null
        : brood;
  }

  /** Returns the back-off of the restart that was last allowed. */
  long pauseNanos() {
    return pauseNanos;
  }

  boolean restarts() {
    return budget != null;
  }

  /** Whether {@link #awaitStart} may have anything to do. */
  boolean holdsBack() {
    return budget != null || held != null;
  }

  /** For the thread of a new life. A stop ends it. */
  void awaitStart(Context self) throws InterruptedException {
    if (held != null) {
      held.await();
    }
    if (budget == null) {
      return;
    }
    if (!stopping.isEmpty()) {
      TimeLimit grace = new TimeLimit(self, GRACE_NANOS);
      for (Completion end : stopping) {
        end.await(Math.max(0, grace.left()));
      }
      stopping = List.of();
    }
    if (pauseNanos > 0) {
      new Completion().await(pauseNanos); // Unlike a sleep, no wake-up cuts it short.
    }
    if (backoff != null) {
      startedAt = self.nanoTime();
    }
    if (!heritage.storage().isEmpty()) {
      storage = Shipment.copy(heritage.storage());
    }
  }

  /**
   * Gives the calling thread what the Ractor has inherited.
   *
   * @param code the class of a handler, or null for a body, whose thread has its loader already
   */
  void equip(Context self, @Nullable Class<?> code) {
    if (self.storage() != storage) {
      self.setStorage(storage);
    }
    if (code != null) {
      ClassLoader loader = heritage.loaderFor(code);
      if (self.thread().getContextClassLoader() != loader) {
        self.thread().setContextClassLoader(loader);
      }
    }
  }

  /** For a life that has failed. */
  boolean allowsRestart() {
    if (budget == null) {
      return false;
    }
    Context self = Context.self();
    long now = self.nanoTime();
    if (!budget.trySpend(now)) {
      return false;
    }
    if (backoff != null) {
      // An explored schedule has to be repeatable.
      double chance =
          self.home().simulation() == null ? ThreadLocalRandom.current().nextDouble() : 0;
      pauseNanos = backoff.next(now - startedAt, chance);
    }
    return true;
  }

  /** Stops what the failed life has started, and what those have. */
  void stopChildren() {
    Brood orphans = requireNonNull(brood);
    brood = new Brood(heritage.brood());
    stopping = orphans.stop();
  }

  void letGo() {
    if (argument != null) {
      argument = null;
    }
  }
}
