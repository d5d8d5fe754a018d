package dev.rubato.race.corpus;

import dev.rubato.race.RaceReport;
import dev.rubato.race.Races;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jetbrains.lincheck.Lincheck;
import org.jetbrains.lincheck.LincheckAssertionError;

/**
 * Prints a tool's verdicts on the corpus, for docs/race-corpus.md, and its reports on standard
 * error. The arguments are a {@link Tool}, a {@link Side} and the names of any {@link Bug}s;
 * without names it runs them all. The property {@code invocations} replaces Lincheck's default
 * budget.
 */
final class Comparison {
  private static final long LIMIT_SECONDS = 60;
  private static final int INVOCATIONS =
      Integer.getInteger("invocations", Lincheck.DEFAULT_INVOCATIONS);
  private static final String VERDICT = "Verdict: ";

  enum Tool {
    RUBATO,
    /** Lincheck, with the program stored in a static field so that it counts as shared. */
    LINCHECK,
    LINCHECK_UNSHARED
  }

  enum Side {
    BUGS,
    TWINS
  }

  private record Request(Tool tool, Side side, List<Bug> bugs) {
    static Request parse(String[] args) {
      if (args.length < 2) {
        throw new IllegalArgumentException(
            "Name one of " + List.of(Tool.values()) + " and one of " + List.of(Side.values()));
      }
      List<Bug> named = Arrays.stream(args).skip(2).map(Bug::valueOf).toList();
      return new Request(
          Tool.valueOf(args[0]),
          Side.valueOf(args[1]),
          named.isEmpty() ? List.of(Bug.values()) : named);
    }
  }

  private Comparison() {}

  /** Only ending its JVM stops a search, so the rest then go on in a new one. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Request request = Request.parse(args);
    Queue<Bug> remaining = new ArrayDeque<>(request.bugs());
    while (!remaining.isEmpty()) {
      Process searches = launch(request, remaining);
      try (BufferedReader output = searches.inputReader()) {
        output.lines().forEach(line -> relay(line, remaining));
      }
      if (searches.waitFor() != 0) {
        relay(VERDICT + "crashed", remaining);
      }
    }
  }

  private static Process launch(Request request, Queue<Bug> bugs) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-Dinvocations=" + INVOCATIONS);
    command.addAll(
        List.of("-XX:+EnableDynamicAgentLoading", "-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(Searches.class.getName(), request.tool().name(), request.side().name()));
    bugs.forEach(bug -> command.add(bug.name()));
    return new ProcessBuilder(command).redirectErrorStream(true).start();
  }

  private static void relay(String line, Queue<Bug> remaining) {
    if (line.startsWith(VERDICT)) {
      System.out.println(remaining.remove() + ": " + line.substring(VERDICT.length()));
    } else {
      System.err.println(line);
    }
  }

  /** Searches until all are done or one is out of time. */
  static final class Searches {
    static Program shared;

    private Searches() {}

    public static void main(String[] args) {
      Request request = Request.parse(args);
      boolean fixed = request.side() == Side.TWINS;
      for (Bug bug : request.bugs()) {
        CompletableFuture<Void> limit =
            CompletableFuture.runAsync(
                Searches::giveUp,
                CompletableFuture.delayedExecutor(LIMIT_SECONDS, TimeUnit.SECONDS));
        long start = System.nanoTime();
        String verdict =
            request.tool() == Tool.RUBATO
                ? rubato(bug, fixed)
                : lincheck(bug, fixed, request.tool() == Tool.LINCHECK);
        limit.cancel(false);
        System.out.printf(
            Locale.ROOT, "%n%s%s, %.1f s%n", VERDICT, verdict, (System.nanoTime() - start) / 1e9);
      }
      // A search can leave threads behind.
      Runtime.getRuntime().halt(0);
    }

    private static void giveUp() {
      System.out.printf("%n%sout of time%n", VERDICT);
      Runtime.getRuntime().halt(0);
    }

    private static String rubato(Bug bug, boolean fixed) {
      RaceReport report = Races.explore(bug.body(fixed));
      System.out.println(report);
      String verdict = report.failed() ? "failed" : report.exhaustive() ? "passed all" : "passed";
      return verdict + " (" + report.schedules() + ")";
    }

    private static String lincheck(Bug bug, boolean fixed, boolean share) {
      try {
        Lincheck.runConcurrentTest(INVOCATIONS, () -> run(bug.program(fixed), share));
        return "passed";
      } catch (LincheckAssertionError report) {
        System.out.println(report.getMessage());
        return "failed";
      }
    }

    private static void run(Program program, boolean share) {
      if (share) {
        shared = program;
      }
      try {
        program.run();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
