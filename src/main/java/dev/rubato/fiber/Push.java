package dev.rubato.fiber;

import dev.rubato.error.FiberException;
import dev.rubato.error.KilledError;
import dev.rubato.internal.engine.interrupt.Edges;
import dev.rubato.internal.engine.support.CheckpointFlag;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Reports;
import dev.rubato.internal.engine.thread.Context;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One run of a generator's block on the stack of its reader, who gets each element by a call. */
final class Push<T extends @Nullable Object> implements Generator.Yielder<T> {
  private static final int STUBBORN = 1_000;

  /** Takes an element, and returns whether it wants another. */
  private final Predicate<? super T> reader;

  private final Context self;

  /** The thread that may yield: none while the reader has an element, or after the end. */
  private @Nullable Thread producer = Thread.currentThread();

  /** Unwinds the block once the reader has had enough, or has failed. */
  private @Nullable KilledError closing;

  /** What the reader threw, which is not the block's to catch. */
  private @Nullable Throwable failure;

  private int refusals;

  private Push(Context self, Predicate<? super T> reader) {
    this.self = self;
    this.reader = reader;
  }

  static <T extends @Nullable Object> void run(
      Generator.Body<T> body, Predicate<? super T> reader) {
    new Push<T>(Context.enter(body), reader).run(body);
  }

  private void run(Generator.Body<T> body) {
    Throwable outcome = null;
    try {
      body.run(this);
    } catch (Throwable thrown) {
      outcome = isClosing(thrown) ? null : Edges.supersede(self, thrown);
    } finally {
      producer = null;
    }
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
  public void yield(T element) {
    Thread caller = Thread.currentThread();
    if (caller != producer) {
      throw new FiberException("only a generator's block can yield. Call yield from within it.");
    }
    if (closing != null) {
      if (++refusals == STUBBORN) {
        Reports.warn("A generator's block keeps catching the error that ends it.\n" + self.stack());
      }
      throw new FiberException(
          "the block yielded while it was being closed. Do not yield in finally or catch Error.");
    }
    if (CheckpointFlag.isWanted()) {
      Context.enter(this);
    }
    if (!offer(element, caller)) {
      closing = new KilledError();
      throw closing;
    }
  }

  private boolean isClosing(Throwable thrown) {
    return closing != null && Edges.isCauseOf(thrown, closing);
  }

  private boolean offer(T element, Thread caller) {
    producer = null;
    try {
      return reader.test(element);
    } catch (Throwable thrown) {
      failure = thrown;
      return false;
    } finally {
      producer = caller;
    }
  }
}
