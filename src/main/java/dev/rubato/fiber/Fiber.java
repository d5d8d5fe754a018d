package dev.rubato.fiber;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.FiberException;
import dev.rubato.internal.engine.Context;
import dev.rubato.internal.engine.Failures;
import dev.rubato.internal.engine.Kill;
import dev.rubato.internal.engine.LogicalThread;
import dev.rubato.internal.engine.Strand;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * A coroutine with its own stack, which runs only while it is resumed. Ruby's {@code Fiber}.
 *
 * <p>A fiber belongs to the thread that created it, which may be any Java thread. It runs under
 * that thread's lock and in that thread's Ractor, and when it blocks, the whole thread waits. It is
 * a Java thread of its own, though, so it does not share its resumer's monitors or thread-locals.
 *
 * <p>A suspended fiber that is dropped is collected, without running its {@code finally} blocks.
 *
 * @param <I> what {@link #resume} passes in
 * @param <O> what {@link #yield} passes out, and the body returns
 */
public final class Fiber<I extends @Nullable Object, O extends @Nullable Object>
    implements AutoCloseable {
  /**
   * The code of a fiber.
   *
   * @param <I> what is passed in
   * @param <O> what is passed out
   */
  @FunctionalInterface
  public interface Body<I extends @Nullable Object, O extends @Nullable Object> {
    /** Runs with the argument of the first resume, and returns the result of the last. */
    O run(Fiber<I, O> self, I first) throws Exception;
  }

  private final LogicalThread home = Context.self().home();
  private final Body<I, O> body;

  // Only the running fiber of the home thread touches these, and each switch publishes them.

  /** Null until the first resume. */
  private @Nullable Strand strand;

  /** Who waits for this fiber to yield. Null while it is suspended. */
  private @Nullable Context resumer;

  /** What the next switch carries, in either direction: a value, or else an exception. */
  private @Nullable Object value;

  private @Nullable Throwable exception;

  private volatile boolean alive = true;

  private Fiber(Body<I, O> body) {
    this.body = body;
  }

  /** Creates a fiber that starts at its first {@link #resume}. */
  public static <I extends @Nullable Object, O extends @Nullable Object> Fiber<I, O> create(
      Body<I, O> body) {
    return new Fiber<>(requireNonNull(body, "body"));
  }

  /**
   * Runs the fiber until it yields or returns, and gives that value. If it throws, so does this: an
   * unchecked exception itself, a checked one as the cause of a {@link CompletionException}.
   *
   * <p>If a plain Java thread is interrupted meanwhile, the fiber is interrupted as well.
   *
   * @throws FiberException if the fiber has ended, is running, or belongs to another thread
   */
  public O resume(I in) {
    Context self = Context.enter(this);
    checkResumable(self);
    value = in;
    switchIn(self);
    return received();
  }

  /**
   * Suspends the fiber, making its {@link #resume} return {@code out}. Returns the argument of the
   * next resume.
   *
   * @throws FiberException if the caller is not this fiber
   */
  @SuppressWarnings("NamedLikeContextualKeyword") // It is Ruby's name, and always called on self.
  public I yield(O out) {
    Context self = Context.enter(this);
    if (self != strand) {
      throw new FiberException("only a fiber itself can yield. Call yield from within its body.");
    }
    value = out;
    self.switchTo(takeResumer());
    return received();
  }

  /** Whether the fiber has yet to end. Any thread may ask. */
  public boolean isAlive() {
    return alive;
  }

  /**
   * Ends a suspended fiber by throwing an {@link Error} from its {@link #yield}, so that its {@code
   * finally} blocks run. Does nothing if it has ended. Ruby's {@code Fiber#kill}.
   *
   * @throws FiberException if the fiber is running, belongs to another thread, or yields again
   */
  @Override
  public void close() {
    if (!alive) {
      return;
    }
    Context self = Context.touch(this);
    checkResumable(self);
    if (strand == null) {
      alive = false;
      return;
    }
    Kill kill = new Kill();
    exception = kill;
    switchIn(self);
    if (exception == kill) {
      exception = null;
    }
    received();
    if (alive) {
      throw new FiberException(
          "the fiber yielded while it was being closed. Do not yield in finally or catch Error.");
    }
  }

  private void checkResumable(Context self) {
    if (self.home() != home) {
      throw new FiberException(
          "this fiber belongs to the thread "
              + home.name()
              + ". Create it on the thread that resumes it.");
    }
    if (!alive) {
      throw new FiberException("this fiber has ended. Ask isAlive() before resuming it.");
    }
    if (resumer != null) {
      throw new FiberException(
          self == strand
              ? "a fiber cannot resume or close itself. Yield or return instead."
              : "this fiber is waiting for one that it resumed. Yield to it instead.");
    }
  }

  private void switchIn(Context self) {
    if (strand == null) {
      strand = home.newFiber(this::runBody);
    }
    resumer = self;
    self.switchTo(strand);
  }

  private void runBody() {
    Strand self = requireNonNull(strand);
    try {
      value = body.run(this, received());
    } catch (Throwable thrown) {
      exception = self.supersede(thrown);
    }
    alive = false;
    strand = null;
    self.endWithSwitchTo(takeResumer());
  }

  private Context takeResumer() {
    Context target = requireNonNull(resumer);
    resumer = null;
    return target;
  }

  /** Takes what the last switch carried: an I inside the fiber, and an O outside. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
  private <V extends @Nullable Object> V received() {
    Throwable thrown = exception;
    if (thrown != null) {
      exception = null;
      throw Failures.rethrow(thrown);
    }
    Object carried = value;
    value = null;
    return (V) carried;
  }
}
