package dev.rubato.internal.engine.support;

import java.lang.ref.Reference;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Carries a failure from the stack where it happened to the one that asks for it. */
public final class Failures {
  private static final long OUT_OF_MEMORY_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private static final int WIND_UP_BYTES = 128 * 1024;

  /** Each costs a full collection. */
  private static final int WIND_UP_TRIES = 8;

  private Failures() {}

  /** Does nothing, but loads this class, which a full heap would not allow when it is needed. */
  public static void load() {}

  /** Pauses before another try at something that ran out of memory and must not fail. */
  public static void awaitMemory() {
    if (Thread.currentThread().isVirtual()) {
      giveWay(); // A timed park needs memory itself: see Alarms.
    } else {
      LockSupport.parkNanos(OUT_OF_MEMORY_PAUSE_NANOS);
    }
  }

  /**
   * For a thread that ran out of memory, perhaps because of another that is about to do so too.
   * Waits a moment for the heap to have room, since telling others of the end takes some.
   */
  @SuppressWarnings("ReachabilityFenceUsage") // It only keeps the allocation from being removed.
  public static void awaitRoomToWindUp() {
    for (int tries = 0; tries < WIND_UP_TRIES; tries++) {
      try {
        Reference.reachabilityFence(new byte[WIND_UP_BYTES]);
        return;
      } catch (OutOfMemoryError stillFull) {
        awaitMemory();
      }
    }
  }

  /** Takes a step that others wait for, and that may be repeated, however long the heap is full. */
  public static <T> void insist(T subject, Consumer<T> step) {
    while (true) {
      try {
        step.accept(subject);
        return;
      } catch (OutOfMemoryError passing) {
        awaitMemory();
      }
    }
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
      try {
        first.addSuppressed(second);
      } catch (OutOfMemoryError noRoomForTheSecond) {
        // The first is what the caller has to pass on.
      }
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
      try {
        failure.addSuppressed(new IllegalStateException("the handler failed", fromHandler));
      } catch (OutOfMemoryError noRoomForTheNote) {
        // Nor may this keep the thread from ending.
      }
    }
  }

  @SuppressWarnings("unchecked") // Erased, which is the point.
  private static <X extends Throwable> RuntimeException throwAs(Throwable failure) throws X {
    throw (X) failure;
  }

  /** As {@link Thread#yield}, which can fail for want of memory or stack. */
  @SuppressWarnings("ThreadPriorityCheck") // Whoever the caller waits for may need its lock.
  public static void giveWay() {
    try {
      Thread.yield();
    } catch (OutOfMemoryError | StackOverflowError cannotUnmount) {
      // The caller polls, and so will try again.
    }
  }
}
