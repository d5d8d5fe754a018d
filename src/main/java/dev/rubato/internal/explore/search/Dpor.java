package dev.rubato.internal.explore.search;

import dev.rubato.internal.explore.run.Candidates;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.History;
import dev.rubato.internal.explore.run.StepListener;
import dev.rubato.internal.explore.run.Strategy;
import dev.rubato.internal.explore.run.VirtualClock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * The systematic search: depth first, with dynamic partial-order reduction by source sets and sleep
 * sets (Abdulla, Aronis, Jonsson and Sagonas, 2014).
 *
 * <p>Each execution repeats the last one up to a choice that has an untried alternative. Whenever
 * two steps of different threads {@linkplain Conflicts conflict} and nothing else orders them, the
 * choice before the first gains an alternative that leads to the opposite order. So every order of
 * conflicting steps is run, and few others. Memory is one node for each step of the current
 * schedule.
 */
final class Dpor implements Strategy {
  /** Sets of threads are bit masks. A test with more threads or steps is left to sampling. */
  static final int MAX_THREADS = Long.SIZE;

  private static final int MAX_STEPS = 5_000;

  private final List<ChoicePoint> path = new ArrayList<>();
  private final Conflicts conflicts = new Conflicts(this::reverse, () -> this.depth);
  private final int[] firstSteps = new int[MAX_THREADS];
  private final @Nullable SplittableRandom shuffle;

  private List<ExploredThread> threads = List.of();
  private int depth;
  private int branch;
  private boolean recording = true;
  private boolean tooLarge;
  private @Nullable String divergence;

  /** Seeds other than zero search the same tree in other orders. */
  Dpor(long seed) {
    shuffle = seed == 0 ? null : new SplittableRandom(seed);
  }

  /** Tells whether the test is beyond this search, or has shown that it cannot be repeated. */
  boolean hasGivenUp() {
    return tooLarge || divergence != null;
  }

  /** Prepares the next execution, and returns false if none is left. */
  boolean advance() {
    while (!path.isEmpty()) {
      ChoicePoint node = path.getLast();
      node.asleep |= 1L << node.thread;
      long left = node.toTry & ~node.asleep;
      if (left != 0) {
        node.sleepers =
            Arrays.copyOf(
                node.sleepers, Long.SIZE - Long.numberOfLeadingZeros(node.enabled | node.asleep));
        node.sleepers[node.thread] = node.footprint;
        node.thread = Long.numberOfTrailingZeros(left);
        branch = node.index;
        depth = 0;
        recording = true;
        conflicts.rewind(branch);
        return true;
      }
      path.removeLast();
    }
    return false;
  }

  /** Estimates the share of the tree that has been searched, as if its branches were alike. */
  double progress() {
    double done = 0;
    double share = 1;
    for (ChoicePoint node : path) {
      share /= Long.bitCount(node.toTry);
      done += share * Long.bitCount(node.toTry & node.asleep);
    }
    return done + share;
  }

  @Override
  public ExploredThread choose(Candidates candidates, ExploredThread usual) {
    List<ExploredThread> enabled = candidates.enabled;
    ChoicePoint previous = conflicts.close();
    threads = candidates.all;
    ChoicePoint node = nextNode(enabled);
    if (node == null) {
      return usual;
    }
    if (depth > path.size() && !extend(node, previous, enabled, usual)) {
      stopRecording(candidates.clock);
      return usual;
    }
    ExploredThread chosen = threads.get(node.thread);
    if (node.index < branch && node.site != chosen.site) {
      diverge(History.difference(node.index, chosen, node.site, chosen.site));
      return usual;
    }
    for (int i = 0; i < enabled.size(); i++) {
      // Numbering what is about to be used lets sleep sets tell those cells apart.
      Cell target = enabled.get(i).target;
      if (target != null) {
        conflicts.uses(target);
      }
    }
    node.site = chosen.site;
    conflicts.begin(node, threads);
    return chosen;
  }

  @Override
  public ExploredThread pick(List<ExploredThread> waiters) {
    ChoicePoint node = nextNode(waiters);
    if (node == null) {
      return waiters.getFirst();
    }
    if (depth > path.size()) {
      node.isPick = true;
      node.toTry = node.enabled;
      node.thread = waiters.getFirst().id;
      path.add(node);
    }
    return ExploredThread.withId(node.thread, waiters, waiters.getFirst());
  }

  @Override
  public StepListener listener() {
    return conflicts;
  }

