package dev.rubato.jmh.report;

import dev.rubato.jmh.CostProfiler;
import dev.rubato.jmh.TimerBenchmark;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Measures cells with JMH. */
record Meter(UnaryOperator<ChainedOptionsBuilder> overrides, int secondsAllowed) {
  static final Meter FULL = new Meter(options -> options, 90);

  /** Calls a benchmark once, which shows that it works and measures nothing. */
  static final Meter SMOKE =
      new Meter(
          options ->
              options
                  .forks(1)
                  .warmupIterations(0)
                  .measurementIterations(1)
                  .measurementTime(TimeValue.milliseconds(1)),
          FULL.secondsAllowed);

  Options settings(Cell cell) throws CommandLineOptionException {
    return overrides
        .apply(new OptionsBuilder().parent(new CommandLineOptions(cell.toString().split(" "))))
        .addProfiler(CostProfiler.class)
        .timeUnit(TimeUnit.NANOSECONDS)
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT)
        .build();
  }

  /** JMH's own limit only interrupts a benchmark, so this ends the JVM of one that hangs. */
  Figure measure(Cell cell) {
    CompletableFuture<Void> limit =
        CompletableFuture.runAsync(
            () -> ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly),
            CompletableFuture.delayedExecutor(secondsAllowed, TimeUnit.SECONDS));
    try {
      return figure(new Runner(settings(cell)).runSingle());
    } catch (RunnerException | CommandLineOptionException e) {
      String why = limit.isDone() ? " took over " + secondsAllowed + " s" : " failed";
      throw new IllegalStateException(cell + why, e);
    } finally {
      limit.cancel(false);
    }
  }

  private static Figure figure(RunResult run) {
    double cpu = run.getSecondaryResults().get(CostProfiler.CPU).getScore();
    double bytes = run.getSecondaryResults().get(CostProfiler.BYTES).getScore();
    Result<?> lateness = run.getSecondaryResults().get(TimerBenchmark.LATENESS);
    Result<?> time = run.getPrimaryResult();
    return lateness == null
        ? new Figure(time.getScore(), time.getScoreError(), cpu, bytes)
        : new Figure(lateness.getStatistics().getPercentile(50), Double.NaN, cpu, bytes);
  }
}
