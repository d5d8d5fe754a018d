package dev.rubato.internal.engine;

import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Carries a failure from the stack where it happened to the one that asks for it. */
public final class Failures {
  private static final long OUT_OF_MEMORY_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private Failures() {}

  /** Pauses before another try at something that ran out of memory and must not fail. */
  static void awaitMemory() {
    LockSupport.parkNanos(OUT_OF_MEMORY_PAUSE_NANOS);
  }

  /** Throws the failure itself, checked or not. The result is there to be written after throw. */
  public static RuntimeException sneak(Throwable failure) {
    return Failures.<RuntimeException>throwAs(failure);
  }

  /** Throws an unchecked failure itself, and a checked one as a {@link CompletionException}. */
  public static RuntimeException rethrow(Throwable failure) {
    throw sneak(unchecked(failure));
  }

  /** Returns what {@link #rethrow} would throw. */
  public static Throwable unchecked(Throwable failure) {
    boolean unchecked = failure instanceof RuntimeException || failure instanceof Error;
    return unchecked ? failure : new CompletionException(failure);
  }

  /** Returns the first failure, with the second attached, or whichever of the two there is. */
  public static @Nullable Throwable combine(@Nullable Throwable first, @Nullable Throwable second) {
    if (first != null && second != null && first != second) {
      first.addSuppressed(second);
    }
    return first != null ? first : second;
  }

  /** Shows a failure to the current thread's uncaught exception handler. */
  public static void report(Throwable failure) {
    Thread thread = Thread.currentThread();
    try {
      thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
    } catch (Throwable fromHandler) {
      // The JVM ignores a handler's own failure too; the caller still has a thread to wind up.
      failure.addSuppressed(new IllegalStateException("the handler failed", fromHandler));
    }
  }

  @SuppressWarnings("unchecked") // Erased, which is the point.
  private static <X extends Throwable> RuntimeException throwAs(Throwable failure) throws X {
    throw (X) failure;
  }
}
