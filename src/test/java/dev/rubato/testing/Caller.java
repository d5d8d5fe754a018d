package dev.rubato.testing;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.function.Action;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** The kinds of thread from which the primitives must work. */
public enum Caller {
  PLATFORM_THREAD,
  VIRTUAL_THREAD,
  RUBY_THREAD,
  PARALLEL_RUBY_THREAD;

  /** Starts the body on a thread of this kind. RubyThreads share the main Ractor's lock. */
  public <T> Future<T> start(Callable<T> body) {
    FutureTask<T> task = new FutureTask<>(body);
    switch (this) {
      case PLATFORM_THREAD -> Thread.ofPlatform().daemon().start(task);
      case VIRTUAL_THREAD -> Thread.ofVirtual().start(task);
      case RUBY_THREAD -> RubyThread.start(task::run);
      case PARALLEL_RUBY_THREAD -> GlobalLock.none().start(task::run);
    }
    return task;
  }

  /** As {@link #start(Callable)}. */
  public Future<Void> start(Action<?> body) {
    return start(body.asComputation()::compute);
  }

  /** Runs the body on a thread of this kind, and throws what it throws. */
  public void run(Action<?> body) throws Throwable {
    try {
      start(body).get();
    } catch (ExecutionException e) {
      throw e.getCause();
    }
  }
}
