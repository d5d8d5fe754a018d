package dev.rubato.internal.explore.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.internal.explore.load.Subject;
import dev.rubato.internal.explore.load.Transplant;
import dev.rubato.internal.explore.run.Candidates;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Settings;
import dev.rubato.internal.explore.run.Strategy;
import dev.rubato.race.RaceComputation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Checks the reduced search against one that tries every choice. */
class ReductionTest {
  private static final Settings SETTINGS =
      new Settings()
          .with(
              changed -> {
                changed.maxSteps = 100_000;
                changed.detectsRaces = false;
              });

  /** Raise this for a longer run. */
  private static final int PROGRAMS = Integer.getInteger("programs", 100);

  private static final int MOST_SCHEDULES = 5_000;

  private final Switchable subject = new Switchable();
  private final Runner runner = new Runner(subject);

  @Test
  void reducedSearchGivesTheSameOutcomesAsBruteForce() {
    int compared = 0;
    for (long seed = Integer.getInteger("first", 0); compared < PROGRAMS; seed++) {
      subject.program = RandomProgram.of(seed, 2);
      BruteForce bruteForce = new BruteForce();
      Set<String> all = outcomes(bruteForce, bruteForce::advance);
      if (all != null) {
        compared++;
        for (Dpor dpor : List.of(new Dpor(0), new Dpor(seed + 1))) {
          assertThat(outcomes(dpor, dpor::advance))
              .as("%d: %s", seed, subject.program)
              .isEqualTo(all);
        }
      }
    }
  }

  @Test
  void samplingFindsNoOutcomeThatTheReducedSearchMissed() {
    int compared = 0;
    for (long seed = Integer.getInteger("first", 0); compared < PROGRAMS; seed++) {
      subject.program = RandomProgram.of(seed, 3);
      Dpor dpor = new Dpor(seed % 2 * seed);
      Set<String> all = outcomes(dpor, dpor::advance);
      compared += all == null ? 0 : 1;
      for (int turn = 0; all != null && turn < 300; turn++) {
        assertThat(outcome(Sampler.forTurn(turn, seed << 16 | turn, 30, 3)))
            .as("%d: %s", seed, subject.program)
            .isIn(all);
      }
    }
  }

  /** Returns null if the program has too many schedules. */
  private Set<String> outcomes(Strategy strategy, BooleanSupplier advance) {
    Set<String> outcomes = new TreeSet<>();
    for (int schedules = 0; schedules < MOST_SCHEDULES; schedules++) {
      outcomes.add(outcome(strategy));
      if (!advance.getAsBoolean()) {
        return outcomes;
      }
    }
    return null;
  }

  private String outcome(Strategy strategy) {
    Execution run = runner.run(SETTINGS, strategy, 0, false);
    assertThat(run.isInexact || runner.code.hasEscapes()).as("%s", subject.program).isFalse();
    if (strategy instanceof Dpor dpor) {
      assertThat(dpor.divergence()).as("%s", subject.program).isNull();
    }
    // Threads that threads start are numbered by the order in which that happens.
    return run.failure() == null
        ? (String) run.result
        : run.failure().signature()
            + run.threads.stream().limit(2).map(thread -> thread.hasEnded).toList();
  }

  /** Lets one woven loader serve every program. */
  private static final class Switchable implements Subject {
    RandomProgram program;

    @Override
    public Class<?> origin() {
      return RandomProgram.class;
    }

    @Override
    public Supplier<Body> load(ClassLoader woven) {
      return new Supplier<>() {
        RandomProgram original;
        Body body;

        @Override
        public Body get() {
          if (original != program) {
            original = program;
            Transplant transplant = new Transplant(woven);
            body = new Body(((RaceComputation<?>) transplant.copy(program))::compute, transplant);
          }
          return body;
        }
      };
    }
  }

  private static final class BruteForce implements Strategy {
    private record Choice(int taken, int options) {}

    private final List<Choice> path = new ArrayList<>();
    private int depth;

    boolean advance() {
      depth = 0;
      while (!path.isEmpty()) {
        Choice last = path.removeLast();
        if (last.taken + 1 < last.options) {
          return path.add(new Choice(last.taken + 1, last.options));
        }
      }
      return false;
    }

    @Override
    public ExploredThread choose(Candidates candidates, ExploredThread usual) {
      return pick(candidates.enabled);
    }

    @Override
    public ExploredThread pick(List<ExploredThread> options) {
      if (depth == path.size()) {
        path.add(new Choice(0, options.size()));
      }
      return options.get(path.get(depth++).taken);
    }
  }
}
