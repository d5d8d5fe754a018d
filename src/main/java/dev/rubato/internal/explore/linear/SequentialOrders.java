package dev.rubato.internal.explore.linear;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.explore.linear.CallHistory.Entry;
import dev.rubato.internal.explore.linear.CallResult.Mark;
import dev.rubato.internal.explore.linear.Scenario.Call;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.Failure;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What the structure does when it gets its calls one at a time, which is its own specification.
 * Each order is run when a history first needs it, and kept in a tree.
 */
public final class SequentialOrders {
  /** How often one call may be needed to end another's wait, as with a latch. */
  private static final int MAX_REPEATS = 16;

  /** With how many of its arguments an operation is tried for that. */
  private static final int MAX_ARGUMENTS = 8;

  /** With how many sets of random numbers the results must agree. */
  private static final int SEEDS = 8;

  private static final String NOT_LINEARIZABLE = "not linearizable";

  /** The structure after some calls, and the result of the last. */
  private record State(List<Call> calls, @Nullable Object result, Map<Call, State> successors) {
    boolean hasReturned() {
      return !(result instanceof Mark mark) || mark == Mark.NOTHING;
    }
  }

  private final ScenarioSubject subject;
  private final LongFunction<Execution> runner;
  private final State initial = new State(List.of(), null, new HashMap<>());

  /** Takes a function that runs the subject once, with random numbers from a seed. */
  public SequentialOrders(ScenarioSubject subject, LongFunction<Execution> runner) {
    this.subject = subject;
    this.runner = runner;
  }

  /**
   * Returns the verdict on an execution, or null if it did what some order of its calls does. That
   * may be to wait for ever, as a {@code take} does on an empty queue.
   *
   * @param failure how the execution itself ended
   */
  public @Nullable Failure judge(CallHistory history, @Nullable Failure failure) {
    if (failure != null && failure.thrown() instanceof CallResult.Incomparable misuse) {
      throw new IllegalArgumentException(misuse.getMessage());
    }
    if (failure != null && (!isHang(failure) || history.pending.isEmpty())) {
      return failure;
    }
    if (explains(initial, history.finished, history.pending)) {
      return null;
    }
    String summary =
        "Not linearizable: no order of these calls, one at a time, gives their results.";
    return failure != null && explains(initial, history.finished, List.of())
        ? failure
        : new Failure(Failure.Kind.EXCEPTION, summary, null, NOT_LINEARIZABLE, Set.of());
  }

  /**
   * Adds to a verdict the table of calls, and what they give one at a time if they are at fault.
   */
  public Failure explain(Failure failure, CallHistory history) {
    Failure tabled = failure.withNote(history.table(subject.operations));
    if (!failure.signature().equals(NOT_LINEARIZABLE)) {
      return tabled;
    }
    CallHistory first = perform(history.calls(), 0);
    for (int seed = 0; seed < SEEDS; seed++) {
      Optional<String> change =
          perform(history.calls(), seed).firstDifference(first, subject.operations);
      if (change.isPresent()) {
        String summary =
            ("The results are not deterministic, so they cannot be compared: the same calls, one at a time, gave %s.\n"
                    + "Return only what the calls before decide, or declare the operation with action().")
                .formatted(change.get());
        return new Failure(
            Failure.Kind.NONDETERMINISM, summary, null, failure.signature(), Set.of());
      }
    }
    return first
        .firstDifference(history, subject.operations)
        .map(change -> tabled.withNote("The order in which they returned gives " + change + "."))
        .orElse(tabled);
  }

  /** A cycle of locks is never excused. */
  private static boolean isHang(Failure failure) {
    return failure.kind() == Failure.Kind.LIVELOCK
        || (failure.kind() == Failure.Kind.DEADLOCK && failure.culprits().isEmpty());
  }

  /** Tries as the next call each one that began before the first of those left had returned. */
  private boolean explains(State state, List<Entry> left, List<Entry> pending) {
    if (left.isEmpty()) {
      return pending.stream().allMatch(entry -> rightlyWaits(state, entry.call));
    }
    for (Entry entry : left) {
      if (entry.began < left.getFirst().returned) {
        List<Entry> rest = new ArrayList<>(left);
        rest.remove(entry);
        State next = after(state, entry.call, rest);
        if (next.result == Mark.UNKNOWN
            || (Objects.equals(next.result, entry.result) && explains(next, rest, pending))) {
          return true;
        }
      }
    }
    return false;
  }

  /**
   * Tells whether a call waits here by design. One that no other calls would let through is stuck,
   * on a lock that was never released, say.
   */
  private boolean rightlyWaits(State state, Call call) {
    if (after(state, call, List.of()).result != Mark.WAITS) {
      return false;
    }
    List<Call> all = new ArrayList<>();
    for (int operation = 0; operation < subject.operations.size(); operation++) {
      int variants = subject.operations.get(operation).variants();
      for (int i = 0; i < Math.min(variants, MAX_ARGUMENTS); i++) {
        all.add(new Call(operation, (call.argument() + i) % variants));
      }
    }
    return all.stream().anyMatch(other -> releases(state, List.of(other), call))
        || all.stream()
            .anyMatch(other -> releases(state, Collections.nCopies(MAX_REPEATS, other), call))
        || all.stream()
            .anyMatch(
                one -> all.stream().anyMatch(other -> releases(state, List.of(one, other), call)));
  }

  private boolean releases(State from, List<Call> others, Call waiting) {
    State state = from;
    for (Call other : others) {
      state = after(state, other, List.of());
      if (!state.hasReturned()) {
        return false;
      } else if (after(state, waiting, List.of()).hasReturned()) {
        return true;
      }
    }
    return false;
  }

  /** Returns the state after a call. Running the likely next ones too saves most executions. */
  private State after(State state, Call call, List<Entry> likely) {
    if (!state.successors.containsKey(call)) {
      List<Call> calls = new ArrayList<>(state.calls);
      calls.add(call);
      likely.forEach(entry -> calls.add(entry.call));
      CallHistory history = subject.prepare(Scenario.sequential(calls));
      Execution run = runner.apply(0);
      Failure failure = run.failure();
      Mark end = failure == null ? Mark.UNKNOWN : isHang(failure) ? Mark.WAITS : Mark.FAILS;
      State last = state;
      for (int i = state.calls.size(); i < calls.size() && last.hasReturned(); i++) {
        Object result = i < history.finished.size() ? history.finished.get(i).result : end;
        State next = new State(calls.subList(0, i + 1), result, new HashMap<>());
        last.successors.put(calls.get(i), next);
        last = next;
      }
    }
    return requireNonNull(state.successors.get(call));
  }

  private CallHistory perform(List<Call> calls, long seed) {
    CallHistory history = subject.prepare(Scenario.sequential(calls));
    var _ = runner.apply(seed);
    return history;
  }
}
