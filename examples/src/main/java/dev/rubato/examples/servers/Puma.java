package dev.rubato.examples.servers;

import dev.rubato.RubyThread;
import dev.rubato.fiber.Async;
import dev.rubato.sync.SizedQueue;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/**
 * Workers, each with its own lock and a fixed pool of threads that run the app.
 *
 * <p>A worker's first thread is its reactor. There a fiber for each connection reads whole requests
 * and writes finished responses, so a slow or idle client holds no thread of the pool. A stream
 * holds one for as long as it lasts.
 */
public record Puma(Size size) implements Server {
  /** Serves the demo. */
  public static void main(String[] args) throws Exception {
    Server.launch(new Flags(args), new Size(1, 3), Puma::new);
  }

  @Override
  public void serve(Listener listener, App app) throws InterruptedException {
    int threads = size.threads();
    Balance balance = new Balance(size.workers());
    listener
        .shutdown()
        .oversee(
            size.startWorkers(app, (copy, _) -> new Worker(copy, threads, balance).run(listener)));
  }

  /** Only the threads of one lock touch a worker, so its fields are plain. */
  private static final class Worker {
    private final App app;
    private final int threads;
    private final SizedQueue<Runnable> todo;
    private final Clients clients;
    private long accepted;

    Worker(App app, int threads, Balance balance) {
      this.app = app;
      this.threads = threads;
      todo = new SizedQueue<>(threads);
      clients = new Clients(balance);
    }

    void run(Listener listener) throws Exception {
      for (int i = 0; i < threads; i++) {
        RubyThread.start(this::runJobs).setAbortOnException(true);
      }
      Async.run(
          reactor -> {
            listener.acceptEach(
                socket -> {
                  reactor.spawn(() -> clients.serve(socket, this::callInPool));
                  clients.giveWay();
                  keepPace();
                });
            clients.finish();
          });
    }

    /**
     * Backpressure. After each poolful of connections the acceptor queues up like a request, so a
     * worker that is behind leaves new clients to other workers, or in the kernel's backlog.
     */
    private void keepPace() throws InterruptedException {
      if (++accepted % threads == 0) {
        todo.push(() -> {});
      }
    }

    private void runJobs() throws InterruptedException {
      for (Runnable job = todo.pop(); job != null; job = todo.pop()) {
        job.run();
      }
    }

    private App.Response callInPool(App.Request request) throws IOException, InterruptedException {
      return switch (inPool(() -> app.call(request))) {
        case App.Text text -> text;
        case App.Events(var source) ->
            new App.Events(
                out ->
                    inPool(
                        () -> {
                          source.writeTo(out);
                          return null;
                        }));
      };
    }

    /** Suspends the calling fiber while a thread of the pool does the job. */
    private <T> T inPool(Callable<T> job) throws IOException, InterruptedException {
      CompletableFuture<T> result = new CompletableFuture<>();
      todo.push(
          () -> {
            try {
              result.complete(job.call());
            } catch (Exception failure) {
              result.completeExceptionally(failure);
            }
          });
      try {
        return result.get();
      } catch (ExecutionException failed) {
        throw new IOException(failed.getCause());
      }
    }
  }
}