  @Override
  public void finished(Candidates left) {
    conflicts.close();
    if (recording && depth < path.size()) {
      diverge("it ended after " + depth + " steps, where it had gone on before");
    }
    stopRecording(left.clock);
  }

  /** Returns how the execution differed from an earlier one with the same choices, if it did. */
  @Nullable String divergence() {
    return divergence;
  }

  /**
   * Returns the node to repeat, or a new one that is not yet on the path, or null to run freely.
   */
  private @Nullable ChoicePoint nextNode(List<ExploredThread> options) {
    if (recording && (depth == MAX_STEPS || threads.size() > MAX_THREADS)) {
      tooLarge = true;
      recording = false;
      conflicts.abandon();
    }
    if (!recording) {
      return null;
    }
    long mask = 0;
    for (int i = 0; i < options.size(); i++) {
      mask |= 1L << options.get(i).id;
    }
    ChoicePoint node = depth < path.size() ? path.get(depth) : new ChoicePoint(depth);
    if (depth < path.size() && node.enabled != mask) {
      diverge("at step " + (depth + 1) + ", other threads could run than before");
      return null;
    }
    node.enabled = mask;
    depth++;
    return node;
  }

  /** Adds a node to the path, unless all that can follow it has been run in another order. */
  private boolean extend(
      ChoicePoint node,
      @Nullable ChoicePoint parent,
      List<ExploredThread> enabled,
      ExploredThread usual) {
    ChoicePoint last = parent;
    for (int i = path.size() - 1; last == null && i >= 0; i--) {
      last = path.get(i).isPick ? null : path.get(i);
    }
    if (last != null) {
      node.sleepers = last.sleepers;
      for (long rest = last.asleep; rest != 0; rest &= rest - 1) {
        Footprint sleeper = last.sleepers[Long.numberOfTrailingZeros(rest)];
        if (sleeper != null && sleeper.commutesWith(last.footprint)) {
          node.asleep |= Long.lowestOneBit(rest);
        }
      }
    }
    long awake = node.enabled & ~node.asleep;
    if (awake == 0) {
      depth--;
      return false;
    }
    ExploredThread preferred =
        shuffle == null ? usual : enabled.get(shuffle.nextInt(enabled.size()));
    node.thread =
        (awake & (1L << preferred.id)) != 0 ? preferred.id : Long.numberOfTrailingZeros(awake);
    node.toTry = 1L << node.thread;
    for (int i = 0; i < enabled.size(); i++) {
      // A timeout that is not taken now may vanish without ever showing up as a conflict.
      node.toTry |= enabled.get(i).isGivingUp ? 1L << enabled.get(i).id : 0;
    }
    path.add(node);
    return true;
  }

  /** Steps that were left waiting would have conflicted too, had they been taken. */
  private void stopRecording(VirtualClock clock) {
    if (!recording || threads.size() > MAX_THREADS) {
      tooLarge |= recording;
      return;
    }
    recording = false;
    for (ExploredThread thread : threads) {
      if (thread.waiting != null && !thread.hasEnded) {
        conflicts.leftWaiting(thread, thread.waiting, clock, depth);
      }
    }
  }

  private void diverge(String how) {
    divergence = how;
    recording = false;
    conflicts.abandon();
  }

  /**
   * Makes sure that the choice before {@code first} will try a thread that can begin the steps
   * which do not depend on {@code first}, followed by {@code second}.
   */
  private void reverse(ChoicePoint first, ChoicePoint second) {
    long seen = 0;
    long starters = 0;
    for (int i = first.index + 1; i <= second.index; i++) {
      ChoicePoint step = i == second.index ? second : path.get(i);
      long bit = 1L << step.thread;
      if (step.isPick || (seen & bit) != 0 || (step != second && step.follows(first))) {
        continue;
      }
      if (!followsAny(step, seen)) {
        starters |= bit;
      }
      seen |= bit;
      firstSteps[step.thread] = i;
    }
    // A sleeper can be among them, as footprints err towards waking. It would not be tried here.
    long possible = starters & first.enabled & ~first.asleep;
    if (possible == 0) {
      first.toTry |= first.enabled;
    } else if ((possible & first.toTry) == 0) {
      first.toTry |= Long.lowestOneBit(possible);
    }
  }

  private boolean followsAny(ChoicePoint step, long others) {
    for (long rest = others; rest != 0; rest &= rest - 1) {
      int other = Long.numberOfTrailingZeros(rest);
      if (other < step.clock.length && step.clock[other] > firstSteps[other]) {
        return true;
      }
    }
    return false;
  }
}
