package dev.rubato.fiber;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.DeadlockException;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.sync.Initialisers;
import dev.rubato.internal.engine.thread.Context;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Runs a tree of {@link Task}s, each on a Java thread of its own, while the caller waits. After
 * Ruby's async gem.
 *
 * <p>Tasks are ordinary blocking code. One runs at a time, until it blocks, so they share data
 * without locks.
 */
public final class Async {
  private Async() {}

  /**
   * Runs the body as a task on another Java thread, which has none of the caller's thread-locals,
   * scoped values, monitors or transaction. Returns when it and all its descendants have ended.
   * Throws what the body throws, or else a failure of a descendant that nobody took. Within a
   * scheduled fiber, the tasks join that fiber's scheduler; otherwise they get an {@link EventLoop}
   * of their own.
   *
   * @throws InterruptedException if the caller is interrupted, after the tasks have been stopped
   * @throws DeadlockException if a task needs a monitor that the caller holds, or the body a class
   *     that it is initialising
   * @throws CancellationException if the task was {@linkplain Task#stop stopped}
   */
  public static <T extends @Nullable Object, X extends Exception> T call(Task.Body<T, X> body)
      throws X, InterruptedException {
    Context self = Context.enterInterruptibly(requireNonNull(body, "body"));
    Initialisers.refuse(body);
    Loop running = self.track().yieldsWhenBlocked() ? Loop.current(self) : null;
    if (running != null && self.isPinned()) {
      // It cannot give up its turn, so the tasks need a loop of their own.
      return Fiber.<T, RuntimeException>blocking(() -> callUnchecked(body));
    }
    Task<T> root =
        new Task<>(running != null ? running : new Loop(self.home(), new EventLoop()), null, body);
    try {
      if (running != null) {
        root.start(self);
        root.awaitEnd();
      } else {
        root.completeOnOwnLoop();
      }
    } catch (Throwable disturbance) {
      if (root.call.isDeadlockedBy(disturbance)) {
        root.requestStop();
        throw disturbance;
      }
      throw Failures.sneak(requireNonNull(Failures.combine(disturbance, root.stopAndAwait())));
    } finally {
      root.call.close();
    }
    if (root.status() == Task.Status.STOPPED) {
      self.throwIfInterrupted();
    }
    return root.outcome(Failures::sneak);
  }

  private static <T extends @Nullable Object> T callUnchecked(Task.Body<T, ?> body) {
    try {
      return call(body);
    } catch (Exception declaredByTheCaller) {
      throw Failures.sneak(declaredByTheCaller);
    }
  }

  /**
   * Runs a body without a result on another Java thread, which has none of the caller's
   * thread-locals or scoped values. See {@link #call}.
   */
  public static <X extends Exception> void run(Task.Block<X> body) throws X, InterruptedException {
    Initialisers.refuse(requireNonNull(body, "body"));
    Async.<@Nullable Void, X>call(
        task -> {
          body.run(task);
          return null;
        });
  }
}
