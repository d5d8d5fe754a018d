package dev.rubato.examples.servers;

import dev.rubato.fiber.Async;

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
    listener.shutdown().oversee(size.startWorkers(app, (copy, _) -> work(listener, copy)));
  }

  private static void work(Listener listener, App app) throws Exception {
    Clients clients = new Clients();
    Async.run(
        task -> {
          listener.acceptEach(socket -> task.spawn(() -> clients.serve(socket, app)));
          clients.finish();
        });
  }
}
