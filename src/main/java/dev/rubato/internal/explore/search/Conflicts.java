package dev.rubato.internal.explore.search;

import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Detector;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.StepListener;
import dev.rubato.internal.explore.run.VirtualClock;
import dev.rubato.internal.explore.run.Wait;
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

    @Nullable ChoicePoint write;
    @Nullable ChoicePoint lock;
    final List<ChoicePoint> reads = new ArrayList<>(0);
  }

  private final BiConsumer<ChoicePoint, ChoicePoint> onRace;
  private final IntSupplier nextIndex;

  /** By the number of the cell, which is the same in executions that begin alike. */
  private final List<Uses> cells = new ArrayList<>();

  private final List<ChoicePoint> races = new ArrayList<>();
  private final @Nullable ChoicePoint[] lastSteps = new ChoicePoint[Dpor.MAX_THREADS];
  private final List<List<ChoicePoint>> enablers = new ArrayList<>();

  /** The step being taken. It is null between steps, and once recording has stopped. */
  private @Nullable ChoicePoint open;

  private @Nullable ChoicePoint lastGlobal;
  private List<ExploredThread> threads = List.of();

  /** The steps before this one repeat the last execution, which has reported their races. */
  private int branch;

  private int firstAfterIdling = -1;

  /** Tells {@code onRace} the earlier and the later step of each race. */
  Conflicts(BiConsumer<ChoicePoint, ChoicePoint> onRace, IntSupplier nextIndex) {
    this.nextIndex = nextIndex;
    this.onRace = onRace;
    for (int i = 0; i < Dpor.MAX_THREADS; i++) {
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

  /** Opens a step. The list of threads grows as the execution starts more. */
  void begin(ChoicePoint step, List<ExploredThread> threads) {
    this.threads = threads;
    ChoicePoint own = lastSteps[step.thread];
    if (step.clock.length < threads.size()) {
      step.clock = new int[threads.size()];
    } else {
      Arrays.fill(step.clock, 0);
    }
    order(own, step);
    List<ChoicePoint> edges = enablers.get(step.thread);
    while (!edges.isEmpty()) {
      order(edges.removeLast(), step);
    }
    step.clock[step.thread] = step.index + 1;
    step.footprint = (step.index == branch ? new Footprint() : step.footprint).reset(cells.size());
    open = step;
  }

  /** Reports the races of the open step, and returns that step, if there is one. */
  @Nullable ChoicePoint close() {
    ChoicePoint step = open;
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
    lastSteps[step.thread] = step;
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
    ChoicePoint step = open;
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
    ChoicePoint step = open;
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
  public void enabled(ExploredThread thread) {
    if (open != null && thread.id < Dpor.MAX_THREADS) {
      enablers.get(thread.id).add(open);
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

  /** Reports the races that a thread's next step would have had, had its wait ended. */
  void leftWaiting(ExploredThread thread, Wait wait, VirtualClock clock, int index) {
    ChoicePoint global = lastGlobal;
    ChoicePoint own = lastSteps[thread.id];
    ChoicePoint untaken = new ChoicePoint(index);
    untaken.thread = thread.id;
    begin(untaken, threads);
    if (wait.lock != null) {
      conflict(uses(wait.lock.cell).lock, untaken);
    } else if (clock.isDue(wait)) {
      touchedEverything();
    } else {
      order(global, untaken);
    }
    close();
    lastSteps[thread.id] = own;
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
    return Math.min(threads.size(), Dpor.MAX_THREADS);
  }

  private void conflict(@Nullable ChoicePoint earlier, ChoicePoint step) {
    if (earlier != null && !step.follows(earlier)) {
      if (step.index >= branch && step.index != firstAfterIdling) {
        races.add(earlier);
      }
      order(earlier, step);
    }
  }

  private static void order(@Nullable ChoicePoint earlier, ChoicePoint step) {
    if (earlier != null) {
      step.clock = Detector.join(step.clock, earlier.clock);
    }
  }
}
