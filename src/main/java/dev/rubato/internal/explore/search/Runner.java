package dev.rubato.internal.explore.search;

import dev.rubato.internal.explore.load.Subject;
import dev.rubato.internal.explore.load.WovenCode;
import dev.rubato.internal.explore.model.MockModel;
import dev.rubato.internal.explore.model.Selection;
import dev.rubato.internal.explore.model.StepProbe;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.Settings;
import dev.rubato.internal.explore.run.Strategy;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Runs a subject's body, one execution after another. */
final class Runner {
  final WovenCode code;
  private final StepProbe probe;
  private volatile boolean isStopped;

  Runner(Subject subject) {
    code = new WovenCode(subject, Selection.weaverFor(subject.origin()));
    probe = new StepProbe(code);
  }

  /** Runs the body once, from fresh state. */
  Execution run(Settings settings, Strategy strategy, long seed, boolean traced) {
    if (isStopped) {
      throw new CancellationException();
    }
    probe.current = null;
    Callable<? extends @Nullable Object> body = code.freshBody(probe);
    Execution run = new Execution(code, settings, strategy, seed, traced);
    probe.current = run;
    run.run(MockModel.following(body, run));
    return run;
  }

  @Nullable Execution current() {
    return probe.current;
  }

  /** Ends the present execution at its next hook, and refuses more. Any thread may call this. */
  void stop() {
    isStopped = true;
    Execution run = current();
    if (run != null) {
      run.isOver = true;
    }
  }
}
