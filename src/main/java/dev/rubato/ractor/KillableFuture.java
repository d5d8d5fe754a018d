package dev.rubato.ractor;

import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Awaitable;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.engine.thread.Context;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A future whose endless waits, and those of its stages, are Rubato's. So a kill ends a join. */
class KillableFuture<R extends @Nullable Object> extends CompletableFuture<R> {
  @Override
  public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
    return new KillableFuture<>();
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

  /**
   * The JDK's own wait serves, unless it would keep the lock from the thread that completes this.
   */
  @Override
  public R get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    Context self = Context.self();
    if (isDone() || !self.isPinned()) {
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
  @SuppressWarnings("FutureReturnValueIgnored") // Completing an event cannot fail.
  private boolean await(long nanos, Patience patience) {
    Context self = Context.self();
    if (isDone() || self.home().replaysVersion1()) {
      return true;
    }
    Completion done = Completion.relayed();
    whenComplete((_, _) -> done.complete());
    Completion shortcut = shortcutFor(self);
    List<Completion> events = shortcut == null ? List.of(done) : List.of(done, shortcut);
    if (!Awaitable.awaitAny(self, events, nanos, patience)) {
      return isDone();
    }
    if (!isDone()) {
      takeShortcut();
    }
    return true;
  }
}
