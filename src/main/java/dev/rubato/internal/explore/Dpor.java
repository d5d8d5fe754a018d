package dev.rubato.internal.explore;

import dev.rubato.internal.weave.Site;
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
 * two steps of different actors conflict and nothing else orders them, the choice before the first
 * gains an alternative that leads to the opposite order. So every order of conflicting steps is
 * run, and few others. Memory is one node for each step of the current schedule.
 */
final class Dpor implements Strategy {
  /** Sets of actors are bit masks. A test with more actors or steps is left to sampling. */
  private static final int MAX_ACTORS = Long.SIZE;

  private static final int MAX_STEPS = 5_000;

  /** The steps of this execution that last used a cell. */
  static final class Uses {
    /** Given in order of first use, and so the same in executions that begin alike. */
    final int number;

    @Nullable Node write;
    @Nullable Node lock;
    final List<Node> reads = new ArrayList<>(0);

    Uses(int number) {
      this.number = number;
    }
  }

  /** A choice, and the step that followed it. */
  static final class Node {
    final int index;

    /** True for the choice of a waiter, which happens inside the step before it. */
    boolean isPick;

    int actor;
    @Nullable Site site;
    long enabled;
    long toTry;

    /** Those whose next step has been tried here, or earlier with nothing relevant since. */
    long asleep;

    @Nullable Footprint[] sleepers = new Footprint[0];
    Footprint footprint = new Footprint(0);

    /** For each actor, one more than the index of its last step that must precede this one. */
    int[] clock = new int[0];

    Node(int index) {
      this.index = index;
    }

    boolean follows(Node earlier) {
      return earlier.actor < clock.length && clock[earlier.actor] > earlier.index;
    }
  }

  private final List<Node> path = new ArrayList<>();
  private final List<Node> races = new ArrayList<>();
  private final @Nullable Node[] lastSteps = new Node[MAX_ACTORS];
  private final List<List<Node>> enablers = new ArrayList<>();
  private final int[] firstSteps = new int[MAX_ACTORS];
  private final @Nullable SplittableRandom shuffle;

  /** The step being taken. It is null before the first, and once recording has stopped. */
  private @Nullable Node open;

  private @Nullable Node lastGlobal;
  private List<Actor> actors = List.of();
  private int depth;
  private int branch;
  private int firstAfterIdling = -1;
  private int cells;
  private boolean recording = true;
  private boolean tooLarge;
  private @Nullable String divergence;

  /** Seeds other than zero search the same tree in other orders. */
  Dpor(long seed) {
    shuffle = seed == 0 ? null : new SplittableRandom(seed);
    for (int i = 0; i < MAX_ACTORS; i++) {
      enablers.add(new ArrayList<>());
    }
  }

  /** Tells whether the test is beyond this search, or has shown that it cannot be repeated. */
  boolean hasGivenUp() {
    return tooLarge || divergence != null;
  }

