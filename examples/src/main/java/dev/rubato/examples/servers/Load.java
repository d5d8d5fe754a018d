package dev.rubato.examples.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Drives each server with wrk, in a fresh JVM with a worker for each core, and prints a table. */
public record Load(int seconds, int idleClients) {
  private static final String WAITING = "/work?wait=20&cpu=0.1";
  private static final String COMPUTING = "/work?wait=0&cpu=5";
  private static final String EMPTY = "/work?wait=0&cpu=0";

  /** Needs wrk on the path. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Flags flags = new Flags(args);
    Load load = new Load(flags.count("--seconds", 3), flags.count("--idle", 10_000));
    flags.finish();
    System.out.println("| Server | I/O-bound | CPU-bound | Idle-heavy | Streams open | Empty |");
    System.out.println("|---|--:|--:|--:|--:|--:|");
    for (Class<?> server :
        List.of(
            VirtualThreads.class, Falcon.class, Puma.class, RactorServer.class, Pitchfork.class)) {
      System.out.println(load.row(server));
    }
  }

  String row(Class<?> server) throws IOException, InterruptedException {
    String workers = Integer.toString(Server.CORES);
    try (Child child = new Child(server, "--port", "0", "--workers", workers, "--threads", "16")) {
      int port = child.awaitPort();
      wrk(port, EMPTY, 32, seconds); // This and the next warm the JVM up.
      wrk(port, "/work?wait=1&cpu=0.01", 32, Math.ceilDiv(seconds, 2));
      List<String> cells = new ArrayList<>(List.of(server.getSimpleName()));
      cells.add(wrk(port, WAITING, 128, seconds));
      cells.add(wrk(port, COMPUTING, 32, seconds));
      String empty = wrk(port, EMPTY, 32, seconds);
      try (Crowd idle = new Crowd()) {
        idle.joinAnswered(port, EMPTY, idleClients);
        cells.add(wrk(port, WAITING, 128, seconds));
      }
      settle(port);
      try (Crowd listeners = new Crowd()) {
        for (int i = 0; i < 1000; i++) {
          listeners.join(port, "/events?every=60000");
        }
        cells.add(measure(port, WAITING, 128, seconds));
      }
      cells.add(empty);
      return "| " + String.join(" | ", cells) + " |";
    }
  }

  private static String wrk(int port, String target, int connections, int seconds)
      throws IOException, InterruptedException {
    String cell = measure(port, target, connections, seconds);
    settle(port);
    return cell;
  }

  /** Waits behind the requests that the last load left in the server's queues. */
  private static void settle(int port) throws IOException {
    try (Crowd probe = new Crowd()) {
      probe.joinAnswered(port, EMPTY, 1);
    }
  }

  private static String measure(int port, String target, int connections, int seconds)
      throws IOException, InterruptedException {
    String url = "http://127.0.0.1:" + port + target;
    Process wrk =
        new ProcessBuilder(
                "wrk", "-t1", "-c" + connections, "-d" + seconds, "--timeout=60", "--latency", url)
            .redirectErrorStream(true)
            .start();
    String report = new String(wrk.getInputStream().readAllBytes(), UTF_8);
    if (wrk.waitFor() != 0) {
      throw new IOException("wrk failed: " + report);
    }
    return summarise(report);
  }

  /** Returns the requests a second and the 99th percentile of latency, unless a request failed. */
  static String summarise(String report) throws IOException {
    Matcher figures =
        Pattern.compile("99%\\s+([\\d.]+)(us|ms|s).*Requests/sec:\\s+([\\d.]+)", Pattern.DOTALL)
            .matcher(report);
    if (!figures.find() || report.contains("Non-2xx") || report.contains("Socket errors")) {
      throw new IOException("wrk saw errors: " + report);
    }
    double rate = Double.parseDouble(figures.group(3));
    double millis =
        Double.parseDouble(figures.group(1))
            * switch (figures.group(2)) {
              case "us" -> 1e-3;
              case "ms" -> 1;
              default -> 1e3;
            };
    return rate == 0 ? "0" : "%,.0f (%,.0f ms)".formatted(rate, millis);
  }
}
