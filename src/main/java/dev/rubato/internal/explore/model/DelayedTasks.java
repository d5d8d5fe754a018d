package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.run.ExploredThread;
import java.util.concurrent.RunnableScheduledFuture;

/** Keeps the scheduled tasks of a pool until they are due. */
interface DelayedTasks {
  /** Adds a delayed task, or puts back a periodic one that has just run. */
  void schedule(ExploredThread thread, RunnableScheduledFuture<?> task, boolean isRepeat);

  void cancelled(ExploredThread thread, RunnableScheduledFuture<?> task);
}
