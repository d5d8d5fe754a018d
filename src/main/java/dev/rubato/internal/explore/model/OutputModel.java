package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.load.ThreadSafety;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.weave.Packages;
import dev.rubato.internal.weave.Probe;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Optional;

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

  /** Tells whether a call on this object may reach a listener, or add one. */
  static boolean isOutput(Object receiver, ThreadSafety kind) {
    return kind == ThreadSafety.LOG
        || (kind == ThreadSafety.PRIVATE
            && Packages.isLogging(ThreadSafety.jdkClassOf(receiver.getClass()).getName()));
  }

  static void use(Call call, boolean writes) {
    Execution run = call.run;
    if (run.version() == 1) {
      return;
    }
    if (call.name().matches("add\\w*(Appender|Handler|Filter)") && call.arguments.length > 0) {
      run.hearsOutput = true;
      removeAfterwards(call);
    }
    if (run.hearsOutput && writes) {
      call.hasStepped = true;
      call.step(cellOf(run));
    }
    call.worksOn(cellOf(run), call.hasStepped ? Mode.POKE : Mode.PEEK);
  }

  /** A logger outlives the execution, and would go on calling a listener that it was left with. */
  private static void removeAfterwards(Call call) {
    Object logger = call.receiver();
    Object listener = call.arguments[0];
    String name = "(remove|detach)" + call.name().substring("add".length());
    Optional<Method> remover =
        Arrays.stream(logger.getClass().getMethods())
            .filter(method -> method.getName().matches(name) && method.getParameterCount() == 1)
            .filter(method -> method.getParameterTypes()[0].isInstance(listener))
            .findAny();
    remover.ifPresent(
        method ->
            call.run.undo.add(
                () -> {
                  try {
                    method.invoke(logger, listener);
                  } catch (ReflectiveOperationException refused) {
                    call.gap("could not be undone for the next schedule: " + refused);
                  }
                }));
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
