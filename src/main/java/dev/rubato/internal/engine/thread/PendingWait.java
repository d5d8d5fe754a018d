package dev.rubato.internal.engine.thread;

/** An endless wait of a track's, whose outcome deadlock detection wants to know. */
public abstract class PendingWait {
  /** Someone has woken the track since it last looked at its condition. */
  public volatile boolean woken;
}
