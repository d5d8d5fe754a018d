package dev.rubato.internal.explore.run;

import dev.rubato.internal.weave.Site;
import org.jspecify.annotations.Nullable;

/** Who holds a monitor or a lock of the JDK's, as the scheduler and a report see it. */
public abstract class LockState {
  public final Object subject;
  public final Cell cell = new Cell("lock", null);
  public @Nullable ExploredThread owner;
  public @Nullable Site lockedAt;

  protected LockState(Object subject) {
    this.subject = subject;
  }
}
