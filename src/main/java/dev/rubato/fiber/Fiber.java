package dev.rubato.fiber;

import static java.util.Objects.requireNonNull;

import dev.rubato.error.FiberException;
import dev.rubato.function.Action;
import dev.rubato.function.Computation;
import dev.rubato.internal.engine.sync.Initialisers;
import dev.rubato.internal.engine.thread.Context;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * A coroutine with its own stack, which runs only when it is switched to. Ruby's {@code Fiber}.
 *
 * <p>A fiber belongs to the thread that created it, which may be any Java thread. It runs under
 * that thread's lock and in that thread's Ractor. When it blocks the whole thread waits, unless it
 * runs under a {@link FiberScheduler}. It is a Java thread of its own, so it does not share its
 * resumer's monitors or thread-locals.
 *
 * <p>An exception that crosses a switch is thrown itself if it is unchecked, and otherwise as the
 * cause of a {@link CompletionException}. A suspended fiber that is dropped is collected, without
 * running its {@code finally} blocks.
 *
 * @param <I> what {@link #resume} passes in
 * @param <O> what {@link #yield} passes out, and the body returns
 */
public final class Fiber<I extends @Nullable Object, O extends @Nullable Object>
    implements AutoCloseable {
  /**
   * The code of a fiber. Ruby's block for {@code Fiber.new}.
   *
   * @param <I> what is passed in
   * @param <O> what is passed out
   */
  @FunctionalInterface
  public interface Body<I extends @Nullable Object, O extends @Nullable Object> {
    /** Runs with the argument of the first resume, and returns the result of the last. */
    O run(Fiber<I, O> self, I first) throws Exception;
  }

  final Coroutine core;

  Fiber(Coroutine core) {
    this.core = core;
  }

  /** Creates a fiber that starts at its first {@link #resume}, with the caller's storage. */
  public static <I extends @Nullable Object, O extends @Nullable Object> Fiber<I, O> create(
      Body<I, O> body) {
    return create(Context.self().storage(), body);
  }

  /** As {@link #create(Body)}, with this {@linkplain #storage storage}. */
  public static <I extends @Nullable Object, O extends @Nullable Object> Fiber<I, O> create(
      Map<?, ?> storage, Body<I, O> body) {
    return cast(new Coroutine(body, storage, false).fiber);
  }

  /**
   * As {@link #create(Body)}, for a fiber whose whole body is {@link #blocking(Computation)
   * blocking}. Ruby's {@code Fiber.new(blocking: true)}.
   */
  public static <I extends @Nullable Object, O extends @Nullable Object> Fiber<I, O> createBlocking(
      Body<I, O> body) {
    return createBlocking(Context.self().storage(), body);
  }

  /** As {@link #createBlocking(Body)}, with this {@linkplain #storage storage}. */
  public static <I extends @Nullable Object, O extends @Nullable Object> Fiber<I, O> createBlocking(
      Map<?, ?> storage, Body<I, O> body) {
    return cast(new Coroutine(body, storage, true).fiber);
  }

  /** Returns the fiber that is running. Every thread starts in one. */
  public static Fiber<@Nullable Object, @Nullable Object> current() {
    return Coroutine.of(Context.self()).fiber;
  }

  /**
   * Runs the fiber until it yields or returns, and gives that value. If it throws, so does this. If
   * a plain Java thread is interrupted meanwhile, the fiber is interrupted as well.
   *
   * @throws FiberException unless the fiber is new or has yielded, and is the calling thread's
   */
  public O resume(I in) {
    return cast(core.resume(in));
  }

  /**
   * Suspends the fiber, making its {@link #resume} return {@code out}. Returns the argument of the
   * next resume.
   *
   * @throws FiberException if the caller is not this fiber, or was not resumed
   */
  @SuppressWarnings("NamedLikeContextualKeyword") // It is Ruby's name, and always called on self.
  public I yield(O out) {
    return cast(core.yieldToResumer(out));
  }

  /**
   * Switches to this fiber without becoming its resumer. Returns what the next transfer to the
   * caller brings. When a fiber that nobody resumed ends, its result goes to the thread's first
   * fiber, or to the one which that is resuming.
   *
   * @throws FiberException unless the fiber is new or has transferred, and is the calling thread's
   */
  public @Nullable Object transfer(I in) {
    return core.transfer(in);
  }

  /**
   * Switches to a suspended fiber and throws the exception there. Returns as {@link #resume} does.
   *
   * @throws FiberException if the fiber has not started, has ended, or is another thread's
   */
  public O raise(Throwable exception) {
    return cast(core.raise(requireNonNull(exception, "exception")));
  }

  /** {@linkplain #raise(Throwable) Raises} a plain {@link RuntimeException}. */
  public O raise() {
    return raise(new RuntimeException());
  }

  /**
   * Whether the fiber is a thread's first, is from {@link #createBlocking}, or is in a call of
   * {@link #blocking}. Ruby's {@code Fiber#blocking?}.
   */
  public boolean isBlockingFiber() {
    return core.isBlocking();
  }

  /** Returns the fiber's stack, innermost first: empty before its start and after its end. */
  public List<StackTraceElement> backtrace() {
    return core.backtrace();
  }

  /** Whether the fiber has yet to end. Any thread may ask. */
  public boolean isAlive() {
    return !core.hasEnded();
  }

  /**
   * Ends the fiber by throwing an {@link Error} where it is, so that its {@code finally} blocks
   * run. Does nothing if it has ended. Ruby's {@code Fiber#kill}.
   *
   * @throws FiberException if the fiber is waiting for another, is another thread's, or yields
   *     again
   */
  @Override
  public void close() {
    core.close();
  }

  /**
   * Returns the running fiber's storage, which does not change. New fibers, and new threads of the
   * same Ractor, start with their creator's. A new Ractor gets what can cross of it, as a message.
   */
  public static Map<Object, Object> storage() {
    return Context.self().storage();
  }

  /** Replaces the running fiber's {@link #storage} by a copy of the map. */
  public static void setStorage(Map<?, ?> storage) {
    Context.self().setStorage(Map.copyOf(storage));
  }

  /** Returns a value from the running fiber's {@link #storage}, or null. Ruby's {@code Fiber[]}. */
  public static @Nullable Object get(Object key) {
    return storage().get(requireNonNull(key, "key"));
  }

  /** Sets a value in the running fiber's {@link #storage}. Null removes it. */
  public static void set(Object key, @Nullable Object value) {
    Map<Object, Object> changed = new HashMap<>(storage());
    changed.compute(requireNonNull(key, "key"), (_, _) -> value);
    setStorage(changed);
  }

  /**
   * Gives the calling thread a scheduler, or none. The one that it had first runs its fibers to
   * their ends and is closed, as also happens when the thread's body returns or throws. A kill of
   * the thread kills them, and so does an interrupt of that wait, which stays set.
   *
   * @throws FiberException if called by a scheduled fiber or a scheduler's hook
   */
  public static void setScheduler(@Nullable FiberScheduler scheduler) {
    Loop.install(scheduler);
  }

  /** Returns the scheduler that {@link #schedule} would use, or null. */
  public static @Nullable FiberScheduler scheduler() {
    Loop loop = Loop.current(Context.self());
    return loop == null ? null : loop.scheduler();
  }

  /** As {@link #scheduler}, but null if the caller {@linkplain #isBlocking is blocking}. */
  public static @Nullable FiberScheduler currentScheduler() {
    return isBlocking() ? null : scheduler();
  }

  /**
   * Runs the body in a new fiber at once, and returns when that first blocks or ends. It continues
   * when the scheduler picks it. A failure goes to the uncaught exception handler.
   *
   * @throws FiberException if the thread has no scheduler
   */
  public static ScheduledFiber schedule(Action<?> body) {
    Context self = Context.enter(requireNonNull(body, "body"));
    Loop loop = Loop.current(self);
    if (loop == null) {
      throw new FiberException(
          "this thread has no fiber scheduler. Call Fiber.setScheduler(new EventLoop()) first,"
              + " or use Async.call.");
    }
    Initialisers.refuse(body);
    ScheduledFiber fiber = loop.newFiber(self, body, null);
    loop.start(self, fiber);
    return fiber;
  }

  /** Whether a blocking call would now hold up the whole thread, and not just this fiber. */
  public static boolean isBlocking() {
    return !Context.self().track().yieldsWhenBlocked();
  }

  /**
   * Runs the body so that no other fiber of the thread runs meanwhile, even if it blocks. If the
   * body yields, that is put off until it is resumed.
   */
  public static <T extends @Nullable Object, X extends Exception> T blocking(Computation<T, X> body)
      throws X {
    return Coroutine.of(Context.self()).blocking(body);
  }

  /** As {@link #blocking(Computation)}, for a body without a result. */
  public static <X extends Exception> void blocking(Action<X> body) throws X {
    blocking(body.asComputation());
  }

  /** Gives a type back to what the untyped core carried. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
  static <V extends @Nullable Object> V cast(@Nullable Object value) {
    return (V) value;
  }
}
