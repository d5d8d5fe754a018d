package dev.rubato.examples.servers;

import dev.rubato.RubyThread;
import dev.rubato.fiber.Async;
import java.time.Duration;

/**
 * A fiber for each connection, on one scheduler for each worker. A connection that waits costs only
 * memory, and one that computes holds up the rest of its worker.
 */
public record Falcon(Size size) implements Server {
  /** Serves the demo. A worker has one thread, so {@code --threads} only sizes the pool. */
  public static void main(String[] args) throws Exception {
    Server.launch(new Flags(args), new Size(CORES, 16), Falcon::new);
  }

  @Override
  public void serve(Listener listener, App app) throws InterruptedException {
    Balance balance = new Balance(size.workers());
    listener.shutdown().oversee(size.startWorkers(app, (copy, _) -> work(listener, balance, copy)));
  }

  private static void work(Listener listener, Balance balance, App app) throws Exception {
    Clients clients = new Clients(balance);
    App inTurn = new InTurn(app);
    Async.run(
        task -> {
          listener.acceptEach(
              socket -> {
                task.spawn(() -> clients.serve(socket, inTurn));
                clients.giveWay();
              });
          clients.finish();
        });
  }

  /**
   * Lets other fibers go between two requests of one connection. A quick client's next request is
   * always there already, so its fiber might never wait. Yielding before every request would
   * instead herd them into batches, which all wait and then all compute.
   */
  private static final class InTurn implements App {
    private final App app;
    private long lastCaller;

    InTurn(App app) {
      this.app = app;
    }

    @Override
    public Response call(Request request) throws Exception {
      long caller = Thread.currentThread().threadId();
      if (caller == lastCaller) {
        RubyThread.sleep(Duration.ZERO);
      }
      lastCaller = caller;
      return app.call(request);
    }
  }
}
