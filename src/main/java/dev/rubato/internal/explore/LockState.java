package dev.rubato.internal.explore;

import dev.rubato.internal.weave.Site;
import org.jspecify.annotations.Nullable;

/** Who holds a monitor or a lock of the JDK's, as the scheduler and a report see it. */
abstract class LockState {
  final Object subject;
  final Cell cell = new Cell("lock", null);
  @Nullable ExploredThread owner;
  @Nullable Site lockedAt;

  protected LockState(Object subject) {
    this.subject = subject;
  }
}
