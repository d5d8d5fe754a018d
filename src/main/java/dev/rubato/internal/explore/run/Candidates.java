package dev.rubato.internal.explore.run;

import static java.util.Comparator.comparingLong;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The threads that could take the next step, and the one that does if no strategy says otherwise. A
 * {@link Token} records only departures from that choice, so changing it changes the format.
 */
public final class Candidates {
  public final List<ExploredThread> enabled = new ArrayList<>();

  /** Every thread of the execution, by id. */
  public final List<ExploredThread> all;

  public final VirtualClock clock;

  /** The one that took the last step. */
  public @Nullable ExploredThread last;

  Candidates(List<ExploredThread> all, VirtualClock clock) {
    this.all = all;
    this.clock = clock;
  }

  /** Finds who can take the next step, by going on or by giving up a wait. */
  void find(boolean timersRun) {
    enabled.clear();
    for (int i = 0; i < all.size(); i++) {
      ExploredThread thread = all.get(i);
      Wait wait = thread.waiting;
      boolean canGoOn = wait == null ? thread.isReady : wait.isMet(thread);
      thread.isGivingUp =
          !canGoOn
              && wait != null
              && ((timersRun && clock.isDue(wait))
                  || (wait.isInterruptible && thread.isInterrupted()));
      if (canGoOn || thread.isGivingUp) {
        enabled.add(thread);
      }
    }
  }

  /**
   * Stays with the running thread until it waits or tires, and then goes round by id. Timers come
   * last, earliest first, unless the thread is tired and may be spinning until one fires.
   */
  ExploredThread usual(boolean takesTurns) {
    int lastId = last == null ? 0 : last.id;
    boolean movesOn = last != null && (last.isTired || takesTurns);
    ExploredThread best = enabled.getFirst();
    long bestRank = Long.MAX_VALUE;
    for (int i = 0; i < enabled.size(); i++) {
      ExploredThread thread = enabled.get(i);
      long rank = Math.floorMod(thread.id - lastId - (movesOn ? 1 : 0), all.size());
      Wait wait = thread.waiting;
      if (thread.isGivingUp
          && wait != null
          && !thread.isInterrupted()
          && !(movesOn && last != null && last.waiting == null)) {
        rank += all.size() + Math.min(wait.deadline, Long.MAX_VALUE / 2);
      }
      if (rank < bestRank) {
        bestRank = rank;
        best = thread;
      }
    }
    return best;
  }

  void keepLongestWaiting() {
    enabled.retainAll(
        List.of(Collections.min(enabled, comparingLong(thread -> thread.lastChosen))));
  }
}
