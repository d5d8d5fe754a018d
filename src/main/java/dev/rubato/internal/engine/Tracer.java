package dev.rubato.internal.engine;

import org.jspecify.annotations.Nullable;

/** Hears of every change in what a thread is doing, while it is installed. */
public abstract class Tracer {
  /** What a thread does from now on. The same may be said twice in a row. */
  public enum Activity {
    /** It is ready, and waits for its lock or for a carrier. */
    WAITING,
    /** It runs, with its lock if it has one. */
    RUNNING,
    /** It runs inside {@code without}. */
    OUTSIDE,
    BLOCKED,
    ENDED
  }

  private static volatile @Nullable Tracer installed;

  /** Creates a tracer that is not installed. */
  protected Tracer() {}

  /** Replaces the one tracer of the JVM, or removes it. */
  public static void install(@Nullable Tracer tracer) {
    installed = tracer;
  }

  /**
   * Called from carriers, pollers and timers, so it must not block, throw or run user code. The
   * calls for one thread never overlap, and each happens-before the next.
   */
  protected abstract void record(LogicalThread thread, Activity activity);

  static void note(LogicalThread thread, Activity activity) {
    Tracer tracer = installed;
    if (tracer != null && thread.traced) {
      tracer.record(thread, activity);
    }
  }
}
