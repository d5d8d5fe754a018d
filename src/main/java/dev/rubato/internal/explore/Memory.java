package dev.rubato.internal.explore;

import dev.rubato.internal.weave.Site;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells the strategy, the race detector and any spinning actors what each step does to cells. */
final class Memory {
  private final Execution run;
  private final StepListener listener;
  private final Detector detector = new Detector();
  private final List<Actor> spinners = new ArrayList<>();

  /** If the execution is not stuck after all, some write has gone unseen. */
  boolean hasLookedAgain;

  Memory(Execution run) {
    this.run = run;
    this.listener = run.listener;
  }

  Detector.@Nullable Race race() {
    return detector.race();
  }

  /** Takes a whole step that uses one cell. */
  void step(Actor actor, @Nullable Site site, Cell cell, Mode mode) {
    run.scheduler.step(actor, site, cell);
    use(actor, cell, mode);
  }

  /** Adds a use of a cell to the present step, and checks it for a data race if it is ordinary. */
  void use(Actor actor, Cell cell, Mode mode, Site site, @Nullable Object target) {
    use(actor, cell, mode);
    check(actor, cell, mode, site, target);
  }

  void check(Actor actor, Cell cell, Mode mode, Site site, @Nullable Object target) {
    if ((mode == Mode.WRITE || (mode == Mode.READ && !actor.readsOptimistically))
        && run.settings.detectsRaces
        && !run.isSolo
        && actor.initializerDepth == 0) {
      detector.check(actor, cell, mode.writes, site, target, run.trace.nextEvent());
    }
  }

  /** Adds a use of a cell to the present step. */
  void use(Actor actor, Cell cell, Mode mode) {
    if (mode.writes) {
      actor.spin.hadEffect();
      run.clock.noteProgress();
      changed(cell);
    } else {
      actor.spin.read(cell);
    }
    if (isRecorded(actor)) {
      listener.touched(cell, mode.writes);
    }
    synchronize(actor, cell, mode);
  }

  /** Applies only the ordering that a use of a cell brings. */
  void synchronize(Actor actor, Cell cell, Mode mode) {
    if (mode == Mode.ACQUIRE || mode == Mode.UPDATE) {
      Detector.acquire(actor, cell);
    }
    if (mode == Mode.RELEASE || mode == Mode.UPDATE) {
      Detector.release(actor, cell);
    }
  }

  /**
   * Notes that a wait for a one-time event has ended, however it did. If only that event could have
   * ended it, the two steps have no other order to try.
   */
  void awaited(Actor actor, Cell cell, Wait wait, boolean couldGiveUp) {
    if (!couldGiveUp && !run.clock.isDue(wait) && isRecorded(actor)) {
      listener.followed(cell);
    }
    use(actor, cell, Mode.ACQUIRE);
  }

  void locked(Actor actor, Cell lock, boolean waited) {
    actor.spin.locked();
    changed(lock);
    if (isRecorded(actor)) {
      listener.locked(lock, waited);
    }
    Detector.acquire(actor, lock);
  }

  void unlocked(Actor actor, Cell lock) {
    actor.spin.unlocked();
    changed(lock);
    if (isRecorded(actor)) {
      listener.touched(lock, true);
    }
    Detector.release(actor, lock);
  }

  /** Notes that one actor has started another, or let it go on. */
  void wakes(Actor waker, Actor woken) {
    listener.enabled(woken);
    Detector.order(waker, woken);
  }

  /** Adds to the present step an effect that no cell stands for. */
  void useEverything(Actor actor) {
    actor.spin.hadEffect();
    if (!run.isSolo) {
      listener.touchedEverything();
    }
  }

  /** Holds a spinning actor until something that it reads is written. */
  void awaitChange(Actor actor, Site loop) {
    spinners.add(actor);
    Wait wait = new Wait(Wait.SPINS, null, actor.spin::hasChanged);
    run.scheduler.await(actor, loop, null, wait.interruptible(!actor.isInterrupted()));
    spinners.remove(actor);
  }

  /**
   * Gives each spinner one more turn before it is called stuck, in case of a write that no cell
   * stands for. Returns whether any had not had that turn.
   */
  boolean letSpinnersLookAgain() {
    boolean any = false;
    for (Actor spinner : spinners) {
      any |= spinner.spin.lookAgain();
    }
    hasLookedAgain |= any;
    return any;
  }

  /** The threads of one global lock never run together, so each step comes after the last. */
  void enterStep(Actor actor) {
    Object lock = actor.strand.home().lock();
    boolean hasLeft = actor.call != null && actor.call.isOutsideLock;
    actor.globalLock = lock == null || hasLeft ? null : run.heap.of(lock).whole();
    if (actor.globalLock != null) {
      Detector.acquire(actor, actor.globalLock);
    }
  }

  void leaveStep(Actor actor) {
    if (actor.globalLock != null) {
      Detector.release(actor, actor.globalLock);
    }
  }

  void endStep(Actor actor) {
    run.trace.flush();
    // A call that is still open has been at work in this step, between its callbacks or its waits.
    for (OpenCall call = actor.call; call != null && !call.isCallback; call = call.outer) {
      call.touch();
    }
    if (run.hasScheduledFibers) {
      listener.touchedEverything();
    }
    leaveStep(actor);
  }

  /** An initialiser's cells are not, as some initialisers run only in the first execution. */
  private boolean isRecorded(Actor actor) {
    if (actor.initializerDepth > 0) {
      useEverything(actor);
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
