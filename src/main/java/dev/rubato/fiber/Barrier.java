package dev.rubato.fiber;

import static java.util.Objects.requireNonNull;

import dev.rubato.function.Action;
import dev.rubato.internal.engine.Completion;
import dev.rubato.internal.engine.Context;
import dev.rubato.internal.engine.Failures;
import dev.rubato.sync.SizedQueue;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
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

  /** Holds one token for each task that runs, so that starters wait in order of arrival. */
  private final SizedQueue<Barrier> slots;

  private final Set<Task<?>> running = new LinkedHashSet<>();
  private final List<Task<?>> failed = new ArrayList<>();

  /** Happens when the last running task ends. */
  private Completion emptied = new Completion();

  Barrier(Task<?> parent, int limit) {
    if (limit <= 0) {
      throw new IllegalArgumentException("a barrier must admit at least one task, not " + limit);
    }
    this.parent = parent;
    slots = new SizedQueue<>(limit);
  }

  /**
   * As {@link Task#async}, first waiting until the barrier has room. If one of its tasks has
   * failed, this starts nothing and throws as {@link #await} does.
   */
  public <T extends @Nullable Object> Task<T> async(Task.Body<T, ?> body)
      throws InterruptedException {
    requireNonNull(body, "body");
    parent.checkCaller(Context.self());
    slots.push(this);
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

  /** As {@link #async}, for a body without a result. */
  public Task<@Nullable Void> spawn(Action<?> body) throws InterruptedException {
    requireNonNull(body, "body");
    return this.<@Nullable Void>async(_ -> body.asComputation().compute());
  }

  private void ended(Task<?> task) {
    running.remove(task);
    if (task.hasFailed()) {
      failed.add(task);
      if (failed.size() == 1) {
        List.copyOf(running).forEach(Task::requestStop);
      }
    }
    if (running.isEmpty()) {
      Completion happening = emptied;
      emptied = new Completion();
      happening.complete();
    }
    slots.poll();
  }

  /**
   * Waits until all its tasks have ended. If one fails the others are stopped, and this throws the
   * failure: an unchecked one itself, a checked one as the cause of a {@link CompletionException}.
   */
  public void await() throws InterruptedException {
    parent.checkCaller(Context.self());
    while (!running.isEmpty()) {
      emptied.await(Context.FOREVER);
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

  /** Stops all its tasks. Does not wait. */
  public void stop() {
    parent.checkCaller(Context.self());
    List.copyOf(running).forEach(Task::requestStop);
  }
}
