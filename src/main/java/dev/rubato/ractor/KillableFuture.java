package dev.rubato.ractor;

import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Awaitable;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.engine.sync.InitialiserHold;
import dev.rubato.internal.engine.thread.Context;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A future whose waits, and those of its stages, are Rubato's. So a kill ends a join. */
class KillableFuture<R extends @Nullable Object> extends CompletableFuture<R> {
  /** The job or the Ractor's end that this depends on, if a class initialiser may hold it back. */
  private final @Nullable Object source;

  private final AtomicReference<@Nullable Completion> completed = new AtomicReference<>();

  /** Set after the stage that completes {@link #completed} has been added. */
  private volatile boolean hasOwnStage;

  KillableFuture(@Nullable Object source) {
    this.source = source;
  }

  @Override
  public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
    return new KillableFuture<>(source);
  }

  @Override
  public R join() {
    while (!await(Times.FOREVER, Patience.KILLABLE)) {
      Context.self().throwIfRaised();
    }
    return super.join();
  }

  @Override
  public R get() throws InterruptedException, ExecutionException {
    while (!await(Times.FOREVER, Patience.INTERRUPTIBLE)) {
      Context.self().throwIfInterrupted();
    }
    return super.get();
  }

  /** A simulation has its own model of the JDK's timed wait. */
  @Override
  public R get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    Context self = Context.self();
    if (isDone() || self.home().simulation() != null) {
      return super.get(timeout, unit);
    }
    if (!await(unit.toNanos(timeout), Patience.INTERRUPTIBLE)) {
      self.throwIfInterrupted();
    }
    return super.get(0, unit);
  }

  /** Returns an event after which this waiter is to {@link #takeShortcut}, if there is one. */
  @Nullable Completion shortcutFor(Context waiter) {
    return null;
  }

  void takeShortcut() {}

  /** Returns false if the caller was disturbed first. */
  private boolean await(long nanos, Patience patience) {
    Context self = Context.self();
    if (isDone() || self.home().replaysVersion1()) {
      return true;
    }
    if (source != null) {
      InitialiserHold.refuseToAwait(self, source);
    }
    Completion done = completion();
    Completion shortcut = shortcutFor(self);
    List<Completion> events = shortcut == null ? List.of(done) : List.of(done, shortcut);
    if (!managed(() -> Awaitable.awaitAny(self, events, nanos, patience))) {
      return isDone();
    }
    if (!isDone()) {
      takeShortcut();
    }
    return true;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Completing an event cannot fail.
  private Completion completion() {
    Completion fresh = Completion.relayed();
    Completion known = completed.compareAndExchange(null, fresh);
    if (known != null) {
      return known;
    }
    whenComplete((_, _) -> fresh.complete());
    hasOwnStage = true;
    return fresh;
  }

  /** Whether anything depends on this but the waits of this class. It may err towards yes. */
  final boolean hasStages() {
    int own = hasOwnStage ? 1 : 0;
    return getNumberOfDependents() > own;
  }

  /** Ends the waits for a future that has been completed without running its stages. */
  final void wakeWaiters() {
    Completion done = completed.get();
    if (done != null) {
      done.complete();
    }
  }

  /** Lets a {@link ForkJoinPool} make up for a worker that waits, as the JDK's own wait does. */
  private static boolean managed(BooleanSupplier wait) {
    var blocker =
        new ForkJoinPool.ManagedBlocker() {
          boolean result;

          @Override
          public boolean block() {
            result = wait.getAsBoolean();
            return true;
          }

          @Override
          public boolean isReleasable() {
            return false;
          }
        };
    try {
      ForkJoinPool.managedBlock(blocker);
    } catch (InterruptedException poolIsStopping) {
      return wait.getAsBoolean();
    }
    return blocker.result;
  }
}
