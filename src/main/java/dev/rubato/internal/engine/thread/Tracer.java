package dev.rubato.internal.engine.thread;

import org.jspecify.annotations.Nullable;

/** Hears of every change in what a thread is doing, while it is installed. */
public abstract class Tracer {
  /** What a thread does from now on. */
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

  private static final Activity[] ACTIVITIES = Activity.values();

  private static volatile @Nullable Tracer installed;

  /** Creates a tracer that is not installed. */
  protected Tracer() {}

  /** Replaces the one tracer of the JVM, or removes it. */
  public static void install(@Nullable Tracer tracer) {
    installed = tracer;
  }

  public static boolean isInstalled() {
    return installed != null;
  }

  /**
   * Called from carriers, pollers and timers, so it must not block, throw or run user code. The
   * calls for one thread never overlap, and each happens-before the next.
   *
   * @param before what the thread did until now, or null if it is new
   */
  protected abstract void record(
      LogicalThread thread, @Nullable Activity before, Activity activity);

  /** Keeps the activity even with no tracer, for one that is installed in the middle of it. */
  @SuppressWarnings("EnumOrdinal") // Storing a byte needs no garbage collector's barrier.
  public static void note(LogicalThread thread, Activity activity) {
    byte before = thread.activity;
    byte now = (byte) (activity.ordinal() + 1);
    if (now != before && thread.traced) {
      thread.activity = now;
      Tracer tracer = installed;
      if (tracer != null && thread.simulation == null) {
        tracer.record(thread, decode(before), activity);
      }
    }
  }

  private static @Nullable Activity decode(byte code) {
    return code == 0 ? null : ACTIVITIES[code - 1];
  }

  /** Returns what a thread does, or null if it is new or simulated. It may change at once. */
  public static @Nullable Activity activityOf(LogicalThread thread) {
    return thread.simulation == null ? decode(thread.activity) : null;
  }
}
