package dev.rubato.fiber;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.DeadlockException;
import dev.rubato.function.Action;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.sync.SizedQueue;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Tasks that are waited for together, and stop together when one fails. It may limit how many run
 * at a time. In Ruby, the async gem's {@code Async::Barrier} and {@code Async::Semaphore}.
 *
 * <p>Only fibers of the same {@code Async.call} may use it.
 */
public final class Barrier {
  private final Task<?> parent;
  private final int limit;

  /** Holds one token for each task that runs, so that starters wait in order of arrival. */
  private final SizedQueue<Barrier> slots;

  private final Set<Task<?>> running = new LinkedHashSet<>();
  private final Set<Task<?>> failed = new LinkedHashSet<>();

  /** Those of the running tasks that wait for room themselves, without a time limit. */
  private final Set<Task<?>> wantingRoom = new HashSet<>();

  /** Happens when the last running task ends. */
  private Completion emptied;

  Barrier(Task<?> parent, int limit) {
    if (limit <= 0) {
      throw new IllegalArgumentException("a barrier must admit at least one task, not " + limit);
    }
    this.parent = parent;
    this.limit = limit;
    slots = new SizedQueue<>(limit);
    emptied = new Completion(parent.loop);
  }

  /**
   * As {@link Task#async}, first waiting until the barrier has room. If one of its tasks has
   * failed, this starts nothing and throws as {@link #await} does.
   *
   * @throws DeadlockException if all the tasks that fill the barrier would be waiting for room in
   *     it
   */
  public <T extends @Nullable Object> Task<T> async(Task.Body<T, ?> body)
      throws InterruptedException {
    requireNonNull(body, "body");
    takeSlot(Context.self());
    try {
      if (!failed.isEmpty()) {
        await();
      }
      return parent.startChild(body, running::add, this::ended);
    } catch (Throwable refusal) {
      slots.poll();
      throw refusal;
    }
  }

  private void takeSlot(Context self) throws InterruptedException {
    parent.checkCaller(self);
    Task<?> caller = running.size() < limit ? parent.loop.taskOf(self) : parent.endlessWaiter(self);
    if (caller == null || !running.contains(caller) || self.track().hasTimeLimit()) {
      slots.push(this);
      return;
    }
    wantingRoom.add(caller);
    try {
      if (wantingRoom.size() == limit && wantingRoom.stream().noneMatch(Task::isLeavingItsWait)) {
        throw new DeadlockException(
            "every task that fills this barrier waits for room in it. Start the tasks from outside"
                + " the barrier, and hand new work there through a queue.");
      }
      slots.push(this);
    } finally {
      wantingRoom.remove(caller);
    }
  }

  /** As {@link #async}, for a body without a result. */
  public Task<@Nullable Void> spawn(Action<?> body) throws InterruptedException {
    requireNonNull(body, "body");
    return this.<@Nullable Void>async(_ -> body.asComputation().compute());
  }

  /** It is repeated if it runs out of memory. */
  private void ended(Task<?> task) {
    running.remove(task);
    if (task.hasFailed()) {
      failed.add(task);
      if (failed.size() == 1) {
        Task.stopAll(running);
      }
    }
    if (running.isEmpty()) {
      Completion happening = emptied;
      emptied = new Completion(parent.loop);
      happening.complete();
    }
    slots.poll();
  }

  /**
   * Waits until all its tasks have ended. If one fails the others are stopped, and this throws the
   * failure: an unchecked one itself, a checked one as the cause of a {@link CompletionException}.
   *
   * @throws DeadlockException if the caller is one of those tasks, or a descendant of one
   */
  public void await() throws InterruptedException {
    Context self = Context.self();
    parent.checkCaller(self);
    Task<?> caller = running.isEmpty() ? null : parent.endlessWaiter(self);
    if (caller != null && encloses(caller)) {
      caller.refuseWait(
          "a task cannot wait for its own barrier. Wait in the task that made the barrier.");
    }
    while (!running.isEmpty()) {
      emptied.await(Times.FOREVER);
    }
    Throwable failure = null;
    for (Task<?> task : failed) {
      failure = Failures.combine(failure, task.takeFailure());
    }
    failed.clear();
    if (failure != null) {
      throw Failures.rethrow(failure);
    }
  }

  private boolean encloses(Task<?> inner) {
    for (Task<?> task = inner; task != null && task != parent; task = task.enclosing) {
      if (running.contains(task)) {
        return true;
      }
    }
    return false;
  }

  /** Stops all its tasks. Does not wait. */
  public void stop() {
    parent.checkCaller(Context.self());
    Task.stopAll(running);
  }
}
