package dev.rubato.internal.explore.search;

import dev.rubato.internal.explore.run.Candidates;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.History;
import dev.rubato.internal.explore.run.Strategy;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Looks for a simpler schedule that fails in the same way. It sees a schedule as a list of
 * stretches, each some steps of one thread, and tries dropping and joining them.
 */
final class Shrinker {
  /** Bounds the effort, in steps, so that it is the same on every machine. */
  private static final long BUDGET = 600_000;

  private record Stretch(int thread, int steps) {}

  private final Function<Strategy, Execution> runner;
  private final String signature;
  private Execution best;
  private List<Stretch> stretches;
  private long spent;

  private Shrinker(Execution failed, Function<Strategy, Execution> runner) {
    this.runner = runner;
    this.signature = failed.signature();
    this.best = failed;
    this.stretches = stretchesOf(failed);
  }

  static Execution shrink(Execution failed, Function<Strategy, Execution> runner) {
    Shrinker shrinker = new Shrinker(failed, runner);
    Execution before;
    do {
      before = shrinker.best;
      shrinker.attempt(shrinker.stretches, null);
      shrinker.truncate();
      shrinker.dropThreads();
      shrinker.dropRanges();
      shrinker.join();
      shrinker.swap();
    } while (shrinker.best != before);
    return shrinker.best;
  }

  private void truncate() {
    for (int kept = 0; kept < stretches.size(); kept += 1 + kept / 4) {
      attempt(stretches.subList(0, kept));
    }
  }

  private void dropThreads() {
    for (int id = best.threads.size() - 1; id >= 0; id--) {
      int dropped = id;
      attempt(stretches.stream().filter(stretch -> stretch.thread != dropped).toList());
    }
  }

  private void dropRanges() {
    for (int width = Integer.highestOneBit(stretches.size()); width > 0; width /= 2) {
      for (int end = stretches.size();
          end >= width;
          end = Math.min(end - width, stretches.size())) {
        List<Stretch> candidate = new ArrayList<>(stretches);
        candidate.subList(end - width, end).clear();
        attempt(candidate);
      }
    }
  }

  /** Moves each stretch to the next of the same thread, or that one back to it. */
  private void join() {
    for (int first = 0; first < stretches.size(); first++) {
      int second = first + 1;
      while (second < stretches.size()
          && stretches.get(second).thread != stretches.get(first).thread) {
        second++;
      }
      if (second < stretches.size() && !attempt(moved(second, first + 1))) {
        attempt(moved(first, second - 1));
      }
    }
  }

  private void swap() {
    for (int second = 1; second < stretches.size(); second++) {
      attempt(moved(second, second - 1));
    }
  }

  private List<Stretch> moved(int from, int to) {
    List<Stretch> candidate = new ArrayList<>(stretches);
    candidate.add(to, candidate.remove(from));
    return candidate;
  }

  private boolean attempt(List<Stretch> candidate) {
    return attempt(candidate, best.history.fluke);
  }

  private boolean attempt(List<Stretch> candidate, History.@Nullable Choice fluke) {
    if (spent > BUDGET) {
      return false;
    }
    Execution run = runner.apply(new Following(candidate, best.history, fluke));
    spent += run.cost();
    if (!run.signature().equals(signature) || complexity(run) >= complexity(best)) {
      return false;
    }
    best = run;
    stretches = stretchesOf(run);
    return true;
  }

  /** Counts switches, and counts again those that a plain scheduler would not have made. */
  private static int complexity(Execution run) {
    return stretchesOf(run).size() + 2 * run.history.turns().size();
  }

  private static List<Stretch> stretchesOf(Execution run) {
    List<Stretch> stretches = new ArrayList<>();
    for (History.Choice choice : run.history.choices) {
      if (!choice.isPick()) {
        int thread = choice.thread().id;
        boolean continues = !stretches.isEmpty() && stretches.getLast().thread == thread;
        stretches.add(new Stretch(thread, continues ? stretches.removeLast().steps + 1 : 1));
      }
    }
    return stretches;
  }

  /** Follows the stretches as far as it can, skipping those whose thread cannot run. */
  private static final class Following implements Strategy {
    private final Iterator<Stretch> stretches;
    private final Iterator<ExploredThread> picks;
    private final History.@Nullable Choice fluke;
    private Stretch stretch = new Stretch(0, 0);
    private int taken;

    Following(List<Stretch> stretches, History original, History.@Nullable Choice fluke) {
      this.stretches = stretches.iterator();
      this.picks = original.picks.iterator();
      this.fluke = fluke;
    }

    @Override
    public ExploredThread choose(Candidates candidates, ExploredThread usual) {
      while (true) {
        ExploredThread wanted = ExploredThread.withId(stretch.thread, candidates.enabled, usual);
        if (wanted.id == stretch.thread && taken++ < stretch.steps) {
          return wanted;
        }
        if (!stretches.hasNext()) {
          taken = stretch.steps;
          return usual;
        }
        stretch = stretches.next();
        taken = 0;
      }
    }

    @Override
    public ExploredThread pick(List<ExploredThread> waiters) {
      ExploredThread first = waiters.getFirst();
      return picks.hasNext() ? ExploredThread.withId(picks.next().id, waiters, first) : first;
    }

    @Override
    public boolean flukes(ExploredThread thread, ExploredThread other) {
      return fluke != null && fluke.thread().id == thread.id && fluke.site() == thread.site;
    }
  }
}
