package dev.rubato.internal.explore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.race.RaceComputation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;

/** Checks the reduced search against one that tries every choice. */
class ReductionTest {
  private static final Settings SETTINGS = new Settings(0, 100_000, 0, Duration.ofSeconds(1), false, false, Set.of());

  /** Set these higher for a longer run. */
  private static final int PROGRAMS = Integer.getInteger("programs", 150);

  private static final int MOST_SCHEDULES = Integer.getInteger("schedules", 5_000);

  @Test
  void reducedSearchGivesTheSameOutcomesAsBruteForce() {
    Switchable subject = new Switchable();
    Program program = new Program(subject);
    long reduced = 0;
    long all = 0;
    int compared = 0;
    for (long seed = Integer.getInteger("first", 0); compared < PROGRAMS; seed++) {
      subject.program = RandomProgram.of(seed);
      Set<String> expected = new TreeSet<>();
      BruteForce bruteForce = new BruteForce();
      int schedules = 0;
      do {
        expected.add(outcome(program, bruteForce));
      } while (++schedules < MOST_SCHEDULES && bruteForce.advance());

      for (long order : new long[] {0, seed + 1}) {
        Set<String> actual = new TreeSet<>();
        Dpor dpor = new Dpor(order);
        do {
          actual.add(outcome(program, dpor));
          reduced += schedules < MOST_SCHEDULES && order == 0 ? 1 : 0;
        } while (dpor.advance());
        assertThat(dpor.hasGivenUp()).as("gave up on %d: %s", seed, dpor.divergence()).isFalse();
        assertThat(actual).as("program %d in order %d: %s", seed, order, subject.program).containsAll(expected);
        if (schedules < MOST_SCHEDULES) {
          assertThat(actual).as("program %d: %s", seed, subject.program).isEqualTo(expected);
        }
      }
      if (schedules < MOST_SCHEDULES) {
        compared++;
        all += schedules;
      }
    }
    assertThat(program.escapes()).isEmpty();
    assertThat(reduced).isLessThan(all / 10);
  }

  private static String outcome(Program program, Strategy strategy) {
    Execution run = program.run(SETTINGS, strategy, 0, false);
    assertThat(run.isInexact).isFalse();
    return run.failure() == null ? (String) run.result : run.failure().summary();
  }

  /** Lets one woven loader serve every program. */
  private static final class Switchable implements Subject {
    RandomProgram program;

    @Override
    public Class<?> origin() {
      return RandomProgram.class;
    }

    @Override
    public Instance load(ClassLoader woven) {
      return new Instance() {
        RandomProgram original;
        RaceComputation<?> twin;

        @Override
        public Callable<?> fresh() {
          if (original != program) {
            original = program;
            twin = (RaceComputation<?>) new Transplant(woven).copy(program);
          }
          return twin::compute;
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
    public Actor choose(List<Actor> enabled, Actor usual) {
      return pick(enabled);
    }

    @Override
    public Actor pick(List<Actor> options) {
      if (depth == path.size()) {
        path.add(new Choice(0, options.size()));
      }
      return options.get(path.get(depth++).taken);
    }
  }
}
