package dev.rubato.internal.engine.carrier;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Starts virtual threads that can be collected while they are suspended. For one thread's use.
 *
 * <p>The JVM keeps a list of virtual threads, except those started by a thread-per-task executor,
 * which lists them itself until their task is done. So each thread here begins with an empty task.
 */
public final class UnlistedThreads {
  private final Executor executor = Executors.newThreadPerTaskExecutor(this::newThread);

  private Thread.@Nullable Builder builder;
  private @Nullable Runnable body;
  private @Nullable Thread created;

  Thread start(Thread.Builder with, Runnable task) {
    builder = with;
    body = task;
    try {
      executor.execute(() -> {});
      return requireNonNull(created);
    } finally {
      builder = null;
      body = null;
      created = null;
    }
  }

  private Thread newThread(Runnable emptyTask) {
    Runnable task = requireNonNull(body);
    created =
        requireNonNull(builder)
            .unstarted(
                () -> {
                  emptyTask.run();
                  task.run();
                });
    return created;
  }
}
