package dev.rubato.internal.explore.linear;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.explore.linear.CallHistory.Entry;
import dev.rubato.internal.explore.linear.Scenario.Call;
import dev.rubato.internal.explore.load.BodySubject;
import dev.rubato.internal.explore.load.Subject;
import dev.rubato.internal.explore.load.Transplant;
import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Wait;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A structure and its operations, as a body that performs one scenario after another.
 *
 * <p>Two schedules that differ only in whether one call returned before another began are the same
 * to the structure, but not to its callers. So each thread has a cell that it writes when a call
 * returns and that the others read when one begins, which makes the systematic search try both. The
 * race detector does not hear of these cells, as they order nothing in the real program.
 */
public final class ScenarioSubject implements Subject {
  /** A call of the main thread's may spin for ever, and in many schedules. */
  private static final int SOLO_TURNS = 10_000;

  public final List<DeclaredOperation> operations;
  private final BodySubject factory;
  private final BitSet hasReturned = new BitSet();
  private final Map<Integer, String> lastThrown = new TreeMap<>();
  private CallHistory next = new CallHistory(Scenario.sequential(List.of()));

  /** Takes the body that makes a structure. */
  public ScenarioSubject(BodySubject factory, List<DeclaredOperation> operations) {
    this.factory = factory;
    this.operations = operations;
  }

  /** Sets what the next execution performs, and returns the history that it will fill in. */
  public CallHistory prepare(Scenario scenario) {
    next = new CallHistory(scenario);
    return next;
  }

  /** Lists the operations that have done nothing but throw, and so have hardly been checked. */
  public List<String> alwaysThrowing() {
    return lastThrown.keySet().stream()
        .filter(index -> !hasReturned.get(index))
        .map(index -> operations.get(index).name() + " (" + lastThrown.get(index) + ")")
        .toList();
  }

  @Override
  public Class<?> origin() {
    return factory.origin();
  }

  @Override
  public Supplier<Body> load(ClassLoader woven) {
    Twins first = new Twins(woven);
    return () -> {
      Twins twins = first.transplant.hasCopiedState() ? new Twins(woven) : first;
      return new Body(new Performance(twins, next), twins.transplant);
    };
  }

  /** The user's lambdas and arguments among the woven classes. */
  private final class Twins {
    final Transplant transplant;
    final Callable<? extends @Nullable Object> maker;
    final List<Object> code = new ArrayList<>();
    final List<List<@Nullable Object>> arguments = new ArrayList<>();
    final List<@Nullable Object> allArguments = new ArrayList<>();

    Twins(ClassLoader woven) {
      transplant = new Transplant(woven);
      maker = factory.asCallable().apply(requireNonNull(transplant.copy(factory.body())));
      for (DeclaredOperation operation : operations) {
        code.add(requireNonNull(transplant.copy(operation.code())));
        arguments.add(
            operation.arguments().stream().<@Nullable Object>map(transplant::copy).toList());
        allArguments.addAll(arguments.getLast());
      }
    }
  }

  private final class Performance implements Callable<@Nullable Void> {
    private final Twins twins;
    private final CallHistory history;
    private final List<List<Call>> parts;
    private final List<Cell> returns = new ArrayList<>();

    Performance(Twins twins, CallHistory history) {
      this.twins = twins;
      this.history = history;
      this.parts = history.scenario.parts();
    }

    @Override
    public @Nullable Void call() throws Exception {
      Caller main = requireNonNull(Caller.current());
      Execution run = main.run();
      Object structure = requireNonNull(twins.maker.call(), "the factory returned null");
      run.soloTurns = SOLO_TURNS;
      perform(run, structure, 0, parts.getFirst());
      List<ExploredThread> threads = new ArrayList<>();
      for (int i = 1; i < parts.size() - 1; i++) {
        int column = i;
        returns.add(new Cell("returns", null));
        Thread face = new Thread(CallHistory.threadName(column));
        face.setDaemon(false);
        threads.add(
            run.spawn(face, false, () -> perform(run, structure, column, parts.get(column))));
      }
      for (ExploredThread thread : threads) {
        Wait wait = new Wait("waits for the end of", thread, () -> thread.hasEnded);
        run.scheduler.await(main.thread(), null, thread.life, wait);
        run.memory.awaited(main.thread(), thread.life, wait);
        run.noteJoin(main.thread(), thread);
      }
      perform(run, structure, 0, parts.getLast());
      return null;
    }

    /** Makes the calls of a column of the table, where the main thread's is the first. */
    private void perform(Execution run, Object structure, int column, List<Call> calls) {
      ExploredThread self = run.self();
      for (int i = 0; i < calls.size(); i++) {
        if (column > 0) {
          if (i > 0) {
            run.scheduler.step(self, null, null);
          }
          returns.forEach(cell -> run.listener.touched(cell, false));
        }
        Entry entry = history.begin(calls.get(i), column);
        if (run.trace.isOn(self)) {
          run.trace.add(self, null, entry.describe(operations) + ":");
        }
        Object result = invoke(self, structure, entry.call);
        run.scheduler.abortIfOver(self); // Unwinding may have made the call return.
        history.end(entry, result);
        self.spin.hadEffect();
        if (column > 0) {
          run.listener.touched(returns.get(column - 1), true);
        }
      }
    }

    private @Nullable Object invoke(ExploredThread self, Object structure, Call call) {
      DeclaredOperation operation = operations.get(call.operation());
      List<@Nullable Object> arguments = twins.arguments.get(call.operation());
      Object argument = arguments.isEmpty() ? null : arguments.get(call.argument());
      Object value;
      try {
        value = operation.invoker().invoke(twins.code.get(call.operation()), structure, argument);
      } catch (Exception thrown) {
        lastThrown.put(call.operation(), thrown.getClass().getName());
        return CallResult.ofThrown(thrown);
      }
      hasReturned.set(call.operation());
      CallResult result =
          new CallResult(
              operation.name(), structure, twins.allArguments, origin().getClassLoader());
      return self.<@Nullable Object>atomically(() -> result.of(value));
    }
  }
}
