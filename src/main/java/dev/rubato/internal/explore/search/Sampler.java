package dev.rubato.internal.explore.search;

import dev.rubato.internal.explore.run.Candidates;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Strategy;
import java.util.List;
import java.util.SplittableRandom;

/**
 * One random schedule. Each kind runs the thread of highest priority, and sets those its own way.
 */
abstract sealed class Sampler implements Strategy {
  final SplittableRandom random;

  /** One chance of a fluke in this many is taken, so that some schedules save it for a late one. */
  private final int flukeOdds;

  private Sampler(long seed) {
    random = new SplittableRandom(seed);
    flukeOdds = 2 << Math.floorMod(seed, 8);
  }

  /**
   * Returns the sampler for a turn of the rotation, given how long and wide schedules have been.
   */
  static Sampler forTurn(long turn, long seed, int steps, int threads) {
    long round = turn / 3;
    return switch ((int) (turn % 3)) {
      case 0 -> new Pos(seed);
      case 1 -> new Pct(seed, (int) (round % Pct.MAX_CHANGES) + 1, steps);
      default -> new BySite(seed, round % 2 == 0 ? 0 : threads);
    };
  }

  /** As {@link #forTurn}, for a few short threads, where most bugs need one or two switches. */
  static Sampler forShortThreads(long turn, long seed, int steps) {
    int kind = (int) (turn % 6);
    return kind == 5 ? new Pos(seed) : new Pct(seed, 1 + kind / 2, steps);
  }

  double priority(ExploredThread thread) {
    return random.nextDouble();
  }

  abstract void chose(ExploredThread thread, List<ExploredThread> enabled);

  /** The thread may be spinning, so the others must get their turn. */
  abstract void demote(ExploredThread thread, List<ExploredThread> all);

  @Override
  public final ExploredThread choose(Candidates candidates, ExploredThread usual) {
    List<ExploredThread> enabled = candidates.enabled;
    ExploredThread best = usual;
    double highest = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < enabled.size(); i++) {
      ExploredThread thread = enabled.get(i);
      if (thread.isTired && thread == candidates.last) {
        demote(thread, candidates.all);
      }
      if (Double.isNaN(thread.priority)) {
        thread.priority = priority(thread);
      }
      if (thread.priority > highest) {
        highest = thread.priority;
        best = thread;
      }
    }
    chose(best, enabled);
    return best;
  }

  @Override
  public final ExploredThread pick(List<ExploredThread> waiters) {
    return waiters.get(random.nextInt(waiters.size()));
  }

  @Override
  public final boolean flukes(ExploredThread thread, ExploredThread other) {
    return random.nextInt(flukeOdds) == 0;
  }

  /**
   * Probabilistic concurrency testing (Burckhardt, Kothari, Musuvathi and Nagarakatte, 2010): each
   * thread has a priority, and at a few random steps the running one drops below all others.
   */
  private static final class Pct extends Sampler {
    static final int MAX_CHANGES = 4;

    private final int[] changes;
    private int step;
    private int lowest;

    Pct(long seed, int changeCount, int steps) {
      super(seed);
      changes = new int[changeCount];
      for (int i = 0; i < changeCount; i++) {
        changes[i] = random.nextInt(steps + 1);
      }
    }

    @Override
    void chose(ExploredThread thread, List<ExploredThread> enabled) {
      for (int change : changes) {
        if (change == step) {
          thread.priority = --lowest;
        }
      }
      step++;
    }

    @Override
    void demote(ExploredThread thread, List<ExploredThread> all) {
      thread.priority = --lowest;
    }
  }

  /** Stops one thread after some steps, for as long as any other can run. */
  static final class Pause extends Sampler {
    private final String victim;
    private int stepsLeft;

    Pause(long seed, String victim, int steps) {
      super(seed);
      this.victim = victim;
      this.stepsLeft = steps;
    }

    boolean hasPaused() {
      return stepsLeft <= 0;
    }

    @Override
    double priority(ExploredThread thread) {
      return thread.face.getName().equals(victim) ? 1 : random.nextDouble();
    }

    @Override
    void chose(ExploredThread thread, List<ExploredThread> enabled) {
      if (thread.priority == 1 && --stepsLeft == 0) {
        thread.priority = -1;
      }
    }

    @Override
    void demote(ExploredThread thread, List<ExploredThread> all) {
      thread.priority =
          all.stream().mapToDouble(each -> each.priority).filter(Double::isFinite).min().orElse(0)
              - 1;
    }
  }

  /**
   * Partial-order sampling (Yuan, Yang and Gu, 2018): each pending step has a priority, which is
   * drawn again when another step uses its cell.
   */
  private static final class Pos extends Sampler {
    Pos(long seed) {
      super(seed);
    }

    @Override
    void chose(ExploredThread thread, List<ExploredThread> enabled) {
      for (int i = 0; i < enabled.size(); i++) {
        ExploredThread other = enabled.get(i);
        if (other == thread || (other.target != null && other.target == thread.target)) {
          other.priority = Double.NaN;
        }
      }
    }

    @Override
    void demote(ExploredThread thread, List<ExploredThread> all) {
      thread.priority = random.nextDouble() * random.nextDouble();
    }
  }

  /**
   * Each instruction has a priority, so a hundred threads that run the same code pile up at the
   * same place as easily as one does. One thread may be set apart, with priorities of its own.
   */
  private static final class BySite extends Sampler {
    private final int outsider;
    private long salt;

    BySite(long seed, int threads) {
      super(seed);
      outsider = threads == 0 ? -1 : random.nextInt(threads);
      salt = random.nextLong();
    }

    @Override
    double priority(ExploredThread thread) {
      long key =
          salt + 2L * (thread.site == null ? 0 : thread.site.key) + (thread.id == outsider ? 1 : 0);
      return new SplittableRandom(key).nextInt(1 << 20) + random.nextDouble();
    }

    @Override
    void chose(ExploredThread thread, List<ExploredThread> enabled) {
      thread.priority = Double.NaN;
    }

    @Override
    void demote(ExploredThread thread, List<ExploredThread> all) {
      salt = random.nextLong();
      all.forEach(each -> each.priority = Double.NaN);
    }
  }
}
