package dev.rubato.jmh;

import dev.rubato.RubyThread;
import dev.rubato.function.Action;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;

/** The kinds of thread from which users call the library. RubyThreads share one lock. */
public enum Caller {
  PLAIN,
  VIRTUAL,
  RUBY;

  private static final ExecutorService PLATFORM_THREADS =
      Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory());

  /** Runs the body on such a thread, and waits for it. */
  public void run(Action<?> body) throws Exception {
    runAll(List.of(body));
  }

  /** Runs each body on a thread of its own, and waits for them all. */
  void runAll(List<? extends Action<?>> bodies) throws Exception {
    List<FutureTask<?>> tasks = new ArrayList<>();
    for (Action<?> body : bodies) {
      FutureTask<?> task = new FutureTask<>(body.asComputation()::compute);
      tasks.add(task);
      switch (this) {
        case PLAIN -> PLATFORM_THREADS.execute(task);
        case VIRTUAL -> Thread.startVirtualThread(task);
        case RUBY -> RubyThread.start(task::run);
      }
    }
    for (FutureTask<?> task : tasks) {
      task.get();
    }
  }
}
