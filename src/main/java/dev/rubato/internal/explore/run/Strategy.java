package dev.rubato.internal.explore.run;

import java.util.List;

/** Makes the choices of an execution. */
public interface Strategy {
  /** Always makes the usual choice. */
  Strategy USUAL =
      new Strategy() {
        @Override
        public ExploredThread choose(Candidates candidates, ExploredThread usual) {
          return usual;
        }

        @Override
        public ExploredThread pick(List<ExploredThread> waiters) {
          return waiters.getFirst();
        }
      };

  /** Chooses who takes the next step, given the choice of a plain, fair scheduler. */
  ExploredThread choose(Candidates candidates, ExploredThread usual);

  /** Chooses which waiter a {@code notify} wakes. The usual choice is the first. */
  ExploredThread pick(List<ExploredThread> waiters);

  /**
   * Chooses whether a thread's wait or weak compare-and-set fails for no reason. To a token that is
   * a pick of the other thread.
   */
  default boolean flukes(ExploredThread thread, ExploredThread other) {
    return pick(List.of(thread, other)) == other;
  }

  /** Returns what is told the effects of each step. */
  default StepListener listener() {
    return StepListener.NONE;
  }

  /** The execution is over, and some of its threads may still be waiting. */
  default void finished(Candidates left) {}
}
