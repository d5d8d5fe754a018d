package dev.rubato.internal.engine.support;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Says whether any thread in the JVM has something to do at a checkpoint: an exception to throw, or
 * a lock to pass. Almost always none has, and a checkpoint is then this one read.
 */
public final class CheckpointFlag {
  private static final VarHandle REASONS =
      Handles.staticField(MethodHandles.lookup(), "reasons", int.class);

  private static volatile int reasons;

  private CheckpointFlag() {}

  /** Whether a checkpoint has to look further. */
  public static boolean isWanted() {
    return reasons != 0;
  }

  /** As {@link #isWanted}, for a caller that will ask again soon, and so needs no ordering. */
  public static boolean seemsWanted() {
    return (int) REASONS.getOpaque() != 0;
  }

  /** Records that one reason has come or gone, if the two differ. */
  public static void update(boolean before, boolean now) {
    if (before != now) {
      REASONS.getAndAdd(now ? 1 : -1);
    }
  }
}
