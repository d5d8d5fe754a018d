package dev.rubato.examples.servers;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.ractor.Ractor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;

/**
 * Sweeps workers, threads, pool size and the share of a request that is spent in PostgreSQL, and
 * draws what it measures beside what arithmetic predicts. Every thread always has a next request.
 */
public record Sizing(String database, Cpu cpu, Duration window) {
  static final double REQUEST_MILLIS = 40;
  static final List<Integer> WAITING_PERCENTS = List.of(25, 50, 75, 90);

  /** Latency is the time that threads spent on requests, waits included, for each answer. */
  record Result(double perSecond, double latencyMillis) {}

  record Setup(int workers, int threads, int pool, int waitingPercent) {
    double waitMillis() {
      return REQUEST_MILLIS * waitingPercent / 100;
    }

    double cpuMillis() {
      return REQUEST_MILLIS - waitMillis();
    }

    /**
     * The scarcest of threads, connections and cores sets the rate, and Little's law the rest. A
     * connection is taken up for a whole request: the thread that returns it goes on to compute,
     * and the next one needs the lock to use it.
     */
    Result predict(int cores) {
      double byPlaces = Math.min(workers * threads, pool) / REQUEST_MILLIS;
      double byCores = Math.min(workers, cores) / cpuMillis();
      double perMilli = Math.min(byPlaces, byCores);
      return new Result(perMilli * 1000, workers * threads / perMilli);
    }
  }

  record Point(int x, Setup setup, Result predicted, Result measured) {}

  record Sweep(String title, String axis, List<Integer> steps, List<Point> points) {}

  /** Needs {@code --database}, and writes the chart to {@code --chart}. */
  public static void main(String[] args) throws Exception {
    Flags flags = new Flags(args);
    String database = flags.text("--database", System.getenv().getOrDefault("RUBATO_POSTGRES", ""));
    Path chart = Path.of(flags.text("--chart", "sizing.svg"));
    Duration window = Duration.ofMillis(flags.count("--millis", 1000));
    flags.finish();
    if (database.isEmpty()) {
      throw new IllegalArgumentException("give --database jdbc:postgresql://HOST/NAME?user=USER");
    }
    Sizing sizing = new Sizing(database, Cpu.calibrate(), window);
    Files.writeString(chart, Chart.draw(sizing.sweepAll()));
    try (Backend backend = Backend.Postgres.connect(database, 100)) {
      for (int threads : List.of(1, 5, 16, 100)) {
        double seconds = sizing.timeBatch(backend, 100, threads);
        System.out.printf("100 requests of 100 + 5 ms on %d threads: %.2f s%n", threads, seconds);
      }
    }
  }

  private List<Sweep> sweepAll() throws SQLException, InterruptedException {
    List<Integer> doubling = List.of(1, 2, 4, 8, 16);
    measure(new Setup(2, 8, 16, 90)); // Warms the JVM up.
    return List.of(
        sweep(
            "Threads help by the share spent waiting",
            "threads of 1 worker",
            doubling,
            threads -> share -> new Setup(1, threads, threads, share)),
        sweep(
            "Only workers add cores",
            "workers of 8 threads, on " + Server.CORES + " cores",
            List.of(1, 2, 4),
            workers -> share -> new Setup(workers, 8, workers * 8, share)),
        sweep(
            "A small pool queues",
            "connections for 8 threads of 1 worker",
            List.of(1, 2, 4, 8),
            pool -> share -> new Setup(1, 8, pool, share)));
  }

  Sweep sweep(
      String title, String axis, List<Integer> steps, IntFunction<IntFunction<Setup>> setups)
      throws SQLException, InterruptedException {
    List<Point> points = new ArrayList<>();
    for (int step : steps) {
      for (int share : WAITING_PERCENTS) {
        Setup setup = setups.apply(step).apply(share);
        Point point = new Point(step, setup, setup.predict(Server.CORES), measure(setup));
        System.out.printf(
            "%s: %.1f/s in %.1f ms, predicted %.1f/s in %.1f ms%n",
            setup,
            point.measured().perSecond(),
            point.measured().latencyMillis(),
            point.predicted().perSecond(),
            point.predicted().latencyMillis());
        points.add(point);
      }
    }
    return new Sweep(title, axis, steps, points);
  }

  /** From one reading of {@link System#nanoTime} to another. */
  private record Span(long start, long end) {
    double length() {
      return end - start;
    }

    double shareWithin(Span other) {
      return Math.max(0, Math.min(end, other.end) - Math.max(start, other.start)) / length();
    }
  }

  Result measure(Setup setup) throws SQLException, InterruptedException {
    try (Backend backend = Backend.Postgres.connect(database, setup.pool())) {
      long start = System.nanoTime() + window.toNanos() / 2;
      Span planned = new Span(start, start + window.toNanos());
      List<Ractor<Void, List<Span>>> workers = new ArrayList<>();
      for (int i = 0; i < setup.workers(); i++) {
        workers.add(Ractor.start(new Demo(backend, cpu), (app, _) -> work(app, setup, planned)));
      }
      List<Span> requests = new ArrayList<>();
      for (Ractor<Void, List<Span>> worker : workers) {
        requests.addAll(worker.value());
      }
      // On a machine that stalls, the window stays open until there is an answer in it.
      long firstAnswer =
          requests.stream().mapToLong(Span::end).filter(end -> end > start).min().orElseThrow();
      Span measured = new Span(start, Math.max(planned.end(), firstAnswer));
      double count = 0;
      double nanos = 0;
      for (Span request : requests) {
        // Spreading each answer over 40 ms keeps a short window from rounding the count.
        long spread = (long) Math.min(REQUEST_MILLIS * 1e6, request.length());
        Span answer = new Span(request.end() - spread, request.end());
        count += answer.shareWithin(measured);
        nanos += request.shareWithin(measured) * request.length();
      }
      return new Result(count / measured.length() * 1e9, nanos / count / 1e6);
    }
  }

  private static List<Span> work(Demo app, Setup setup, Span measured) throws InterruptedException {
    List<Span> requests = new ArrayList<>();
    List<RubyThread<Void>> threads = new ArrayList<>();
    for (int i = 0; i < setup.threads(); i++) {
      threads.add(
          RubyThread.start(
              () -> {
                Span request;
                do {
                  long start = System.nanoTime();
                  app.work(setup.waitMillis(), setup.cpuMillis());
                  request = new Span(start, System.nanoTime());
                  requests.add(request);
                } while (request.end() < measured.end());
              }));
    }
    RubyThread.values(threads);
    return requests;
  }

  /** Returns the seconds that the threads of one lock take for requests of 100 ms and 5 ms. */
  double timeBatch(Backend backend, int requests, int threads) throws InterruptedException {
    Demo app = new Demo(backend, cpu);
    AtomicInteger left = new AtomicInteger(requests);
    long start = System.nanoTime();
    try (GlobalLock lock = GlobalLock.create()) {
      List<RubyThread<Void>> all = new ArrayList<>();
      for (int i = 0; i < threads; i++) {
        all.add(
            lock.start(
                () -> {
                  while (left.getAndDecrement() > 0) {
                    app.work(100, 5);
                  }
                }));
      }
      RubyThread.values(all);
    }
    return (System.nanoTime() - start) / 1e9;
  }
}
