package dev.rubato.internal.engine.support;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Says whether any thread in the JVM has something to do at a checkpoint: an exception to throw, or
 * a lock to pass. Almost always none has, and a checkpoint is then this one read.
 */
public final class CheckpointFlag {
  private static final AtomicInteger REASONS = new AtomicInteger();

  private CheckpointFlag() {}

  /** Whether a checkpoint has to look further. */
  public static boolean isWanted() {
    return REASONS.get() != 0;
  }

  /** As {@link #isWanted}, for a caller that will ask again soon, and so needs no ordering. */
  public static boolean seemsWanted() {
    return REASONS.getOpaque() != 0;
  }

  /** Records that one reason has come or gone, if the two differ. */
  public static void update(boolean before, boolean now) {
    if (before != now) {
      REASONS.getAndAdd(now ? 1 : -1);
    }
  }
}
