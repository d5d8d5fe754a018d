package dev.rubato.internal.engine.support;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** How far the engine is on its way to a shutdown, or the JVM to its exit. */
public final class Phase {
  /*
   * running ──▶ shutting down   no thread may start, and those that live are killed
   * shutting down ──▶ over      they have ended, or the time is up
   *
   * Nothing is ever switched off. Once it is over, the engine's platform threads end when they are
   * idle and come back when they are needed. So a thread that is late, or a plain Java thread that
   * is in the middle of a generator, still gets to its end.
   */

  /** The JVM halts well within this time of the end of its last hook. */
  private static final long HALT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Written before the rosters are read. A starter adds its thread to one and then reads this. */
  private static volatile boolean shuttingDown;

  private static volatile boolean over;

  /** The shutdown hook, from its first kill on. */
  private static volatile @Nullable Thread exitHook;

  private static volatile long haltsBy;

  private Phase() {}

  /** Whether a shutdown has begun. It stays so once that is over. */
  public static boolean isShuttingDown() {
    return shuttingDown;
  }

  public static boolean isOver() {
    return over;
  }

  public static void beginShutdown() {
    shuttingDown = true;
  }

  public static void endShutdown() {
    over = true;
  }

  /** For the shutdown hook, before its first kill. */
  public static void beginExit() {
    exitHook = Thread.currentThread();
    beginShutdown();
  }

  /** For the shutdown hook, as its last step. */
  public static void endExit() {
    haltsBy = System.nanoTime() + HALT_NANOS;
  }

  public static boolean isExiting() {
    return exitHook != null;
  }

  /** Waits for the JVM to halt, if its exit has begun to kill threads. */
  public static void holdIfExiting() {
    Thread hook = exitHook;
    while (hook != null
        && hook != Thread.currentThread()
        && (hook.isAlive() || System.nanoTime() - haltsBy < 0)) {
      LockSupport.parkNanos(HALT_NANOS / 100);
    }
  }
}
