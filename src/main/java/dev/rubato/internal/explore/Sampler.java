package dev.rubato.internal.explore;

import java.util.List;
import java.util.SplittableRandom;

/**
 * One random schedule. Each kind runs the actor of highest priority, and sets those its own way.
 */
abstract sealed class Sampler implements Strategy {
  final SplittableRandom random;

  private Sampler(long seed) {
    random = new SplittableRandom(seed);
  }

  /**
   * Returns the sampler for a turn of the rotation, given how long and wide schedules have been.
   */
  static Sampler forTurn(long turn, long seed, int steps, int actors) {
    long round = turn / 3;
    return switch ((int) (turn % 3)) {
      case 0 -> new Pos(seed);
      case 1 -> new Pct(seed, (int) (round % Pct.MAX_CHANGES) + 1, steps);
      default -> new BySite(seed, round % 2 == 0 ? 0 : actors);
    };
  }

  double priority(Actor actor) {
    return random.nextDouble();
  }

  abstract void chose(Actor actor, List<Actor> enabled);

  /** The actor may be spinning, so the others must get their turn. */
  abstract void demote(Actor actor, List<Actor> all);

  @Override
  public final Actor choose(Candidates candidates, Actor usual) {
    List<Actor> enabled = candidates.enabled;
    Actor best = usual;
    double highest = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < enabled.size(); i++) {
      Actor actor = enabled.get(i);
      if (actor.isTired && actor == candidates.last) {
        demote(actor, candidates.all);
      }
      if (Double.isNaN(actor.priority)) {
        actor.priority = priority(actor);
      }
      if (actor.priority > highest) {
        highest = actor.priority;
        best = actor;
      }
    }
    chose(best, enabled);
    return best;
  }

  @Override
  public final Actor pick(List<Actor> waiters) {
    return waiters.get(random.nextInt(waiters.size()));
  }

  /**
   * Probabilistic concurrency testing (Burckhardt, Kothari, Musuvathi and Nagarakatte, 2010): each
   * actor has a priority, and at a few random steps the running one drops below all others.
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
    void chose(Actor actor, List<Actor> enabled) {
      for (int change : changes) {
        if (change == step) {
          actor.priority = --lowest;
        }
      }
      step++;
    }

    @Override
    void demote(Actor actor, List<Actor> all) {
      actor.priority = --lowest;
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
    void chose(Actor actor, List<Actor> enabled) {
      for (int i = 0; i < enabled.size(); i++) {
        Actor other = enabled.get(i);
        if (other == actor || (other.target != null && other.target == actor.target)) {
          other.priority = Double.NaN;
        }
      }
    }

    @Override
    void demote(Actor actor, List<Actor> all) {
      actor.priority = random.nextDouble() * random.nextDouble();
    }
  }

  /**
   * Each instruction has a priority, so a hundred threads that run the same code pile up at the
   * same place as easily as one does. One actor may be set apart, with priorities of its own.
   */
  private static final class BySite extends Sampler {
    private final int outsider;
    private long salt;

    BySite(long seed, int actors) {
      super(seed);
      outsider = actors == 0 ? -1 : random.nextInt(actors);
      salt = random.nextLong();
    }

    @Override
    double priority(Actor actor) {
      long key =
          salt + 2L * (actor.site == null ? 0 : actor.site.key) + (actor.id == outsider ? 1 : 0);
      return new SplittableRandom(key).nextInt(1 << 20) + random.nextDouble();
    }

    @Override
    void chose(Actor actor, List<Actor> enabled) {
      actor.priority = Double.NaN;
    }

    @Override
    void demote(Actor actor, List<Actor> all) {
      salt = random.nextLong();
      all.forEach(each -> each.priority = Double.NaN);
    }
  }
}
