package dev.rubato.internal.explore.search;

import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/**
 * Gives a search a carrier thread of its own, since the caller may be virtual or hold monitors. The
 * caller watches meanwhile, so that a step which never ends is reported instead of hanging.
 */
final class Driver {
  private static final int PATIENCE_SECONDS = 10;

  private Driver() {}

  /**
   * Returns what the search finds, or else what {@code stuck} gives.
   *
   * @throws CancellationException if the caller is interrupted, whose flag then stays set
   */
  static Findings run(Runner runner, Supplier<Findings> search, Supplier<Findings> stuck) {
    if (Caller.current() != null) {
      throw new IllegalStateException(
          "A race test cannot start another. Call Races from an ordinary test.");
    }
    FutureTask<Findings> task = new FutureTask<>(search::get);
    Thread.ofPlatform()
        .name("rubato-explorer")
        .daemon()
        .inheritInheritableThreadLocals(false)
        .start(task);
    try {
      Execution watched = null;
      long progress = -1;
      int idleLooks = 0;
      while (true) {
        try {
          return task.get(1, TimeUnit.SECONDS);
        } catch (TimeoutException stillRunning) {
          Execution run = runner.current();
          boolean isUnchanged = run != null && run == watched && run.scheduler.steps() == progress;
          idleLooks = isUnchanged ? idleLooks + 1 : 0;
          if (run != null && idleLooks >= PATIENCE_SECONDS && !isDebugged()) {
            run.abandon(describeStuck(run));
            return stuck.get();
          }
          watched = run;
          progress = run == null ? -1 : run.scheduler.steps();
        }
      }
    } catch (ExecutionException e) {
      throw Failures.sneak(e.getCause() == null ? e : e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("the search for races was interrupted");
    } finally {
      if (!task.isDone()) {
        runner.stop();
      }
    }
  }

  private static String describeStuck(Execution run) {
    ExploredThread thread = run.scheduler.running();
    Object site =
        thread == null ? null : thread.callSite() != null ? thread.callSite() : thread.site;
    return "a step has not ended after ten seconds, in a call that keeps its thread busy or blocked: "
        + (thread == null ? "main" : thread.name())
        + (site == null ? "" : " at " + site);
  }

  /** A breakpoint looks just like a step that is stuck. */
  private static boolean isDebugged() {
    List<String> arguments =
        ProcessHandle.current().info().arguments().map(Arrays::asList).orElse(List.of());
    return arguments.stream().anyMatch(argument -> argument.contains("jdwp"));
  }
}
