package dev.rubato.internal.explore.run;

import dev.rubato.internal.weave.Site;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells the strategy, the race detector and any spinning threads what each step does to cells. */
public final class Memory {
  private final Execution run;
  private final StepListener listener;
  private final Excuses excuses;

  private final List<ExploredThread> spinners = new ArrayList<>();

  /** The execution's first data race, after which no access is checked. */
  public Detector.@Nullable Race race;

  /** If the execution is not stuck after all, some write has gone unseen. */
  boolean hasLookedAgain;

  Memory(Execution run) {
    this.run = run;
    this.listener = run.listener;
    this.excuses = new Excuses(run);
  }

  /** Takes a whole step that uses one cell. */
  public void step(ExploredThread thread, @Nullable Site site, Cell cell, Mode mode) {
    run.scheduler.step(thread, site, cell);
    use(thread, cell, mode);
  }

  /** Adds a use of a cell to the present step, and checks it for a data race if it is ordinary. */
  public void use(ExploredThread thread, Cell cell, Mode mode, Site site, @Nullable Object target) {
    use(thread, cell, mode);
    check(thread, cell, mode, site, target);
  }

  public void check(
      ExploredThread thread, Cell cell, Mode mode, Site site, @Nullable Object target) {
    if (isChecked(thread, mode)) {
      race =
          Detector.check(thread, cell, mode.writes, site, target, eventOf(thread, site), excuses);
    }
  }

  /** Checks a use of the elements from one index up to another, of which a few get a cell each. */
  public void check(
      ExploredThread thread, Heap.Shadow store, Heap.Span span, Mode mode, Site site) {
    if (!isChecked(thread, mode)) {
      return;
    }
    if (span.to() - span.from() == 1) {
      check(thread, store.element(span.from()), mode, site, store.object);
      return;
    }
    int event = eventOf(thread, site);
    var access =
        new Detector.Access(thread, thread.clock[thread.id], site, mode.writes, event, null);
    for (Cell other : store.spansOver(span)) {
      race = race != null ? race : Detector.find(access, other, store.object, excuses);
    }
    for (Cell cell : store.cellsIn(span)) {
      check(thread, cell, mode, site, store.object);
    }
  }

  private boolean isChecked(ExploredThread thread, Mode mode) {
    return (mode == Mode.WRITE || (mode == Mode.READ && !thread.readsOptimistically))
        && run.settings.detectsRaces
        && race == null
        && !run.isSolo
        && thread.initializerDepth == 0;
  }

  /** A call may have its line in the trace already, by the time that it is known what it used. */
  private int eventOf(ExploredThread thread, Site site) {
    OpenCall call = thread.call;
    return call != null && call.line >= 0 && call.site.location == site.location
        ? call.line
        : run.trace.nextEvent();
  }

  /** Adds a use of a cell to the present step. */
  public void use(ExploredThread thread, Cell cell, Mode mode) {
    if (mode.writes) {
      thread.spin.hadEffect();
      run.clock.noteProgress();
      changed(cell);
    } else {
      thread.spin.read(cell);
    }
    if (isRecorded(thread)) {
      listener.touched(cell, mode.writes);
    }
    synchronize(thread, cell, mode);
  }

  /** Applies only the ordering that a use of a cell brings. */
  public void synchronize(ExploredThread thread, Cell cell, Mode mode) {
    if (mode == Mode.ACQUIRE || mode == Mode.UPDATE || mode == Mode.CLAIM) {
      Detector.acquire(thread, cell);
    }
    if (mode == Mode.RELEASE || mode == Mode.UPDATE) {
      Detector.release(thread, cell);
      thread.overtakable = mode == Mode.UPDATE ? null : thread.overtakable;
    } else if (mode != Mode.ACQUIRE) {
      Detector.relaxed(thread, cell, mode.writes);
    }
  }

  /**
   * Notes that a wait for a one-time event has ended, however it did. If only that event could have
   * ended it, the two steps have no other order to try.
   */
  public void awaited(ExploredThread thread, Cell cell, Wait wait) {
    boolean couldGiveUp = wait.isInterruptible && thread.isInterrupted();
    if (!couldGiveUp && !run.clock.isDue(wait) && isRecorded(thread)) {
      listener.followed(cell);
    }
    use(thread, cell, Mode.ACQUIRE);
  }

  public void locked(ExploredThread thread, Cell lock, boolean waited) {
    thread.spin.locked();
    changed(lock);
    if (isRecorded(thread)) {
      listener.locked(lock, waited);
    }
    Detector.acquire(thread, lock);
  }

  public void unlocked(ExploredThread thread, Cell lock) {
    thread.spin.unlocked();
    changed(lock);
    if (isRecorded(thread)) {
      listener.touched(lock, true);
    }
    Detector.release(thread, lock);
  }

  /** Notes that one thread has started another, or let it go on. */
  void wakes(ExploredThread waker, ExploredThread woken) {
    listener.enabled(woken);
    Detector.order(waker, woken);
  }

  /** Adds to the present step an effect that no cell stands for. */
  public void useEverything(ExploredThread thread) {
    thread.spin.hadEffect();
    if (!run.isSolo) {
      listener.touchedEverything();
    }
  }

  /** Holds a spinning thread until something that it reads is written. */
  void awaitChange(ExploredThread thread, Site loop) {
    spinners.add(thread);
    Wait wait = new Wait(Wait.SPINS, null, thread.spin::hasChanged);
    run.scheduler.await(thread, loop, null, wait.interruptible(!thread.isInterrupted()));
    spinners.remove(thread);
  }

  /**
   * Gives each spinner one more turn before it is called stuck, in case of a write that no cell
   * stands for. Returns whether any had not had that turn.
   */
  boolean letSpinnersLookAgain() {
    boolean any = false;
    for (ExploredThread spinner : spinners) {
      any |= spinner.spin.lookAgain();
    }
    hasLookedAgain |= any;
    return any;
  }

  /** The threads of one global lock never run together, so each step comes after the last. */
  void enterStep(ExploredThread thread) {
    Object lock = thread.strand.home().lock();
    boolean hasLeft = thread.call != null && thread.call.isOutsideLock;
    thread.globalLock = lock == null || hasLeft ? null : run.heap.of(lock).whole();
    if (thread.globalLock != null) {
      Detector.acquire(thread, thread.globalLock);
    }
  }

  void leaveStep(ExploredThread thread) {
    if (thread.globalLock != null) {
      Detector.release(thread, thread.globalLock);
    }
  }

  void endStep(ExploredThread thread) {
    run.trace.flush();
    race = race != null ? race : excuses.settle();
    run.monitors.admit();
    // A call that is still open has been at work in this step, between its callbacks or its waits.
    for (OpenCall call = thread.call; call != null && !call.isCallback; call = call.outer) {
      call.touch();
    }
    if (run.hasScheduledFibers) {
      listener.touchedEverything();
    }
    leaveStep(thread);
  }

  /** An initialiser's cells are not, as some initialisers run only in the first execution. */
  private boolean isRecorded(ExploredThread thread) {
    if (thread.initializerDepth > 0) {
      useEverything(thread);
      return false;
    }
    return !run.isSolo;
  }

  private void changed(Cell cell) {
    cell.version++;
    for (int i = spinners.size() - 1; i >= 0; i--) {
      if (spinners.get(i).spin.watches(cell)) {
        listener.enabled(spinners.remove(i));
      }
    }
  }
}