  /** Prepares the next execution, and returns false if none is left. */
  boolean advance() {
    while (!path.isEmpty()) {
      Node node = path.getLast();
      node.asleep |= 1L << node.actor;
      long left = node.toTry & ~node.asleep;
      if (left != 0) {
        node.sleepers =
            Arrays.copyOf(
                node.sleepers, Long.SIZE - Long.numberOfLeadingZeros(node.enabled | node.asleep));
        node.sleepers[node.actor] = node.footprint;
        node.actor = Long.numberOfTrailingZeros(left);
        branch = node.index;
        rewind();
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
    for (Node node : path) {
      share /= Long.bitCount(node.toTry);
      done += share * Long.bitCount(node.toTry & node.asleep);
    }
    return done + share;
  }

  @Override
  public Actor choose(List<Actor> enabled, Actor usual) {
    Node previous = open;
    close();
    actors = usual.run.actors;
    Node node = nextNode(enabled);
    if (node == null) {
      return usual;
    }
    if (depth > path.size() && !extend(node, previous, enabled, usual)) {
      stopRecording();
      return usual;
    }
    Actor chosen = actors.get(node.actor);
    if (node.index < branch && node.site != chosen.site) {
      diverge(History.difference(node.index, chosen, node.site, chosen.site));
      return usual;
    }
    for (int i = 0; i < enabled.size(); i++) {
      // Numbering what is about to be used lets sleep sets tell those cells apart.
      Cell target = enabled.get(i).target;
      if (target != null) {
        uses(target);
      }
    }
    node.site = chosen.site;
    begin(node);
    return chosen;
  }

  @Override
  public Actor pick(List<Actor> waiters) {
    Node node = nextNode(waiters);
    if (node == null) {
      return waiters.getFirst();
    }
    if (depth > path.size()) {
      node.isPick = true;
      node.toTry = node.enabled;
      node.actor = waiters.getFirst().id;
      path.add(node);
    }
    return actors.get(node.actor);
  }

  @Override
  public void touched(Cell cell, boolean writes) {
    Node step = open;
    if (step == null) {
      return;
    }
    Uses uses = uses(cell);
    step.footprint.add(uses.number, writes);
    if (writes) {
      for (int i = uses.reads.size() - 1; i >= 0; i--) {
        conflict(uses.reads.get(i), step);
      }
      uses.reads.clear();
    } else {
      uses.reads.add(step);
    }
    conflict(uses.write, step);
    if (writes) {
      uses.write = step;
    }
  }

  @Override
  public void locked(Cell lock, boolean waited) {
    Node step = open;
    if (step == null) {
      return;
    }
    Uses uses = uses(lock);
    if (waited) {
      // It cannot come before the unlocking alone, only before the whole critical section.
      conflict(uses.lock, step);
      followed(lock);
    }
    touched(lock, true);
    uses.lock = step;
  }

  @Override
  public void followed(Cell cell) {
    if (open != null) {
      order(uses(cell).write, open);
    }
  }

  @Override
  public void enabled(Actor actor) {
    if (open != null && actor.id < MAX_ACTORS) {
      enablers.get(actor.id).add(open);
    }
  }

  @Override
  public void touchedEverything() {
    if (open != null) {
      open.footprint.addEverything();
    }
  }

  @Override
  public void idled() {
    close();
    firstAfterIdling = depth;
  }

  @Override
  public void finished(List<Actor> all) {
    close();
    if (recording && depth < path.size()) {
      diverge("it ended after " + depth + " steps, where it had gone on before");
    }
    stopRecording();
  }

  @Override
  public @Nullable String divergence() {
    return divergence;
  }

  private void rewind() {
    Arrays.fill(lastSteps, 0, Math.min(actors.size(), MAX_ACTORS), null);
    for (int i = 0; i < Math.min(actors.size(), MAX_ACTORS); i++) {
      enablers.get(i).clear();
    }
    lastGlobal = null;
    depth = 0;
    firstAfterIdling = -1;
    cells = 0;
    recording = true;
  }

  /**
   * Returns the node to repeat, or a new one that is not yet on the path, or null to run freely.
   */
  private @Nullable Node nextNode(List<Actor> options) {
    if (recording && (depth == MAX_STEPS || actors.size() > MAX_ACTORS)) {
      tooLarge = true;
      recording = false;
      open = null;
    }
    if (!recording) {
      return null;
    }
    long mask = 0;
    for (int i = 0; i < options.size(); i++) {
      mask |= 1L << options.get(i).id;
    }
    Node node = depth < path.size() ? path.get(depth) : new Node(depth);
    if (depth < path.size() && node.enabled != mask) {
      diverge("at step " + (depth + 1) + ", other threads could run than before");
      return null;
    }
    node.enabled = mask;
    depth++;
    return node;
  }

  /** Adds a node to the path, unless all that can follow it has been run in another order. */
  private boolean extend(Node node, @Nullable Node parent, List<Actor> enabled, Actor usual) {
    Node last = parent != null ? parent : lastStep();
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
    Actor preferred = shuffle == null ? usual : enabled.get(shuffle.nextInt(enabled.size()));
    node.actor =
        (awake & (1L << preferred.id)) != 0 ? preferred.id : Long.numberOfTrailingZeros(awake);
    node.toTry = 1L << node.actor;
    for (int i = 0; i < enabled.size(); i++) {
      // A timeout that is not taken now may vanish without ever showing up as a conflict.
      node.toTry |= enabled.get(i).isGivingUp ? 1L << enabled.get(i).id : 0;
    }
    path.add(node);
    return true;
  }

  private @Nullable Node lastStep() {
    return path.reversed().stream().filter(node -> !node.isPick).findFirst().orElse(null);
  }

  private void begin(Node step) {
    Node own = lastSteps[step.actor];
    if (step.clock.length < actors.size()) {
      step.clock = new int[actors.size()];
    } else {
      Arrays.fill(step.clock, 0);
    }
    order(own, step);
    List<Node> edges = enablers.get(step.actor);
    while (!edges.isEmpty()) {
      order(edges.removeLast(), step);
    }
    step.clock[step.actor] = step.index + 1;
    step.footprint = step.index == branch ? new Footprint(cells) : step.footprint.reset(cells);
    open = step;
  }

  private void close() {
    Node step = open;
    if (step == null) {
      return;
    }
    open = null;
    if (step.footprint.isEverything()) {
      for (int i = 0; i < Math.min(actors.size(), MAX_ACTORS); i++) {
        conflict(lastSteps[i], step);
      }
      lastGlobal = step;
    } else {
      conflict(lastGlobal, step);
    }
    lastSteps[step.actor] = step;
    while (!races.isEmpty()) {
      reverse(races.removeLast(), step);
    }
  }

  /** Steps that were left waiting would have conflicted too, had they been taken. */
  private void stopRecording() {
    if (!recording || actors.size() > MAX_ACTORS) {
      tooLarge |= recording;
      return;
    }
    recording = false;
    Node global = lastGlobal;
    for (Actor actor : actors) {
      Wait wait = actor.waiting;
      if (wait == null || actor.hasEnded) {
        continue;
      }
      Node own = lastSteps[actor.id];
      Node untaken = new Node(depth);
      untaken.actor = actor.id;
      begin(untaken);
      Cell lock = wait.contendedLock();
      if (lock != null) {
        conflict(uses(lock).lock, untaken);
      } else if (actor.run.clock.isDue(wait)) {
        touchedEverything();
      } else {
        order(global, untaken);
      }
      close();
      lastSteps[actor.id] = own;
      lastGlobal = global;
    }
  }

  private void diverge(String how) {
    divergence = how;
    recording = false;
    open = null;
  }

  private Uses uses(Cell cell) {
    if (cell.uses == null) {
      cell.uses = new Uses(cells++);
    }
    return cell.uses;
  }

  private void conflict(@Nullable Node earlier, Node step) {
    if (earlier != null && !step.follows(earlier)) {
      if (step.index >= branch && step.index != firstAfterIdling) {
        races.add(earlier);
      }
      order(earlier, step);
    }
  }

  private static void order(@Nullable Node earlier, Node step) {
    if (earlier != null) {
      step.clock = Detector.join(step.clock, earlier.clock);
    }
  }

  /**
   * Makes sure that the choice before {@code first} will try an actor that can begin the steps
   * which do not depend on {@code first}, followed by {@code second}.
   */
  private void reverse(Node first, Node second) {
    long seen = 0;
    long starters = 0;
    for (int i = first.index + 1; i <= second.index; i++) {
      Node step = i == second.index ? second : path.get(i);
      long bit = 1L << step.actor;
      if (step.isPick || (seen & bit) != 0 || (step != second && step.follows(first))) {
        continue;
      }
      if (!followsAny(step, seen)) {
        starters |= bit;
      }
      seen |= bit;
      firstSteps[step.actor] = i;
    }
    // A sleeper can be among them, as footprints err towards waking. It would not be tried here.
    long possible = starters & first.enabled & ~first.asleep;
    if (possible == 0) {
      first.toTry |= first.enabled;
    } else if ((possible & first.toTry) == 0) {
      first.toTry |= Long.lowestOneBit(possible);
    }
  }

  private boolean followsAny(Node step, long others) {
    for (long rest = others; rest != 0; rest &= rest - 1) {
      int other = Long.numberOfTrailingZeros(rest);
      if (other < step.clock.length && step.clock[other] > firstSteps[other]) {
        return true;
      }
    }
    return false;
  }
}
