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

  /** Every actor of the execution, by id. */
  final List<Actor> all;

  final VirtualClock clock;

  /** The one that took the last step. */
  @Nullable Actor last;

  Candidates(List<Actor> all, VirtualClock clock) {
    this.all = all;
    this.clock = clock;
  }

  /** Finds who can take the next step, by going on or by giving up a wait. */
  void find(boolean timersRun) {
    enabled.clear();
    for (int i = 0; i < all.size(); i++) {
      Actor actor = all.get(i);
      Wait wait = actor.waiting;
      boolean canGoOn = wait == null ? actor.isReady : wait.isMet(actor);
      actor.isGivingUp =
          !canGoOn
              && wait != null
              && ((timersRun && clock.isDue(wait))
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
  Actor usual(boolean takesTurns) {
    int lastId = last == null ? 0 : last.id;
    boolean movesOn = last != null && (last.isTired || takesTurns);
    Actor best = enabled.getFirst();
    long bestRank = Long.MAX_VALUE;
    for (int i = 0; i < enabled.size(); i++) {
      Actor actor = enabled.get(i);
      long rank = Math.floorMod(actor.id - lastId - (movesOn ? 1 : 0), all.size());
      Wait wait = actor.waiting;
      if (actor.isGivingUp
          && wait != null
          && !actor.isInterrupted()
          && !(movesOn && last != null && last.waiting == null)) {
        rank += all.size() + Math.min(wait.deadline, Long.MAX_VALUE / 2);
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
