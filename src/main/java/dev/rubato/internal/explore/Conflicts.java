package dev.rubato.internal.explore;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Orders the steps of one execution by vector clocks, and finds its races: pairs of steps that
 * conflict, and that nothing else orders. The events are those of {@link Strategy}.
 */
final class Conflicts {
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

  private final BiConsumer<Node, Node> onRace;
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
  private int cells;

  /** Tells {@code onRace} the earlier and the later step of each race. */
  Conflicts(BiConsumer<Node, Node> onRace) {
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
    cells = 0;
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
    step.footprint = step.index == branch ? new Footprint(cells) : step.footprint.reset(cells);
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

  void touched(Cell cell, boolean writes) {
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

  void locked(Cell lock, boolean waited) {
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

  void followed(Cell cell) {
    if (open != null) {
      order(uses(cell).write, open);
    }
  }

  void enabled(Actor actor) {
    if (open != null && actor.id < Dpor.MAX_ACTORS) {
      enablers.get(actor.id).add(open);
    }
  }

  void touchedEverything() {
    if (open != null) {
      open.footprint.addEverything();
    }
  }

  void idled(int nextIndex) {
    close();
    firstAfterIdling = nextIndex;
  }

  /** Reports the races that an actor's next step would have had, had its wait ended. */
  void leftWaiting(Actor actor, Wait wait, int index) {
    Node global = lastGlobal;
    Node own = lastSteps[actor.id];
    Node untaken = new Node(index);
    untaken.actor = actor.id;
    begin(untaken, actor.run.actors);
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

  /** Returns the record of a cell, which gets its number at the first call. */
  Uses uses(Cell cell) {
    if (cell.uses == null) {
      cell.uses = new Uses(cells++);
    }
    return cell.uses;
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
