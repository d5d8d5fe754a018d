package dev.rubato.internal.explore;

import dev.rubato.internal.weave.Site;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs the actors of one execution, a step at a time.
 *
 * <p>An actor that comes to a switch point makes the next choice itself, and unmounts only if that
 * falls on another. One that blocks inside the JDK or the engine unmounts unasked, and then the
 * choice is made in {@link #drive}.
 */
final class Scheduler {
  /** After this many steps the strategy is left out, and actors take turns of random length. */
  private static final int CHOSEN_STEPS = 50_000;

  private static final int LONGEST_TURN = 200;

  /** An actor is tired once in this many steps, so that no busy wait can starve the rest. */
  private static final int STAMINA = 128;

  /** How long background actors may go on after the last of the others has ended. */
  private static final int BACKGROUND_STEPS = 2_000;

  /** A turn of a loop costs this much less than a step, where it comes to no switch point. */
  private static final int TURNS_PER_STEP = 20;

  /** Towards the limit, so that a wait for ever beside a ticking timer is reported soon. */
  private static final int STEPS_PER_TIMER = 50;

  private static final int MAX_ABORTS = 1_000;

  private final Execution run;
  private final Strategy strategy;
  private final Candidates candidates;
  private final SplittableRandom turns = new SplittableRandom(0);

  private @Nullable Actor running;

  /** The running actor has made the next choice, which is {@link #next}. */
  private boolean hasChosen;

  private @Nullable Actor next;
  private boolean inStep;
  private long steps;
  private long loopTurns;
  private int turnLeft;
  private long timers;
  private int backgroundSteps;

  Scheduler(Execution run, Strategy strategy) {
    this.run = run;
    this.strategy = strategy;
    this.candidates = new Candidates(run.actors, run.clock);
  }

  @Nullable Actor running() {
    return running;
  }

  long steps() {
    return steps + loopTurns / TURNS_PER_STEP;
  }

  /** Notes that an actor's code is running, which is news if it is a fiber that was switched to. */
  Actor arrive(Actor actor) {
    Actor previous = running;
    if (previous != actor && previous != null && !run.isOver) {
      run.memory.wakes(previous, actor);
      run.memory.leaveStep(previous);
      if (previous.waiting == null) {
        noteBlock(previous);
      }
      if (actor.waiting != null && actor.waiting.condition == null) {
        actor.waiting = null;
      }
      running = actor;
      run.memory.enterStep(actor);
    }
    return actor;
  }

  /** A switch point: returns when the actor is chosen to take its next step. */
  void step(Actor actor, @Nullable Site site, @Nullable Cell target) {
    abortIfOver(actor);
    stepWithoutAbort(actor, site, target);
    abortIfOver(actor);
  }

  /** As {@link #step}, for callers that must not throw. */
  void stepWithoutAbort(Actor actor, @Nullable Site site, @Nullable Cell target) {
    if (run.isOver) {
      return;
    }
    actor.strand.track().noteStep(actor.strand);
    actor.site = site;
    actor.target = target;
    if (actor.atomicDepth > 0 || run.isSolo) {
      loopTurns += TURNS_PER_STEP / 10;
      for (OpenCall call = actor.call; call != null && !run.isSolo; call = call.outer) {
        run.isInexact |= call.hidesSwitches;
      }
      checkLength(actor);
    } else if (turnLeft > 0 && !actor.isTired) {
      turnLeft--;
      steps++;
    } else {
      switchAway(actor, false);
    }
  }

  /**
   * A switch point that the actor passes only when its wait is over. If an interrupt ended it, the
   * flag is still set.
   */
  Wait.End await(Actor actor, @Nullable Site site, @Nullable Cell target, Wait wait) {
    abortIfOver(actor);
    if (actor.strand.track().yieldsWhenBlocked()) {
      awaitAsScheduledFiber(actor, site, target, wait);
      return wait.end(actor);
    }
    actor.strand.track().noteStep(actor.strand);
    actor.waiting = wait;
    if (wait.isMet(actor) && (actor.atomicDepth > 0 || run.isSolo)) {
      stepWithoutAbort(actor, site, target);
    } else {
      actor.site = site;
      actor.target = target;
      switchAway(actor, !wait.isMet(actor));
    }
    actor.waiting = null;
    abortIfOver(actor);
    return wait.end(actor);
  }

  /** Such a fiber must really park, so that its thread's other fibers run within this step. */
  private void awaitAsScheduledFiber(
      Actor actor, @Nullable Site site, @Nullable Cell target, Wait wait) {
    step(actor, site, target);
    boolean wasInterrupted = false;
    while (wait.end(actor) == Wait.End.TIMED_OUT && wait.deadline > run.clock.now()) {
      wasInterrupted |= Thread.interrupted();
      actor.waiting = wait;
      LockSupport.park();
      arrive(actor).waiting = null;
      abortIfOver(actor);
    }
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Counts a turn of a loop. */
  void loop(Actor actor, Site site) {
    abortIfOver(actor);
    actor.site = site;
    loopTurns++;
    checkLength(actor);
  }

  /** Also makes the actor wait if it is spinning to no effect. Returns the next turn's number. */
  int statelessLoop(Actor actor, int turn, Site site) {
    loop(actor, site);
    if (run.isSolo || actor.atomicDepth > 0) {
      return 0;
    }
    if (actor.spin.isFutile(turn, site)) {
      run.memory.awaitChange(actor, site);
    }
    return actor.spin.beginTurn(site, run.heap.anywhere);
  }

  /** Takes a hint that the actor is waiting for another. */
  void yielded(Actor actor) {
    actor.isTired = true;
    run.clock.countYield();
  }

  void abortIfOver(Actor actor) {
    if (!run.isOver) {
      return;
    }
    // Code that the weaver has not seen may catch everything and try again for ever.
    while (++actor.aborts > MAX_ABORTS) {
      Thread.interrupted();
      LockSupport.park();
    }
    throw new Abort();
  }

  /** Runs the actors until the execution is over, and then unwinds those that are left. */
  void drive(Actor first) {
    Actor actor = first;
    inStep = true;
    while (actor != null) {
      boolean hasRun = mount(actor);
      if (!hasChosen && !run.isOver) {
        if (hasRun) {
          noteUnmount();
        }
        next = choose();
      }
      hasChosen = false;
      actor = next;
      while (actor == null && !run.isOver && awaitProgress()) {
        actor = choose();
      }
      actor = run.isOver ? null : actor;
    }
    if (!run.isOver) {
      strategy.finished(candidates);
    }
    run.finish();
    unwind();
  }

  private boolean mount(Actor actor) {
    running = actor;
    if (!actor.isReady) {
      wake(actor);
    }
    Wait wait = actor.waiting;
    if (wait != null && wait.condition == null) {
      actor.waiting = null;
    }
    if (actor.isReady) {
      actor.isReady = false;
      actor.strand.step();
      while (!hasChosen && running != null && run.outside.awaitRealLock(running)) {
        running.strand.step();
      }
      return true;
    }
    if (actor.strand.track().gate() != null) {
      actor.waiting = null; // It goes on when its thread's fiber scheduler comes to it.
    } else {
      run.abandon(actor.name() + " waits where the explorer cannot wake it");
    }
    return false;
  }

  private static void wake(Actor actor) {
    Wait wait = actor.waiting;
    if (actor.call != null && wait != null && wait == actor.call.blocked) {
      actor.call.timeOut();
    } else {
      LockSupport.unpark(actor.strand.thread());
    }
  }

  /** The running actor has ended, yielded or blocked in code that is not woven. */
  private void noteUnmount() {
    Actor actor = running;
    if (actor == null || actor.hasEnded || actor.waiting != null) {
      return;
    }
    if (actor.isReady) {
      actor.target = null;
      yielded(actor);
    } else {
      noteBlock(actor);
    }
  }

  /** A fiber that has merely switched to another is still runnable to the JVM. */
  private static void noteBlock(Actor actor) {
    if (actor.call != null && actor.strand.thread().getState() != Thread.State.RUNNABLE) {
      actor.waiting = actor.call.block();
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // Here a yield has an exact meaning.
  private void switchAway(Actor actor, boolean isBlocked) {
    actor.isReady = true;
    Actor chosen = choose();
    actor.isReady = false;
    if (chosen == actor) {
      return;
    }
    next = chosen;
    hasChosen = true;
    if (isBlocked && !actor.isInterrupted() && actor.initializerDepth == 0) {
      LockSupport.park(); // Rather than yield, so that others see it asleep.
    }
    if (hasChosen) {
      Thread.yield();
    }
    if (hasChosen) {
      String where = actor.site + ", inside a class initialiser or a native call";
      run.abandon(actor.name() + " had to wait at " + where);
    }
  }

  /** Ends the present step and begins the next. Returns null if nobody can take one now. */
  private @Nullable Actor choose() {
    Actor last = running;
    if (last != null && inStep) {
      inStep = false;
      run.memory.endStep(last);
      last.isTired |= ++last.steps % STAMINA == 0;
      checkLength(last);
    }
    run.outside.admitWakeUps();
    boolean hasForeground = run.hasForeground();
    if (!hasForeground && backgroundSteps++ > BACKGROUND_STEPS) {
      run.isInexact = true;
      return null;
    }
    if (run.clock.isAwaited() || steps > run.settings.maxSteps / 2) {
      run.isInexact |= skipToFirstDeadline();
    }
    candidates.last = last;
    candidates.find(hasForeground);
    if (candidates.enabled.isEmpty() || run.isOver) {
      return null;
    }
    if (last != null && last.isTired && run.clock.isPastStall()) {
      // A busy wait has used up the time for which the others may be held up.
      candidates.keepLongestWaiting();
    }
    Actor chosen = candidates.usual(steps >= CHOSEN_STEPS);
    if (++steps <= CHOSEN_STEPS) {
      Actor usual = chosen;
      chosen = strategy.choose(candidates, usual);
      run.history.choices.add(new History.Choice(chosen, chosen.site, false, chosen == usual));
    } else {
      run.isInexact = true;
      turnLeft = turns.nextInt(LONGEST_TURN);
    }
    if (last != null) {
      last.isTired = false;
    }
    begin(chosen);
    return chosen;
  }

  /** Chooses one of the actors that wait for a notification. */
  Actor pick(List<Actor> waiters) {
    if (waiters.size() == 1 || steps > CHOSEN_STEPS) {
      return waiters.getFirst();
    }
    Actor picked = strategy.pick(waiters);
    run.history.choices.add(
        new History.Choice(picked, picked.site, true, picked == waiters.getFirst()));
    return picked;
  }

  private void begin(Actor actor) {
    inStep = true;
    actor.lastChosen = steps;
    Wait wait = actor.waiting;
    if (actor.isGivingUp && wait != null) {
      run.listener.touchedEverything();
      if (!(wait.isInterruptible && actor.isInterrupted())) {
        run.clock.reach(wait.deadline);
        timers++;
      }
    }
    run.memory.enterStep(actor);
  }

  /** Nobody can run. Returns whether that may have changed; if not, the execution is over. */
  private boolean awaitProgress() {
    if (!run.hasForeground()) {
      return false;
    }
    if (run.outside.awaitProgress(firstDeadline())) {
      return true;
    }
    boolean mayGoOn = skipToFirstDeadline() || run.memory.letSpinnersLookAgain();
    if (mayGoOn) {
      run.listener.idled();
    }
    return mayGoOn;
  }

  private boolean skipToFirstDeadline() {
    long deadline = firstDeadline();
    if (deadline != VirtualClock.NEVER) {
      run.clock.idleUntil(deadline);
    }
    return deadline != VirtualClock.NEVER;
  }

  private long firstDeadline() {
    long first = VirtualClock.NEVER;
    for (Actor actor : run.actors) {
      first = actor.waiting == null ? first : Math.min(first, actor.waiting.deadline);
    }
    return first;
  }

  private void checkLength(Actor actor) {
    if (steps() + timers * STEPS_PER_TIMER > run.settings.maxSteps) {
      run.fail(Failure.endless(run, actor));
    }
  }

  private void unwind() {
    hasChosen = false;
    boolean progressed = true;
    for (int round = 0; progressed && round < MAX_ABORTS; round++) {
      progressed = false;
      for (int i = 0; i < run.actors.size(); i++) {
        Actor actor = run.actors.get(i);
        if (!actor.isReady && !actor.hasEnded && round < 2) {
          actor.strand.thread().interrupt();
        }
        if (actor.isReady) {
          actor.isReady = false;
          running = actor;
          actor.strand.step();
          progressed = true;
        }
      }
    }
  }
}
