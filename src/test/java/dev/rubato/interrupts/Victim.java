package dev.rubato.interrupts;

import static dev.rubato.testing.Waits.until;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Fiber;
import dev.rubato.fiber.Task;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.RactorPool;
import dev.rubato.sharing.Trusted;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

/** The kinds of thread, and what their users can do to each. */
enum Victim {
  PLATFORM_THREAD,
  VIRTUAL_THREAD,
  RUBY_THREAD,
  PARALLEL_THREAD,
  FIBER,
  TASK,
  RACTOR,
  POOL_JOB;

  /**
   * A body that runs.
   *
   * @param kill kills, stops or cancels it; null if nothing can
   * @param raise null if nothing can
   * @param outcome waits for its end, and returns its value, or null if it was killed
   */
  record Running(Runnable kill, Consumer<Throwable> raise, Callable<Object> outcome) {}

  boolean canBeKilled() {
    return this != PLATFORM_THREAD && this != VIRTUAL_THREAD;
  }

  boolean takesRaises() {
    return this == RUBY_THREAD || this == PARALLEL_THREAD || this == FIBER;
  }

  Running start(Callable<Object> body) throws Exception {
    Trusted<Callable<Object>> trusted = Trusted.of(body);
    return switch (this) {
      case PLATFORM_THREAD -> plain(Thread.ofPlatform().daemon(), body);
      case VIRTUAL_THREAD -> plain(Thread.ofVirtual(), body);
      case RUBY_THREAD -> ruby(GlobalLock.create(), body);
      case PARALLEL_THREAD -> ruby(GlobalLock.none(), body);
      case FIBER -> ruby(GlobalLock.create(), () -> Fiber.create((_, _) -> body.call()).resume(0));
      case TASK -> task(body);
      case RACTOR -> {
        Ractor<Object, Object> ractor =
            Ractor.builder().reportOnException(false).start(_ -> trusted.get().call());
        yield new Running(ractor::stop, null, () -> nullIfCancelled(ractor::value));
      }
      case POOL_JOB -> job(trusted);
    };
  }

  private static Running plain(Thread.Builder builder, Callable<Object> body) {
    FutureTask<Object> task = new FutureTask<>(body);
    builder.start(task);
    return new Running(null, null, task::get);
  }

  private static Running ruby(GlobalLock lock, Callable<Object> body) {
    RubyThread<Object> thread =
        lock.start(
            () -> {
              RubyThread.current().setReportOnException(false);
              return body.call();
            });
    return new Running(thread::kill, thread::raise, thread::value);
  }

  private static Running task(Callable<Object> body) throws Exception {
    CompletableFuture<Task<?>> root = new CompletableFuture<>();
    Task.Body<Object, Exception> published =
        task -> {
          root.complete(task);
          return body.call();
        };
    Running thread = ruby(GlobalLock.create(), () -> Async.call(published));
    return new Running(root.get()::stop, null, () -> nullIfCancelled(thread.outcome));
  }

  private static Running job(Trusted<Callable<Object>> body) {
    RactorPool pool = RactorPool.create(1);
    Future<Object> future = pool.submit(0, _ -> body.get().call());
    return new Running(
        () -> future.cancel(true),
        null,
        () -> {
          until(future::isDone);
          pool.close();
          return nullIfCancelled(future::get);
        });
  }

  private static Object nullIfCancelled(Callable<Object> value) throws Exception {
    try {
      return value.call();
    } catch (CancellationException killed) {
      return null;
    }
  }
}
