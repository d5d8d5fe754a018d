package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.load.ThreadSafety;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.weave.Probe;
import java.io.PrintStream;
import java.lang.reflect.Method;

/**
 * Loggers and the standard streams. Output for people is no step, so that a line more or less
 * leaves a token valid. Once the body listens to it, each call is a step and every order is tried.
 */
final class OutputModel {
  private OutputModel() {}

  /** Returns the one cell for all output, and for the locks that are taken on its way. */
  static Cell cellOf(Execution run) {
    return run.heap.cellFor(OutputModel.class);
  }

  static void use(Call call, MethodEffects effects) {
    Execution run = call.run;
    if (run.version() == 1) {
      return;
    }
    if (effects.addsListener) {
      run.hearsOutput = true;
      removeAfterwards(call);
    }
    if (run.hearsOutput && effects.mayWrite) {
      call.hasStepped = true;
      call.step(cellOf(run));
    }
    call.worksOn(cellOf(run), call.hasStepped ? Mode.POKE : Mode.PEEK);
  }

  /** A logger outlives the execution, and would go on calling a listener that it was left with. */
  private static void removeAfterwards(Call call) {
    Object logger = call.receiver();
    Object listener = call.arguments[0];
    if (listener == null) {
      return;
    }
    String name = "(remove|detach)" + call.name().substring("add".length());
    call.run.undo.add(
        () -> {
          try {
            for (Method method : logger.getClass().getMethods()) {
              if (method.getName().matches(name)
                  && method.getParameterCount() == 1
                  && method.getParameterTypes()[0].isInstance(listener)) {
                method.invoke(logger, listener);
                return;
              }
            }
            // Some loggers know their appenders only by name.
            Object key =
                ThreadSafety.jdkClassOf(listener.getClass()).getMethod("getName").invoke(listener);
            logger.getClass().getMethod("removeAppender", String.class).invoke(logger, key);
          } catch (ReflectiveOperationException refused) {
            call.gap("is not undone for the next schedule");
          }
        });
  }

  /** {@code System.setOut} and {@code System.setErr}. */
  static Object onRedirect(Call call) {
    PrintStream out = System.out;
    PrintStream err = System.err;
    call.run.hearsOutput = true;
    call.run.undo.add(
        call.name().equals("setOut") ? () -> System.setOut(out) : () -> System.setErr(err));
    return Probe.PROCEED;
  }
}
