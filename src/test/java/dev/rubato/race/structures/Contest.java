package dev.rubato.race.structures;

import dev.rubato.race.RaceReport;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import org.jetbrains.lincheck.LincheckAssertionError;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;

/**
 * Prints a tool's verdicts on the structures, for docs/race-corpus.md, and its reports on standard
 * error. The arguments are {@code RUBATO} or {@code LINCHECK}, {@code BROKEN} or {@code SOUND}, and
 * the names of any {@link Structure}s; without names it runs them all. Each gets a new JVM, which
 * may use as many seconds of CPU time as the property {@code limit} says.
 */
final class Contest {
  private static final int LIMIT_SECONDS = Integer.getInteger("limit", 60);
  private static final String VERDICT = "Verdict: ";

  private static Structure structure;
  private static boolean fixed;

  private Contest() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    if (args.length < 2 || !(args[0] + " " + args[1]).matches("(RUBATO|LINCHECK) (BROKEN|SOUND)")) {
      throw new IllegalArgumentException("Name RUBATO or LINCHECK, and BROKEN or SOUND");
    }
    List<Structure> named = Arrays.stream(args).skip(2).map(Structure::valueOf).toList();
    for (Structure each : named.isEmpty() ? List.of(Structure.values()) : named) {
      Process search =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-Dlimit=" + LIMIT_SECONDS,
                  "-XX:+EnableDynamicAgentLoading",
                  "-cp",
                  System.getProperty("java.class.path"),
                  OneSearch.class.getName(),
                  args[0],
                  args[1],
                  each.name())
              .redirectErrorStream(true)
              .start();
      try (BufferedReader output = search.inputReader()) {
        output
            .lines()
            .forEach(line -> (line.startsWith(VERDICT) ? System.out : System.err).println(line));
      }
      if (search.waitFor() != 0) {
        System.out.println(VERDICT + each + " crashed");
      }
    }
  }

  /** Measures from the call of the tool to its verdict. */
  static final class OneSearch {
    private static final long START = System.nanoTime();
    private static final Duration CPU_AT_START = cpuTime();

    private OneSearch() {}

    public static void main(String[] args) {
      fixed = args[1].equals("SOUND");
      structure = Structure.valueOf(args[2]);
      Thread.ofPlatform().daemon().start(OneSearch::enforceLimit);
      end(args[0].equals("RUBATO") ? rubato() : lincheck());
    }

    private static void enforceLimit() {
      while (cpuTime().minus(CPU_AT_START).toSeconds() < LIMIT_SECONDS) {
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      }
      end("undecided");
    }

    private static void end(String verdict) {
      System.out.printf(
          Locale.ROOT,
          "%n%s%s %s, %.2f s of CPU time, %.2f s on the clock%n",
          VERDICT,
          structure,
          verdict,
          cpuTime().minus(CPU_AT_START).toMillis() / 1e3,
          (System.nanoTime() - START) / 1e9);
      Runtime.getRuntime().halt(0);
    }

    private static Duration cpuTime() {
      return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    private static String rubato() {
      RaceReport report = structure.check(fixed).explore();
      System.out.println(report);
      return report.failed() ? "failed" : "passed";
    }

    private static String lincheck() {
      Class<?> operations =
          switch (structure.create(fixed)) {
            case Container _ -> OnContainer.class;
            case KeySet _ -> OnKeySet.class;
            case Counter _ -> OnCounter.class;
            default -> OnTable.class;
          };
      try {
        new ModelCheckingOptions().check(operations);
        return "passed";
      } catch (LincheckAssertionError report) {
        System.out.println(report.getMessage());
        return "failed";
      }
    }
  }

  @Param(name = "key", gen = IntGen.class, conf = "1:3")
  public static final class OnContainer {
    private final Container container = (Container) structure.create(fixed);

    @Operation
    public boolean offer(@Param(name = "key") int item) {
      return container.offer(item);
    }

    @Operation
    public Integer poll() {
      return container.poll();
    }
  }

  @Param(name = "key", gen = IntGen.class, conf = "1:3")
  public static final class OnKeySet {
    private final KeySet set = (KeySet) structure.create(fixed);

    @Operation
    public boolean add(@Param(name = "key") int key) {
      return set.add(key);
    }

    @Operation
    public boolean remove(@Param(name = "key") int key) {
      return set.remove(key);
    }

    @Operation
    public boolean contains(@Param(name = "key") int key) {
      return set.contains(key);
    }
  }

  @Param(name = "key", gen = IntGen.class, conf = "1:3")
  public static final class OnCounter {
    private final Counter counter = (Counter) structure.create(fixed);

    @Operation
    public void add(@Param(name = "key") int amount) {
      counter.add(amount);
    }

    @Operation
    public int get() {
      return counter.get();
    }
  }

  @Param(name = "key", gen = IntGen.class, conf = "1:3")
  public static final class OnTable {
    private final Table table = (Table) structure.create(fixed);

    @Operation
    public Integer putOne(@Param(name = "key") int key) {
      return table.put(key, 1);
    }

    @Operation
    public Integer putTwo(@Param(name = "key") int key) {
      return table.put(key, 2);
    }

    @Operation
    public Integer get(@Param(name = "key") int key) {
      return table.get(key);
    }

    @Operation
    public Integer remove(@Param(name = "key") int key) {
      return table.remove(key);
    }
  }
}
