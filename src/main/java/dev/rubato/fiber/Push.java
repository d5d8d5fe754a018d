package dev.rubato.fiber;

import dev.rubato.error.FiberException;
import dev.rubato.error.KilledError;
import dev.rubato.internal.engine.interrupt.Edges;
import dev.rubato.internal.engine.support.CheckpointFlag;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Reports;
import dev.rubato.internal.engine.thread.Context;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One run of a generator's block on the stack of its reader, who gets each element by a call. */
final class Push<T extends @Nullable Object> implements Generator.Yielder<T> {
  private static final int STUBBORN = 1_000;

  /** Calls {@link #run}. The JIT cannot see through a handle that is no constant. */
  @SuppressWarnings("FieldCanBeFinal")
  private static MethodHandle opaqueRun = findRun();

  private final Generator<T> generator;
  private final Consumer<? super T> reader;

  /** Whether the reader has had enough. Null if it takes all. */
  private final @Nullable BooleanSupplier sated;

  private final Thread producer = Thread.currentThread();

  /** The block may not yield: the reader has an element, or the run is closing or over. */
  private boolean shut;

  /** Unwinds the block once the reader has had enough, or has failed. */
  private @Nullable KilledError closing;

  /** What the reader threw, which is not the block's to catch. */
  private @Nullable Throwable failure;

  private int refusals;

  Push(Generator<T> generator, Consumer<? super T> reader, @Nullable BooleanSupplier sated) {
    this.generator = generator;
    this.reader = reader;
    this.sated = sated;
  }

  /** Runs the block. Finding the caller's context would cost more than a short run does. */
  void run() {
    if (generator.closed) {
      return;
    }
    if (CheckpointFlag.isWanted() || Generator.simulation() != null) {
      Context.enter(generator.body);
    }
    Throwable thrown = null;
    try {
      generator.produce(this);
    } catch (Throwable fromTheBlock) {
      thrown = fromTheBlock;
    }
    shut = true;
    if (thrown != null || failure != null) {
      conclude(
          thrown == null || isClosing(thrown) ? null : Edges.supersede(Context.self(), thrown));
    }
  }

  /**
   * As {@link #run}, for a caller that is deep in a stream. Compiled together with all those
   * frames, the block's loop would be past the depth to which the JIT inlines, and take four times
   * as long.
   */
  void runApart() {
    try {
      opaqueRun.invokeExact(this);
    } catch (Throwable thrown) {
      throw Failures.sneak(thrown);
    }
  }

  private static MethodHandle findRun() {
    try {
      return MethodHandles.lookup()
          .findVirtual(Push.class, "run", MethodType.methodType(void.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Push.run", e);
    }
  }

  private void conclude(@Nullable Throwable outcome) {
    if (outcome instanceof InterruptedException) {
      Thread.currentThread().interrupt(); // It arrives in a wrapper, which hides it.
    }
    // An error may be a kill or a timeout, which must not go unseen behind an exception.
    outcome =
        outcome instanceof Error
            ? Failures.combine(outcome, failure)
            : Failures.combine(failure, outcome == null ? null : Failures.unchecked(outcome));
    if (outcome != null) {
      throw Failures.sneak(outcome);
    }
  }

  @Override
  @SuppressWarnings("NamedLikeContextualKeyword") // It is Ruby's name, and always called on out.
  public @Nullable Object yield(T element) {
    if (Thread.currentThread() != producer || shut) {
      throw refusal();
    }
    if (CheckpointFlag.seemsWanted()) {
      Context.enter(this);
    }
    shut = true;
    try {
      reader.accept(element);
    } catch (Throwable thrown) {
      failure = thrown;
      throw close();
    }
    if (generator.closed || (sated != null && sated.getAsBoolean())) {
      throw close();
    }
    shut = false;
    return null;
  }

  private KilledError close() {
    closing = new KilledError();
    return closing;
  }

  private boolean isClosing(Throwable thrown) {
    return closing != null && (thrown == closing || Edges.isCauseOf(thrown, closing));
  }

  private FiberException refusal() {
    if (Thread.currentThread() != producer || closing == null) {
      return new FiberException("only a generator's block can yield. Call yield from within it.");
    }
    if (++refusals == STUBBORN) {
      Reports.warn(
          "A generator's block keeps catching the error that ends it.\n" + Context.self().stack());
    }
    return new FiberException(
        "the block yielded while it was being closed. Do not yield in finally or catch Error.");
  }
}
