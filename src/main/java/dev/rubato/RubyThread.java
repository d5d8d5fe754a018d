package dev.rubato;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.DeadlockException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Action;
import dev.rubato.internal.engine.Context;
import dev.rubato.internal.engine.Failures;
import dev.rubato.internal.engine.Kill;
import dev.rubato.internal.engine.LockDomain;
import dev.rubato.internal.engine.LogicalThread;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * A thread that runs under a {@link GlobalLock}. Ruby's {@code Thread}.
 *
 * <p>A failure goes to the uncaught exception handler when the thread ends, whether or not it is
 * joined, and every {@link #join} and {@link #value} throws it again. Like any virtual thread, it
 * does not keep the JVM alive.
 *
 * <p>What the starter did happens-before the body, and the body happens-before the return of a
 * join.
 *
 * @param <T> what the body returns
 */
public final class RubyThread<T extends @Nullable Object> {
  /** Where a thread is in its life. */
  public enum Status {
    /** It runs, or waits only for the lock. Ruby's {@code "run"}. */
    RUNNING,
    /** It is blocked, or inside {@link GlobalLock#without}. Ruby's {@code "sleep"}. */
    SLEEPING,
    /** It was killed and is unwinding. Ruby's {@code "aborting"}. */
    ABORTING,
    /** Its body returned, or it was killed. Ruby's {@code false}. */
    FINISHED,
    /** Its body threw. Ruby's {@code nil}. */
    FAILED
  }

  private final LogicalThread thread;

  private RubyThread(LogicalThread thread) {
    this.thread = thread;
  }

  /** Starts a thread under the caller's lock or, from a plain Java thread, the main Ractor's. */
  public static <T extends @Nullable Object> RubyThread<T> start(Callable<T> body) {
    return start(null, body);
  }

  /** Starts a thread that has no result. See {@link #start(Callable)}. */
  public static RubyThread<@Nullable Void> start(Action<?> body) {
    return start(null, body.asComputation()::compute);
  }

  static <T extends @Nullable Object> RubyThread<T> start(
      @Nullable LockDomain domain, Callable<T> body) {
    requireNonNull(body, "body");
    LogicalThread thread = LogicalThread.under(domain);
    Context.enter(thread.end());
    thread.start(body);
    return of(thread);
  }

  @SuppressWarnings("unchecked") // The starter knows the result's type, and others ask for none.
  private static <T extends @Nullable Object> RubyThread<T> of(LogicalThread thread) {
    return (RubyThread<T>) thread.handle(RubyThread::new);
  }

  /**
   * Returns the caller's thread. In a fiber, that is the thread to which the fiber belongs.
   *
   * @throws IllegalStateException on a plain Java thread
   */
  public static RubyThread<?> current() {
    LogicalThread thread = Context.self().home();
    if (!thread.isManaged()) {
      throw new IllegalStateException(
          "this is a plain Java thread, not a RubyThread. Run the code in lock.run(() -> ...).");
    }
    return of(thread);
  }

  /** Lets every thread that is waiting for the caller's lock run first. */
  public static void pass() {
    Context.self().pass();
  }

  /**
   * Sleeps without the lock.
   *
   * @throws IllegalArgumentException if the duration is negative
   */
  public static void sleep(Duration duration) throws InterruptedException {
    if (duration.isNegative()) {
      throw new IllegalArgumentException(
          "cannot sleep for " + duration + ". Give a duration of zero or more.");
    }
    if (duration.isZero()) {
      pass();
    }
    Context.self().sleep(Context.nanos(duration));
  }

  /** Returns the {@link #value} of each thread, in order. The first failure in order is thrown. */
  public static <T extends @Nullable Object> List<T> values(
      Iterable<? extends RubyThread<? extends T>> threads) throws InterruptedException {
    List<T> values = new ArrayList<>();
    for (RubyThread<? extends T> thread : threads) {
      values.add(thread.value());
    }
    return Collections.unmodifiableList(values);
  }

  /**
   * Waits for the thread to end, and throws its failure: an unchecked one itself, a checked one as
   * the cause of a {@link CompletionException}.
   *
   * @throws DeadlockException if the thread is the caller
   */
  public void join() throws InterruptedException {
    join(Context.FOREVER);
  }

  /** As {@link #join()}, with a time limit. Returns whether the thread has ended. */
  public boolean join(Duration timeout) throws InterruptedException {
    return join(Context.nanos(timeout));
  }

  private boolean join(long nanos) throws InterruptedException {
    if (Context.self().home() == thread) {
      throw new DeadlockException("a thread cannot wait for itself. Join it from another thread.");
    }
    if (!thread.end().await(nanos)) {
      return false;
    }
    Throwable failure = thread.observeFailure();
    if (failure != null && !(failure instanceof Kill)) {
      throw Failures.rethrow(failure);
    }
    return true;
  }

  /** {@linkplain #join() Joins} the thread and returns its result: null if it was killed. */
  public T value() throws InterruptedException {
    join();
    return result();
  }

  /**
   * As {@link #value()}, with a time limit.
   *
   * @throws TimeoutExpiredException if the thread has not ended by then; it keeps running
   */
  public T value(Duration timeout) throws InterruptedException {
    if (!join(timeout)) {
      throw new TimeoutExpiredException(this + " did not end within " + timeout);
    }
    return result();
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // The result came from the body.
  private T result() {
    return (T) thread.result();
  }

  /** Returns the status of this moment. */
  public Status status() {
    if (!isAlive()) {
      Throwable failure = thread.failure();
      return failure == null || failure instanceof Kill ? Status.FINISHED : Status.FAILED;
    }
    if (thread.isSleeping()) {
      return Status.SLEEPING;
    }
    return thread.wasKilled() ? Status.ABORTING : Status.RUNNING;
  }

  /** Whether the thread has yet to end. */
  public boolean isAlive() {
    return !thread.end().isDone();
  }

  /**
   * Makes the thread throw the exception, checked or not, at its next checkpoint or wait. A wait in
   * JDK code is interrupted, and throws the JDK's exception first. Does nothing if it has ended.
   */
  public void raise(Throwable exception) {
    thread.raise(requireNonNull(exception, "exception"));
  }

  /**
   * Ends the thread by {@linkplain #raise raising} an {@link Error} that is not reported. Its
   * {@code finally} blocks run, and a second kill does not disturb them. Does not wait.
   */
  public void kill() {
    thread.kill();
  }

  /** Says whether a failure goes to the uncaught exception handler. At first it does. */
  public void setReportOnException(boolean report) {
    thread.setReportsFailure(report);
  }

  @Override
  public String toString() {
    return "RubyThread[" + thread.name() + ", " + status() + "]";
  }
}
