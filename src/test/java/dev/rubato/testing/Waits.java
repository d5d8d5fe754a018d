package dev.rubato.testing;

import static org.assertj.core.api.Assertions.fail;

import dev.rubato.RubyThread;
import dev.rubato.function.Action;
import dev.rubato.internal.engine.life.Access;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits on conditions, with a deadline. */
public final class Waits {
  /** Longer than any test may take. */
  public static final Duration LONG = Duration.ofMinutes(10);

  /** For a wait that is meant to run out. */
  public static final Duration SHORT = Duration.ofMillis(10);

  private static final Duration DEADLINE = Duration.ofSeconds(90);

  private Waits() {}

  /** Polls until the condition holds, giving up any lock between looks. */
  public static void until(BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start > DEADLINE.toNanos()) {
        fail("the condition did not come true within " + DEADLINE);
      }
      LockSupport.parkNanos(200_000);
    }
  }

  /**
   * Returns the thread once it waits or has ended. Its status would not do, which is also SLEEPING
   * while it is held up at a class loader's monitor on its way to the wait.
   */
  public static <T> RubyThread<T> settled(RubyThread<T> thread) {
    until(() -> isWaiting(Access.threadOf(thread).running().thread()) || !thread.isAlive());
    return thread;
  }

  private static boolean isWaiting(Thread thread) {
    Thread.State state = thread.getState();
    return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
  }

  /** Starts a thread whose failure the test looks at itself. */
  public static <T> RubyThread<T> quiet(Callable<T> body) {
    return RubyThread.start(
        () -> {
          RubyThread.current().setReportOnException(false);
          return body.call();
        });
  }

  /** Starts a {@linkplain #quiet quiet} thread, and returns it once it has blocked or ended. */
  public static <T> RubyThread<T> parked(Callable<T> body) {
    return settled(quiet(body));
  }

  /** As {@link #parked(Callable)}. */
  public static RubyThread<Void> parked(Action<?> body) {
    return parked(body.asComputation()::compute);
  }
}
