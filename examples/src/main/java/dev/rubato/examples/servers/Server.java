package dev.rubato.examples.servers;

import dev.rubato.ractor.Ractor;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A way to run an {@link App}. */
interface Server {
  int CORES = Runtime.getRuntime().availableProcessors();

  /** Returns when a shutdown has been requested and the work in progress has drained. */
  void serve(Listener listener, App app) throws IOException, InterruptedException;

  /** As in Rails, the size also decides that of the database pool. */
  record Size(int workers, int threads) {
    Size overriddenBy(Flags flags) {
      return new Size(flags.count("--workers", workers), flags.count("--threads", threads));
    }

    /** Starts the workers, each with its own copy of the app. One that crashes starts again. */
    <M> List<Ractor<M, Void>> startWorkers(App app, Ractor.BlockWith<App, M> body) {
      return IntStream.rangeClosed(1, workers)
          .mapToObj(
              number ->
                  Ractor.builder()
                      .name("worker-" + number)
                      .inboxCapacity(64)
                      .restartOnFailure(100, Duration.ofMinutes(1))
                      .spawn(app, body))
          .toList();
    }
  }

  /** Serves the {@link Demo} until the JVM is told to end. */
  static void launch(Flags flags, Size defaults, Function<Size, Server> factory) throws Exception {
    Size size = defaults.overriddenBy(flags);
    Server server = factory.apply(size);
    int port = flags.number("--port", 9292, 0);
    String database = flags.text("--database", "");
    int pool = flags.count("--pool", size.workers() * size.threads());
    Shutdown shutdown = new Shutdown(flags);
    flags.finish();
    try (Backend backend =
        database.isEmpty() ? new Backend.Sleep() : Backend.Postgres.connect(database, pool)) {
      App app = new Demo(backend, Cpu.calibrate());
      Listener listener = Listener.open(port, shutdown);
      shutdown.onSignal(
          () -> {
            System.out.println(server + " is listening on http://localhost:" + listener.port());
            server.serve(listener, app);
          });
    }
  }
}
