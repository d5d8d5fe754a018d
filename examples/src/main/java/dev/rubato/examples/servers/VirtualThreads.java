package dev.rubato.examples.servers;

import dev.rubato.sharing.Sharing;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** The yardstick: a plain virtual thread for each connection, under no lock. */
public record VirtualThreads() implements Server {
  /** Serves the demo. {@code --workers} and {@code --threads} only size the pool. */
  public static void main(String[] args) throws Exception {
    Server.launch(new Flags(args), new Size(CORES, 16), _ -> new VirtualThreads());
  }

  @Override
  public void serve(Listener listener, App app) throws IOException, InterruptedException {
    Clients clients = new Clients();
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      // An app counts on its worker's lock. There is none here, so connections cannot share one.
      listener.acceptEach(
          socket -> threads.execute(() -> clients.serve(socket, Sharing.copy(app))));
      clients.finish();
      threads.shutdown();
      if (!threads.awaitTermination(listener.shutdown().grace().toNanos(), TimeUnit.NANOSECONDS)) {
        threads.shutdownNow();
      }
    }
  }
}
