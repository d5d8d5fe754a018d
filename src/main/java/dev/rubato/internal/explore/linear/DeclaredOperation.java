package dev.rubato.internal.explore.linear;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One operation of the structure under test.
 *
 * @param arguments those to choose from, or empty if it takes none
 * @param code the user's lambda
 * @param invoker says how to call that lambda, or its twin
 */
public record DeclaredOperation(
    String name, List<@Nullable Object> arguments, Object code, Invoker invoker) {
  /** What an invoker returns for an operation that has no result. */
  public static final Object NOTHING = CallResult.Mark.NOTHING;

  /** Calls an operation's lambda. */
  @FunctionalInterface
  public interface Invoker {
    @Nullable Object invoke(Object code, Object structure, @Nullable Object argument)
        throws Exception;
  }

  /** Returns in how many ways the operation can be called. */
  int variants() {
    return Math.max(1, arguments.size());
  }

  String describe(int argument) {
    return name + "(" + (arguments.isEmpty() ? "" : CallResult.show(arguments.get(argument))) + ")";
  }
}
