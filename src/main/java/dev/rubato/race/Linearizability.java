package dev.rubato.race;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.explore.linear.DeclaredOperation;
import dev.rubato.internal.explore.linear.ScenarioSubject;
import dev.rubato.internal.explore.load.BodySubject;
import dev.rubato.internal.explore.run.Settings;
import dev.rubato.internal.explore.search.ScenarioSearch;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A check that a concurrent structure is linearizable: that its operations, however they overlap,
 * give the results that they would give one at a time, in an order that keeps each call after those
 * that had returned when it began. Ruby has no equivalent.
 *
 * <pre>{@code
 * Races.linearizability(MyStack::new)
 *     .operation("push", List.of(1, 2), (stack, x) -> stack.push(x))
 *     .operation("pop", stack -> stack.pop())
 *     .action("clear", stack -> stack.clear())
 *     .check();
 * }</pre>
 *
 * <p>The structure is its own specification. Results are compared by {@code equals}, arrays and
 * collections by their elements, and exceptions by their class. An {@link Error} fails the check. A
 * call may wait for ever only where it would also wait alone, and other calls could let it through.
 *
 * <p>This object is immutable: each operation returns a new check.
 *
 * @param <S> the structure
 */
public final class Linearizability<S> {
  private static final String REPLAY = "replay(\"%s\") in place of check() or explore()";

  /**
   * An operation whose result is compared. Ruby has no equivalent.
   *
   * @param <S> the structure
   */
  @FunctionalInterface
  public interface Operation<S> extends Serializable {
    /** Calls the structure once. */
    @Nullable Object apply(S structure) throws Exception;
  }

  /**
   * An operation with an argument, whose result is compared. Ruby has no equivalent.
   *
   * @param <S> the structure
   * @param <A> the argument
   */
  @FunctionalInterface
  public interface OperationWith<S, A extends @Nullable Object> extends Serializable {
    /** Calls the structure once. */
    @Nullable Object apply(S structure, A argument) throws Exception;
  }

  /**
   * An operation without a result. Ruby has no equivalent.
   *
   * @param <S> the structure
   */
  @FunctionalInterface
  public interface Command<S> extends Serializable {
    /** Calls the structure once. */
    void apply(S structure) throws Exception;
  }

  /**
   * An operation with an argument and without a result. Ruby has no equivalent.
   *
   * @param <S> the structure
   * @param <A> the argument
   */
  @FunctionalInterface
  public interface CommandWith<S, A extends @Nullable Object> extends Serializable {
    /** Calls the structure once. */
    void apply(S structure, A argument) throws Exception;
  }

  private final Settings settings;
  private final BodySubject factory;
  private final List<DeclaredOperation> operations;

  Linearizability(Settings settings, BodySubject factory, List<DeclaredOperation> operations) {
    this.settings = settings;
    this.factory = factory;
    this.operations = operations;
  }

  /** Adds an operation, whose result or exception is compared. */
  @SuppressWarnings("unchecked") // A twin has the type of its original.
  public Linearizability<S> operation(String name, Operation<S> operation) {
    return with(name, List.of(), operation, (twin, on, _) -> ((Operation<S>) twin).apply((S) on));
  }

  /**
   * Adds an operation that is called with any of these arguments. For several parameters, pass
   * records.
   *
   * @throws IllegalArgumentException if there are no arguments
   */
  @SuppressWarnings("unchecked") // A twin has the type of its original.
  public <A extends @Nullable Object> Linearizability<S> operation(
      String name, List<A> arguments, OperationWith<S, A> operation) {
    return with(
        name,
        some(name, arguments),
        operation,
        (twin, on, argument) ->
            ((OperationWith<S, @Nullable Object>) twin).apply((S) on, argument));
  }

  /** Adds an operation of which only an exception is compared. */
  @SuppressWarnings("unchecked") // A twin has the type of its original.
  public Linearizability<S> action(String name, Command<S> action) {
    return with(
        name,
        List.of(),
        action,
        (twin, on, _) -> {
          ((Command<S>) twin).apply((S) on);
          return DeclaredOperation.NOTHING;
        });
  }

  /**
   * Adds an operation that is called with any of these arguments, and of which only an exception is
   * compared.
   *
   * @throws IllegalArgumentException if there are no arguments
   */
  @SuppressWarnings("unchecked") // A twin has the type of its original.
  public <A extends @Nullable Object> Linearizability<S> action(
      String name, List<A> arguments, CommandWith<S, A> action) {
    return with(
        name,
        some(name, arguments),
        action,
        (twin, on, argument) -> {
          ((CommandWith<S, @Nullable Object>) twin).apply((S) on, argument);
          return DeclaredOperation.NOTHING;
        });
  }

  /**
   * Searches for a scenario and a schedule that fail.
   *
   * @throws AssertionError if there is one, with its calls, steps and token in the message; or if
   *     part of the structure was uncontrolled
   * @throws IllegalArgumentException if a lambda captures something that cannot be copied, or a
   *     result cannot be compared
   * @throws IllegalStateException if there are no operations
   */
  public void check() {
    explore().assertPassed(settings.allowsUncontrolled);
  }

  /**
   * Searches as {@link #check} does, but returns what it found instead of throwing. The report is
   * never {@linkplain RaceReport#exhaustive exhaustive}, as there is always a longer scenario.
   */
  public RaceReport explore() {
    return new RaceReport(search().explore(), false, REPLAY);
  }

  /**
   * Runs the one scenario and schedule that a token names.
   *
   * @throws IllegalArgumentException if the token is mistyped, or the code has changed since
   */
  public RaceReport replay(String token) {
    return new RaceReport(search().replay(token), true, "replay(\"%s\")");
  }

  private ScenarioSearch search() {
    if (operations.isEmpty()) {
      throw new IllegalStateException(
          "There is nothing to check. Declare what the structure can do with operation() or action().");
    }
    return new ScenarioSearch(new ScenarioSubject(factory, operations), settings);
  }

  private Linearizability<S> with(
      String name,
      List<@Nullable Object> arguments,
      Object code,
      DeclaredOperation.Invoker invoker) {
    List<DeclaredOperation> all = new ArrayList<>(operations);
    all.add(
        new DeclaredOperation(
            requireNonNull(name, "name"), arguments, requireNonNull(code, "operation"), invoker));
    return new Linearizability<>(settings, factory, all);
  }

  private static List<@Nullable Object> some(String name, List<?> arguments) {
    if (arguments.isEmpty()) {
      throw new IllegalArgumentException(
          '"'
              + name
              + "\" has no arguments to choose from. List at least one, or leave the list out.");
    }
    return new ArrayList<@Nullable Object>(arguments);
  }
}
