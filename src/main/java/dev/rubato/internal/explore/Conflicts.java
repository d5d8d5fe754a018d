package dev.rubato.internal.explore;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Orders the steps of one execution by vector clocks, and finds its races: pairs of steps that
 * conflict, and that nothing else orders.
 */
final class Conflicts implements StepListener {
  /** The steps of this execution that last used a cell. */
  static final class Uses {

    @Nullable Node write;
    @Nullable Node lock;
    final List<Node> reads = new ArrayList<>(0);
  }

  private final BiConsumer<Node, Node> onRace;
  private final IntSupplier nextIndex;

  /** By the number of the cell, which is the same in executions that begin alike. */
  private final List<Uses> cells = new ArrayList<>();

  private final List<Node> races = new ArrayList<>();
  private final @Nullable Node[] lastSteps = new Node[Dpor.MAX_ACTORS];
  private final List<List<Node>> enablers = new ArrayList<>();

  /** The step being taken. It is null between steps, and once recording has stopped. */
  private @Nullable Node open;

  private @Nullable Node lastGlobal;
  private List<Actor> actors = List.of();

  /** The steps before this one repeat the last execution, which has reported their races. */
  private int branch;

  private int firstAfterIdling = -1;

  /** Tells {@code onRace} the earlier and the later step of each race. */
  Conflicts(BiConsumer<Node, Node> onRace, IntSupplier nextIndex) {
    this.nextIndex = nextIndex;
    this.onRace = onRace;
    for (int i = 0; i < Dpor.MAX_ACTORS; i++) {
      enablers.add(new ArrayList<>());
    }
  }

  /** Prepares for an execution that repeats the last one up to this step. */
  void rewind(int branch) {
    this.branch = branch;
    Arrays.fill(lastSteps, 0, known(), null);
    for (int i = 0; i < known(); i++) {
      enablers.get(i).clear();
    }
    lastGlobal = null;
    firstAfterIdling = -1;
    cells.clear();
  }

  /** Opens a step. The list of actors grows as the execution starts more. */
  void begin(Node step, List<Actor> actors) {
    this.actors = actors;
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
    step.footprint = (step.index == branch ? new Footprint() : step.footprint).reset(cells.size());
    open = step;
  }

  /** Reports the races of the open step, and returns that step, if there is one. */
  @Nullable Node close() {
    Node step = open;
    if (step == null) {
      return null;
    }
    open = null;
    if (step.footprint.isEverything()) {
      for (int i = 0; i < known(); i++) {
        conflict(lastSteps[i], step);
      }
      lastGlobal = step;
    } else {
      conflict(lastGlobal, step);
    }
    lastSteps[step.actor] = step;
    while (!races.isEmpty()) {
      onRace.accept(races.removeLast(), step);
    }
    return step;
  }

  /** Drops the open step, without a look at its races. */
  void abandon() {
    open = null;
  }

  @Override
  public void touched(Cell cell, boolean writes) {
    Node step = open;
    if (step == null) {
      return;
    }
    Uses uses = uses(cell);
    step.footprint.add(cell.number, writes);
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
    if (open != null && actor.id < Dpor.MAX_ACTORS) {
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
    firstAfterIdling = nextIndex.getAsInt();
  }

  /** Reports the races that an actor's next step would have had, had its wait ended. */
  void leftWaiting(Actor actor, Wait wait, VirtualClock clock, int index) {
    Node global = lastGlobal;
    Node own = lastSteps[actor.id];
    Node untaken = new Node(index);
    untaken.actor = actor.id;
    begin(untaken, actors);
    if (wait.lock != null) {
      conflict(uses(wait.lock.cell).lock, untaken);
    } else if (clock.isDue(wait)) {
      touchedEverything();
    } else {
      order(global, untaken);
    }
    close();
    lastSteps[actor.id] = own;
    lastGlobal = global;
  }

  /** Returns the record of a cell, which gets its number at the first call. */
  Uses uses(Cell cell) {
    if (cell.number < 0) {
      cell.number = cells.size();
      cells.add(new Uses());
    }
    return cells.get(cell.number);
  }

  private int known() {
    return Math.min(actors.size(), Dpor.MAX_ACTORS);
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
}
