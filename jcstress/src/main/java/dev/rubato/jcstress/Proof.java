package dev.rubato.jcstress;

import dev.rubato.GlobalLock;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.openjdk.jcstress.JCStress;
import org.openjdk.jcstress.Options;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.infra.collectors.DiskReadCollector;
import org.openjdk.jcstress.infra.collectors.InProcessCollector;
import org.openjdk.jcstress.infra.collectors.TestResult;
import org.openjdk.jcstress.infra.grading.GradingResult;
import org.openjdk.jcstress.infra.grading.ReportUtils;

/**
 * Runs jcstress with the given options, prints the outcomes as a table, and fails a run that proves
 * nothing.
 *
 * <p>jcstress fails on a forbidden outcome, but passes a case that it skipped or whose actors never
 * met. So here every case must have samples on each kind of {@link Threads}, and every outcome that
 * is marked interesting must have been seen.
 */
public final class Proof {
  private static final long MIN_SAMPLES = 100;

  private final List<String> faults = new ArrayList<>();

  private Proof() {}

  public static void main(String[] args) throws Exception {
    Options options = new Options(withAgent(args));
    if (!options.parse()) {
      System.exit(2);
    }
    JCStress jcstress = new JCStress(options);
    if (jcstress.getTests().isEmpty()) {
      throw new IllegalArgumentException("no case matches " + options.getTestFilter());
    }
    jcstress.run();

    List<String> faults = new Proof().judge(jcstress.getTests(), read(options.getResultFile()));
    faults.forEach(fault -> System.err.println("NOT PROVEN: " + fault));
    System.exit(faults.isEmpty() ? 0 : 1);
  }

  /** Every fork gets the agent, but it weaves only the cases that are about it. */
  private static String[] withAgent(String[] args) throws URISyntaxException {
    Path jar =
        Path.of(GlobalLock.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    String agent =
        "-javaagent:%s=stress,include=%s,include=%s"
            .formatted(jar, AgentIncrement.class.getName(), AgentIncrementInMutex.class.getName());
    return Stream.concat(Stream.of(args), Stream.of("-jvmArgsPrepend", agent))
        .toArray(String[]::new);
  }

  private static Map<String, TestResult> read(String file) throws Exception {
    InProcessCollector collector = new InProcessCollector();
    DiskReadCollector reader = new DiskReadCollector(file, collector);
    reader.dump();
    reader.close();
    Map<String, TestResult> results = new TreeMap<>();
    ReportUtils.mergedByName(collector.getTestResults()).forEach(r -> results.put(r.getName(), r));
    return results;
  }

  private List<String> judge(Collection<String> cases, Map<String, TestResult> results) {
    System.out.println("\n| Case | Outcome | Lock | No lock | Plain threads |");
    System.out.println("|---|---|--:|--:|--:|");
    for (String name : cases) {
      String shortName = name.substring(name.lastIndexOf('.') + 1);
      TestResult result = results.get(name);
      if (result == null) {
        faults.add(shortName + " did not run");
      } else {
        Collection<GradingResult> outcomes = result.grading().gradingResults.values();
        print(shortName, outcomes);
        check(shortName, outcomes);
      }
    }
    return faults;
  }

  private void check(String name, Collection<GradingResult> outcomes) {
    for (Threads threads : Threads.values()) {
      long samples = count(outcomes, threads);
      if (samples < MIN_SAMPLES) {
        faults.add("%s has only %d samples on %s threads".formatted(name, samples, threads));
      }
    }
    for (GradingResult outcome : outcomes) {
      if (outcome.expect == Expect.ACCEPTABLE_INTERESTING && outcome.count == 0) {
        faults.add("%s never showed [%s]: %s".formatted(name, outcome.id, outcome.description));
      }
    }
  }

  private static void print(String name, Collection<GradingResult> outcomes) {
    Map<String, List<GradingResult>> rows = new TreeMap<>();
    for (GradingResult outcome : outcomes) {
      rows.computeIfAbsent(outcome.description, _ -> new ArrayList<>()).add(outcome);
    }
    String label = name;
    for (var row : rows.entrySet()) {
      System.out.printf("| %s | %s |", label, row.getKey());
      for (Threads threads : Threads.values()) {
        System.out.printf(" %s |", cell(row.getValue(), threads));
      }
      System.out.println();
      label = "";
    }
  }

  private static String cell(Collection<GradingResult> row, Threads threads) {
    boolean forbidden = on(threads, row).anyMatch(outcome -> outcome.expect == Expect.FORBIDDEN);
    return (forbidden ? "%,d (forbidden)" : "%,d").formatted(count(row, threads));
  }

  private static long count(Collection<GradingResult> outcomes, Threads threads) {
    return on(threads, outcomes).mapToLong(outcome -> outcome.count).sum();
  }

  /** The id of an outcome that was never seen is still the pattern from its annotation. */
  private static Stream<GradingResult> on(Threads threads, Collection<GradingResult> outcomes) {
    return outcomes.stream()
        .filter(outcome -> outcome.id.startsWith(threads + ",") || outcome.id.startsWith(".*,"));
  }
}
