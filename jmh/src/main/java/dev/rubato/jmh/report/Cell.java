package dev.rubato.jmh.report;

import dev.rubato.jmh.CostProfiler;
import java.util.Arrays;
import java.util.Objects;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** One thing to measure: a benchmark method, and JMH's options for it, each after a space. */
record Cell(Class<?> type, String method, String options) {
  static Cell of(Class<?> type, String method) {
    return new Cell(type, method, "");
  }

  Cell with(String parameter, Object value) {
    return with("-p " + parameter + "=" + value);
  }

  Cell with(String more) {
    return new Cell(type, method, options + " " + more);
  }

  /** The same work at ten times the size. Its calls are long, so it has few of them. */
  Cell tenfold() {
    return with("-f 1 -i 10").tenfoldSampledAlike();
  }

  /** The same work at ten times the size, with as many JVMs and iterations as before. */
  Cell tenfoldSampledAlike() {
    OperationsPerInvocation size =
        Arrays.stream(type.getMethods())
            .filter(candidate -> candidate.getName().equals(method))
            .map(benchmark -> benchmark.getAnnotation(OperationsPerInvocation.class))
            .filter(Objects::nonNull)
            .findAny()
            .orElse(type.getAnnotation(OperationsPerInvocation.class));
    return with("-opi " + 10 * size.value());
  }

  Options settings() throws CommandLineOptionException {
    return new OptionsBuilder()
        .parent(new CommandLineOptions(("\\." + arguments("$")).split(" ")))
        .addProfiler(CostProfiler.class)
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT)
        .build();
  }

  Figure measure() {
    try {
      RunResult run = new Runner(settings()).runSingle();
      return new Figure(
          run.getPrimaryResult().getScore(),
          run.getPrimaryResult().getScoreError(),
          run.getSecondaryResults().get(CostProfiler.CPU).getScore(),
          run.getSecondaryResults().get(CostProfiler.BYTES).getScore());
    } catch (RunnerException | CommandLineOptionException e) {
      throw new IllegalStateException("JMH could not measure " + this, e);
    }
  }

  private String arguments(String afterMethod) {
    return type.getSimpleName() + "." + method + afterMethod + options;
  }

  /** Its arguments on JMH's command line. */
  @Override
  public String toString() {
    return arguments("");
  }
}
