package dev.rubato.internal.engine;

import java.util.concurrent.CompletionException;

/** Carries a failure from the stack where it happened to the one that asks for it. */
public final class Failures {
  private Failures() {}

  /** Throws the failure itself, checked or not. The result is there to be written after throw. */
  public static RuntimeException sneak(Throwable failure) {
    return Failures.<RuntimeException>throwAs(failure);
  }

  /** Throws an unchecked failure itself, and a checked one as a {@link CompletionException}. */
  public static RuntimeException rethrow(Throwable failure) {
    boolean unchecked = failure instanceof RuntimeException || failure instanceof Error;
    throw sneak(unchecked ? failure : new CompletionException(failure));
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
