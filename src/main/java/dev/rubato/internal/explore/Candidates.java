package dev.rubato.internal.explore;

import static java.util.Comparator.comparingLong;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The actors that could take the next step, and the one that does if no strategy says otherwise. A
 * {@link Token} records only departures from that choice, so changing it changes the format.
 */
final class Candidates {
  final List<Actor> enabled = new ArrayList<>();

  private final Execution run;

  Candidates(Execution run) {
    this.run = run;
  }

  /** Finds who can take the next step, by going on or by giving up a wait. */
  void find(boolean timersRun) {
    enabled.clear();
    for (int i = 0; i < run.actors.size(); i++) {
      Actor actor = run.actors.get(i);
      Wait wait = actor.waiting;
      boolean canGoOn = wait == null ? actor.isReady : wait.isMet(actor);
      actor.isGivingUp =
          !canGoOn
              && wait != null
              && ((timersRun && run.clock.isDue(wait))
                  || (wait.isInterruptible && actor.isInterrupted()));
      if (canGoOn || actor.isGivingUp) {
        enabled.add(actor);
      }
    }
  }

  /**
   * Stays with the running actor until it waits or tires, and then goes round by id. Timers come
   * last, earliest first, unless the actor is tired and may be spinning until one fires.
   */
  Actor usual(@Nullable Actor last, boolean takesTurns) {
    int lastId = last == null ? 0 : last.id;
    boolean movesOn = last != null && (last.isTired || takesTurns);
    Actor best = enabled.getFirst();
    long bestRank = Long.MAX_VALUE;
    for (int i = 0; i < enabled.size(); i++) {
      Actor actor = enabled.get(i);
      long rank = Math.floorMod(actor.id - lastId - (movesOn ? 1 : 0), run.actors.size());
      Wait wait = actor.waiting;
      if (actor.isGivingUp
          && wait != null
          && !actor.isInterrupted()
          && !(movesOn && last != null && last.waiting == null)) {
        rank += run.actors.size() + Math.min(wait.deadline, Long.MAX_VALUE / 2);
      }
      if (rank < bestRank) {
        bestRank = rank;
        best = actor;
      }
    }
    return best;
  }

  void keepLongestWaiting() {
    enabled.retainAll(List.of(Collections.min(enabled, comparingLong(actor -> actor.lastChosen))));
  }
}
