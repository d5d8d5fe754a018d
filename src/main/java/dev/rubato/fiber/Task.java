package dev.rubato.fiber;

import static java.util.Objects.requireNonNull;

import dev.rubato.Timeouts;
import dev.rubato.error.DeadlockException;
import dev.rubato.error.FiberException;
import dev.rubato.error.KilledError;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Action;
import dev.rubato.function.Computation;
import dev.rubato.internal.engine.interrupt.Delegation;
import dev.rubato.internal.engine.life.Timeout;
import dev.rubato.internal.engine.support.CarriedContext;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.Track;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A fiber in a tree that {@link Async#call} began. In Ruby, the async gem's {@code Async::Task}.
 *
 * <p>A task ends when its body and all its children have ended. If the body throws or is stopped,
 * the children are stopped. A child's failure that nobody has taken with {@link #value} by the end
 * of the body becomes the task's own.
 *
 * <p>Only fibers of the same {@code Async.call} may start children. Any thread may wait for a task
 * or stop it.
 *
 * @param <T> what the body returns
 */
public final class Task<T extends @Nullable Object> {
  /** The code of a task. Ruby's block for {@code Async}. */
  @FunctionalInterface
  public interface Body<T extends @Nullable Object, X extends Exception> {
    /** Runs in the task that it is given. */
    T run(Task<?> task) throws X;
  }

  /** The code of a task that has no result. Ruby's block for {@code Async}. */
  @FunctionalInterface
  public interface Block<X extends Exception> {
    /** Runs in the task that it is given. */
    void run(Task<?> task) throws X;
  }

  /** Where a task is in its life. Ruby's {@code Async::Task#status}. */
  public enum Status {
    RUNNING,
    COMPLETED,
    FAILED,
    STOPPED
  }

  // Linked before the heap is full.
  @SuppressWarnings("UnnecessaryLambda")
  private static final Consumer<Task<?>> END_CHILDREN = Task::endChildren;

  @SuppressWarnings("UnnecessaryLambda")
  private static final Consumer<Task<?>> LEAVE_TREE = Task::leaveTree;

  final Loop loop;
  private final @Nullable Task<?> parent;
  private final Body<T, ?> body;
  private final @Nullable CarriedContext context = CarriedContext.capture();

  /**
   * The task that cannot end before this one: its parent, or the caller of a nested call that has
   * no time limit.
   */
  final @Nullable Task<?> enclosing;

  /** The {@link Async#call} that it is part of. */
  final Delegation call;

  private final Completion end;
  private volatile @Nullable Track track;
  private volatile boolean stopRequested;

  /** The failure has been given to someone. */
  private volatile boolean observed;

  // Only the loop's fibers use the rest, and the end publishes it.

  /** Children that have yet to end. */
  final Set<Task<?>> children = new LinkedHashSet<>(0);

  /** The root of a nested call that this task {@linkplain #enclosing encloses}. */
  @Nullable Task<?> nested;

  /** Children that failed, until their failure is taken. */
  private final Set<Task<?>> failedChildren = new LinkedHashSet<>(0);

  /** One of those, which the set had no memory for. */
  private @Nullable Task<?> unrecorded;

  /** Happens when a child ends while this task is waiting for them all. */
  private @Nullable Completion childEnded;

  /** The innermost time limit of the fiber that started this task, until the task ends. */
  private @Nullable Limit startedWithin;

  private boolean stoppingChildren;
  private boolean over;
  private @Nullable Consumer<Task<?>> onEnd;
  private @Nullable T result;
  private @Nullable Throwable failure;

  Task(Loop loop, @Nullable Task<?> parent, Body<T, ?> body) {
    this.loop = loop;
    this.parent = parent;
    call = parent != null ? parent.call : new Delegation(Context.self());
    end = new Completion(loop);
    enclosing = parent != null ? parent : patientCaller(loop);
    this.body = requireNonNull(body, "body");
  }

  private static @Nullable Task<?> patientCaller(Loop loop) {
    Context self = Context.self();
    return self.track().hasTimeLimit() ? null : loop.taskOf(self);
  }

  /**
   * Runs a child task at once, and returns when it first blocks or ends.
   *
   * @throws FiberException if this task has ended, or the caller is outside its {@code Async.call}
   */
  public <U extends @Nullable Object> Task<U> async(Body<U, ?> child) {
    return startChild(child, _ -> {}, null);
  }

  /**
   * As {@link #async}, for a child whose result nobody waits for. If it fails, this task is stopped
   * at once and fails in its turn.
   */
  public Task<@Nullable Void> spawn(Action<?> child) {
    requireNonNull(child, "child");
    return this.<@Nullable Void>startChild(
        _ -> child.asComputation().compute(),
        _ -> {},
        ended -> {
          if (ended.hasFailed()) {
            requestStop();
          }
        });
  }

  /** Returns a barrier, whose tasks are children of this one. */
  public Barrier barrier() {
    return barrier(Integer.MAX_VALUE);
  }

  /**
   * Returns a barrier that runs at most {@code limit} tasks at a time.
   *
   * @throws IllegalArgumentException if the limit is not positive
   */
  public Barrier barrier(int limit) {
    return new Barrier(this, limit);
  }

  /**
   * Runs the block in the calling task with a time limit, as {@link Timeouts#call} does. If that
   * runs out, the children that the block gave this task are stopped.
   */
  public <U extends @Nullable Object, X extends Exception> U withTimeout(
      Duration limit, Computation<U, X> block) throws X {
    checkCaller(Context.self());
    ScheduledFiber caller = Loop.fiberOf(Context.self().track());
    Set<Task<?>> started = new LinkedHashSet<>(0);
    Limit outer = caller.limit;
    caller.limit = new Limit(this, started, outer);
    try {
      return Timeout.call(limit, null, block, () -> stopAll(started));
    } catch (TimeoutExpiredException ofAWait) {
      if (loop.home().replaysVersion1()) {
        stopAll(started);
      }
      throw ofAWait;
    } finally {
      caller.limit = outer;
    }
  }

  /** A call of {@link #withTimeout} that is under way, and the living children that it started. */
  record Limit(Task<?> parent, Set<Task<?>> started, @Nullable Limit outer) {}

  static void stopAll(Collection<Task<?>> tasks) {
    List.copyOf(tasks).forEach(Task::requestStop);
  }

  private void forEachLimit(Consumer<Set<Task<?>>> action) {
    for (Limit around = startedWithin; around != null; around = around.outer) {
      if (around.parent == parent) {
        action.accept(around.started);
      }
    }
  }

  <U extends @Nullable Object> Task<U> startChild(
      Body<U, ?> childBody, Consumer<Task<?>> beforeStart, @Nullable Consumer<Task<?>> whenEnded) {
    Context self = Context.enter(end);
    checkCaller(self);
    Task<U> child = new Task<>(loop, this, childBody);
    child.onEnd = whenEnded;
    child.stopRequested = stoppingChildren;
    child.startedWithin = Loop.fiberOf(self.track()).limit;
    child.forEachLimit(started -> started.add(child));
    beforeStart.accept(child);
    child.start(self);
    return child;
  }

  void checkCaller(Context self) {
    if (self.track().gate() != loop) {
      throw new FiberException(
          "only the fibers of one Async.call can add to its tasks. Hand them work through a queue.");
    }
    if (over) {
      throw new FiberException("this task has ended. Start the child from one that is running.");
    }
  }

  void start(Context self) {
    ScheduledFiber fiber = loop.newFiber(self, this::runBody, this::finish);
    if (parent != null) {
      parent.children.add(this);
    } else if (enclosing != null) {
      enclosing.nested = this;
    }
    fiber.task = this;
    fiber.track.bePartOf(call);
    track = fiber.track;
    if (stopRequested) {
      fiber.track.kill();
    }
    loop.start(self, fiber);
  }

  void completeOnOwnLoop() {
    loop.complete(
        this,
        this::runBody,
        thrown -> {
          finish(thrown);
          if (failure != null) {
            loop.abort(null); // Only fibers from Fiber.schedule are left.
          }
        });
  }

  private void runBody() throws Exception {
    Context self = Context.self();
    track = self.track();
    try (CarriedContext.Scope _ = CarriedContext.install(context)) {
      result = body.run(this);
    }
    // A stop can still reach the task here, and so its children.
    while (!children.isEmpty() && !hasUntakenFailure()) {
      childEnded = new Completion(loop);
      childEnded.await(Times.FOREVER);
    }
  }

  private boolean hasUntakenFailure() {
    if (unrecorded != null) {
      failedChildren.add(unrecorded);
      unrecorded = null;
    }
    failedChildren.removeIf(child -> child.observed);
    return !failedChildren.isEmpty();
  }

  /** Runs on the task's fiber after its body, where no stop can reach it. */
  private void finish(@Nullable Throwable thrown) {
    try {
      failure = outcomeWithChildren(thrown);
    } catch (OutOfMemoryError noRoom) {
      failure = thrown == null || thrown instanceof KilledError ? noRoom : thrown;
      Failures.insist(this, END_CHILDREN);
    }
    failedChildren.clear();
    over = true;
    end.complete(); // First, so that those who wait for the value wake before the parent does.
    if (onEnd != null) {
      Failures.insist(this, onEnd);
    }
    Failures.insist(this, LEAVE_TREE);
  }

  private @Nullable Throwable outcomeWithChildren(@Nullable Throwable thrown) {
    // These count whatever follows: a child that takes one as it is stopped cannot pass it on.
    Set<Task<?>> untaken = hasUntakenFailure() ? new LinkedHashSet<>(failedChildren) : Set.of();
    endChildren();
    if (hasUntakenFailure()) {
      untaken = new LinkedHashSet<>(untaken);
      untaken.addAll(failedChildren);
    }
    Throwable outcome = thrown instanceof KilledError && !untaken.isEmpty() ? null : thrown;
    for (Task<?> child : untaken) {
      outcome = Failures.combine(outcome, Failures.unchecked(requireNonNull(child.failure)));
    }
    return outcome;
  }

  private void endChildren() {
    stoppingChildren = true;
    if (!children.isEmpty()) {
      stopAll(children);
    }
    while (!children.isEmpty()) {
      childEnded = new Completion(loop);
      childEnded.awaitUninterruptibly();
    }
  }

  private void leaveTree() {
    if (startedWithin != null) {
      forEachLimit(started -> started.remove(this));
      startedWithin = null;
    }
    if (parent != null) {
      parent.childEnded(this);
    } else if (enclosing != null) {
      enclosing.nested = null;
    }
  }

  private void childEnded(Task<?> child) {
    if (child.hasFailed() && !child.observed) {
      try {
        failedChildren.add(child);
      } catch (OutOfMemoryError noRoom) {
        unrecorded = child;
      }
    }
    children.remove(child);
    if (childEnded != null && (children.isEmpty() || child.hasFailed())) {
      childEnded.complete();
    }
  }

  boolean hasFailed() {
    return failure != null && !(failure instanceof KilledError);
  }

  /**
   * Waits for the task and returns its result. If it failed, throws an unchecked failure itself and
   * a checked one as the cause of a {@link CompletionException}.
   *
   * @throws CancellationException if the task was stopped
   * @throws DeadlockException if the task cannot end before the caller goes on: it is the caller or
   *     its ancestor, waits for it, or is held up by {@link Fiber#blocking}
   */
  public T value() throws InterruptedException {
    awaitEnd();
    return outcome(Failures::rethrow);
  }

  /**
   * As {@link #value()}, with a time limit.
   *
   * @throws TimeoutExpiredException if the task has not ended by then; it keeps running
   */
  public T value(Duration timeout) throws InterruptedException {
    if (!awaitEnd(Times.nanos(timeout))) {
      throw new TimeoutExpiredException("the task did not end within " + timeout);
    }
    return outcome(Failures::rethrow);
  }

  void awaitEnd() throws InterruptedException {
    awaitEnd(Times.FOREVER);
  }

  private boolean awaitEnd(long nanos) throws InterruptedException {
    Context self = Context.self();
    if (self.track() == track) {
      throw new DeadlockException("a task cannot wait for itself. Wait for it from its parent.");
    }
    if (nanos != Times.FOREVER || self.home() != loop.home() || over) {
      return end.await(nanos);
    }
    Task<?> waiter = endlessWaiter(self);
    if (waiter == null || waiter == enclosing) {
      return end.await(nanos);
    }
    if (loop.taskWaits.endsAfter(this, waiter)) {
      waiter.refuseWait(
          "this task waits for one that cannot end before it does: an ancestor, or a task that"
              + " waits for it. Wait for both from their parent, or pass the value through a queue.");
    }
    try {
      loop.taskWaits.begin(waiter, this);
      return end.await(nanos);
    } finally {
      loop.taskWaits.end(waiter, this);
    }
  }

  /**
   * For a fiber of this thread that is about to wait for tasks of this loop. Returns its own task,
   * if it has one and the wait has no time limit.
   *
   * @throws DeadlockException if no task could run meanwhile
   */
  @Nullable Task<?> endlessWaiter(Context self) {
    if (self.track().hasTimeLimit()) {
      return null;
    }
    if (loop.isHeldUpBy(self)) {
      throw new DeadlockException(
          "this wait for a task holds up the loop that has to run it. Wait outside Fiber.blocking.");
    }
    return loop.taskOf(self);
  }

  /**
   * For this task's own fiber, before a wait that only a stop could end. Returns if one is on its
   * way down the tree, and throws one that has arrived.
   *
   * @throws DeadlockException otherwise
   */
  void refuseWait(String message) {
    Context.self().throwIfRaised();
    if (stopRequested || !isStopping()) {
      throw new DeadlockException(message);
    }
  }

  T outcome(Function<Throwable, RuntimeException> thrower) {
    if (failure instanceof KilledError) {
      throw new CancellationException("the task was stopped, and has no value");
    }
    if (failure != null) {
      throw thrower.apply(takeFailure());
    }
    return Fiber.cast(result);
  }

  Throwable takeFailure() {
    observed = true;
    if (parent != null && Context.self().track().gate() == loop) {
      parent.failedChildren.remove(this);
    }
    return requireNonNull(failure);
  }

  /** Stops the task and its descendants as a kill stops a thread. Does not wait. */
  public void stop() {
    Context self = Context.touch(end);
    requestStop();
    Track own = track;
    if (own != null) {
      self.checkpointIfOn(own);
    }
  }

  /** A stop reaches a child only when the body of its parent has unwound. */
  boolean isStopping() {
    for (Task<?> task = this; task != null; task = task.enclosing) {
      if (task.stopRequested) {
        return true;
      }
    }
    return false;
  }

  /** For a task that waits: whether a stop or an interrupt is about to end that. */
  boolean isLeavingItsWait() {
    return isStopping() || requireNonNull(track).running().thread().isInterrupted();
  }

  /** For a task that has started. */
  void raise(Throwable exception) {
    requireNonNull(track).raise(exception);
  }

  void requestStop() {
    stopRequested = true;
    Track own = track;
    if (own != null) {
      own.kill();
    }
  }

  /** Stops the task, waits whatever happens, and returns its failure if it had one. */
  @Nullable Throwable stopAndAwait() {
    if (track != null) {
      requestStop();
      end.awaitUninterruptibly();
    }
    return hasFailed() ? takeFailure() : null;
  }

  /** Returns the status of this moment. */
  public Status status() {
    if (!end.isDone()) {
      return Status.RUNNING;
    }
    return failure == null ? Status.COMPLETED : hasFailed() ? Status.FAILED : Status.STOPPED;
  }
}
