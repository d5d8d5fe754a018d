package dev.rubato.internal.explore.search;

import dev.rubato.internal.explore.load.Subject;
import dev.rubato.internal.explore.load.WovenCode;
import dev.rubato.internal.explore.model.MockModel;
import dev.rubato.internal.explore.model.Selection;
import dev.rubato.internal.explore.model.StepProbe;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.Failure;
import dev.rubato.internal.explore.run.Settings;
import dev.rubato.internal.explore.run.Strategy;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Runs a subject's body, one execution after another. */
class Runner {
  private static final long CLEAN_UP_STEPS = 100_000;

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
    if (body instanceof Subject.Tidy untidy && !untidy.isTidy()) {
      tidy(untidy, run);
    }
    return run;
  }

  /**
   * Woven code cannot go on in an execution that is over, so the clean-up gets others, on the same
   * objects. There every lock is free and every thread gone. Whatever goes wrong is ignored, and
   * ends only that part of the clean-up.
   */
  private void tidy(Subject.Tidy body, Execution ended) {
    Failure failure = ended.failure();
    Throwable cause = failure == null ? null : failure.cause();
    Settings brief = ended.settings.with(changed -> changed.maxSteps = CLEAN_UP_STEPS);
    while (!body.isTidy()) {
      Execution run = new Execution(code, brief, Strategy.USUAL, ended.seed, false);
      probe.current = run;
      run.run(
          () -> {
            body.tidy(cause);
            return null;
          });
    }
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
