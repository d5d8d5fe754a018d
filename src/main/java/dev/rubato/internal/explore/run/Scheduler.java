package dev.rubato.internal.explore.run;

import dev.rubato.internal.weave.Site;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs the threads of one execution, a step at a time.
 *
 * <p>A thread that comes to a switch point makes the next choice itself, and unmounts only if that
 * falls on another. One that blocks inside the JDK or the engine unmounts unasked, and then the
 * choice is made in {@link #drive}.
 */
public final class Scheduler {
  /** After this many steps the strategy is left out, and threads take turns of random length. */
  private static final int CHOSEN_STEPS = 50_000;

  private static final int LONGEST_TURN = 200;

  /** A thread is tired once in this many steps, so that no busy wait can starve the rest. */
  private static final int STAMINA = 128;

  /** How long background threads may go on after the last of the others has ended. */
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

  private @Nullable ExploredThread running;

  /** The running thread has made the next choice, which is {@link #next}. */
  private boolean hasChosen;

  private @Nullable ExploredThread next;
  private boolean inStep;
  private long steps;
  private long loopTurns;
  private int turnLeft;
  private long timers;
  private int backgroundSteps;

  Scheduler(Execution run, Strategy strategy) {
    this.run = run;
    this.strategy = strategy;
    this.candidates = new Candidates(run.threads, run.clock);
  }

  public @Nullable ExploredThread running() {
    return running;
  }

  public long steps() {
    return steps + loopTurns / TURNS_PER_STEP;
  }

  /** Notes that a thread's code is running, which is news if it is a fiber that was switched to. */
  ExploredThread arrive(ExploredThread thread) {
    ExploredThread previous = running;
    if (previous != thread && previous != null && !run.isOver) {
      run.memory.wakes(previous, thread);
      run.memory.leaveStep(previous);
      if (previous.waiting == null) {
        noteBlock(previous);
      }
      if (thread.waiting != null && thread.waiting.condition == null) {
        thread.waiting = null;
      }
      running = thread;
      run.memory.enterStep(thread);
    }
    return thread;
  }

  /** A switch point: returns when the thread is chosen to take its next step. */
  public void step(ExploredThread thread, @Nullable Site site, @Nullable Cell target) {
    abortIfOver(thread);
    stepWithoutAbort(thread, site, target);
    abortIfOver(thread);
  }

  /** As {@link #step}, for callers that must not throw. */
  public void stepWithoutAbort(ExploredThread thread, @Nullable Site site, @Nullable Cell target) {
    if (run.isOver) {
      return;
    }
    thread.strand.track().noteStep(thread.strand);
    thread.site = site;
    thread.target = target;
    if (thread.atomicDepth > 0 || run.isSolo) {
      loopTurns += TURNS_PER_STEP / 10;
      for (OpenCall call = thread.call; call != null && !run.isSolo; call = call.outer) {
        run.isInexact |= call.hidesSwitches;
      }
      checkLength(thread);
    } else if (turnLeft > 0 && !thread.isTired) {
      turnLeft--;
      steps++;
    } else {
      switchAway(thread, false);
    }
  }

  /**
   * A switch point that the thread passes only when its wait is over. If an interrupt ended it, the
   * flag is still set.
   */
  public Wait.End await(
      ExploredThread thread, @Nullable Site site, @Nullable Cell target, Wait wait) {
    abortIfOver(thread);
    if (thread.strand.track().yieldsWhenBlocked()) {
      awaitAsScheduledFiber(thread, site, target, wait);
      return wait.end(thread);
    }
    thread.strand.track().noteStep(thread.strand);
    thread.waiting = wait;
    if (wait.isMet(thread) && (thread.atomicDepth > 0 || run.isSolo)) {
      stepWithoutAbort(thread, site, target);
    } else {
      thread.site = site;
      thread.target = target;
      switchAway(thread, !wait.isMet(thread));
    }
    thread.waiting = null;
    abortIfOver(thread);
    return wait.end(thread);
  }

  /** Such a fiber must really park, so that its thread's other fibers run within this step. */
  private void awaitAsScheduledFiber(
      ExploredThread thread, @Nullable Site site, @Nullable Cell target, Wait wait) {
    step(thread, site, target);
    boolean wasInterrupted = false;
    while (wait.end(thread) == Wait.End.TIMED_OUT && wait.deadline > run.clock.now()) {
      wasInterrupted |= Thread.interrupted();
      thread.waiting = wait;
      LockSupport.park();
      arrive(thread).waiting = null;
      abortIfOver(thread);
    }
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Counts a turn of a loop. */
  public void loop(ExploredThread thread, Site site) {
    abortIfOver(thread);
    thread.site = site;
    loopTurns++;
    checkLength(thread);
  }

  /** Also makes the thread wait if it is spinning to no effect. Returns the next turn's number. */
  public int statelessLoop(ExploredThread thread, int turn, Site site) {
    loop(thread, site);
    run.isSolo &= loopTurns < run.soloTurns;
    if (run.isSolo || thread.atomicDepth > 0) {
      return 0;
    }
    if (thread.spin.isFutile(turn, site)) {
      run.memory.awaitChange(thread, site);
    }
    return thread.spin.beginTurn(site, run.heap.anywhere);
  }

  /** Takes a hint that the thread is waiting for another. */
  public void yielded(ExploredThread thread) {
    thread.isTired = true;
    run.clock.countYield();
  }

  public void abortIfOver(ExploredThread thread) {
    if (!run.isOver) {
      return;
    }
    // Code that the weaver has not seen may catch everything and try again for ever.
    while (++thread.aborts > MAX_ABORTS) {
      Thread.interrupted();
      LockSupport.park();
    }
    throw new Abort();
  }

  /** Runs the threads until the execution is over, and then unwinds those that are left. */
  void drive(ExploredThread first) {
    ExploredThread thread = first;
    inStep = true;
    while (thread != null) {
      boolean hasRun = mount(thread);
      if (!hasChosen && !run.isOver) {
        if (hasRun) {
          noteUnmount();
        }
        next = choose();
      }
      hasChosen = false;
      thread = next;
      while (thread == null && !run.isOver && awaitProgress()) {
        thread = choose();
      }
      thread = run.isOver ? null : thread;
    }
    if (!run.isOver) {
      strategy.finished(candidates);
    }
    run.finish();
    unwind();
  }

  private boolean mount(ExploredThread thread) {
    running = thread;
    if (!thread.isReady) {
      wake(thread);
    }
    Wait wait = thread.waiting;
    if (wait != null && wait.condition == null) {
      thread.waiting = null;
    }
    if (thread.isReady) {
      thread.isReady = false;
      thread.strand.step();
      while (!hasChosen && running != null && run.outside.awaitRealLock(running)) {
        running.strand.step();
      }
      return true;
    }
    if (thread.strand.track().gate() != null) {
      thread.waiting = null; // It goes on when its thread's fiber scheduler comes to it.
    } else {
      run.abandon(thread.name() + " waits where the explorer cannot wake it");
    }
    return false;
  }

  private static void wake(ExploredThread thread) {
    Wait wait = thread.waiting;
    if (thread.call != null && wait != null && wait == thread.call.blocked) {
      thread.call.timeOut();
    } else {
      LockSupport.unpark(thread.strand.thread());
    }
  }

  /** The running thread has ended, yielded or blocked in code that is not woven. */
  private void noteUnmount() {
    ExploredThread thread = running;
    if (thread == null || thread.hasEnded || thread.waiting != null) {
      return;
    }
    if (thread.isReady) {
      thread.target = null;
      yielded(thread);
    } else {
      noteBlock(thread);
    }
  }

  /** A fiber that has merely switched to another is still runnable to the JVM. */
  private static void noteBlock(ExploredThread thread) {
    if (thread.call != null && thread.strand.thread().getState() != Thread.State.RUNNABLE) {
      thread.waiting = thread.call.block();
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // Here a yield has an exact meaning.
  private void switchAway(ExploredThread thread, boolean isBlocked) {
    thread.isReady = true;
    ExploredThread chosen = choose();
    thread.isReady = false;
    if (chosen == thread) {
      return;
    }
    next = chosen;
    hasChosen = true;
    if (isBlocked && !thread.isInterrupted() && thread.initializerDepth == 0) {
      LockSupport.park(); // Rather than yield, so that others see it asleep.
    }
    if (hasChosen) {
      Thread.yield();
    }
    if (hasChosen) {
      String where = thread.site + ", inside a class initialiser or a native call";
      run.abandon(thread.name() + " had to wait at " + where);
    }
  }

  /** Ends the present step and begins the next. Returns null if nobody can take one now. */
  private @Nullable ExploredThread choose() {
    ExploredThread last = running;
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
    ExploredThread chosen = candidates.usual(steps >= CHOSEN_STEPS);
    if (++steps <= CHOSEN_STEPS) {
      ExploredThread usual = chosen;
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

  /** Chooses one of the threads that wait for a notification. */
  public ExploredThread pick(List<ExploredThread> waiters) {
    if (waiters.size() == 1 || steps > CHOSEN_STEPS) {
      return waiters.getFirst();
    }
    ExploredThread picked = strategy.pick(waiters);
    run.history.choices.add(
        new History.Choice(picked, picked.site, true, picked == waiters.getFirst()));
    run.history.picks.add(picked);
    return picked;
  }

  /**
   * Chooses whether something happens that the JDK allows for no reason, such as a spurious
   * wake-up. There is at most one in an execution, so that a loop which waits again stays finite.
   * Either way, the caller must do the same in the rest of this step.
   */
  public boolean flukes(ExploredThread thread, Site site, String what) {
    History history = run.history;
    if (history.fluke != null
        || run.isSolo
        || thread.atomicDepth > 0
        || steps > CHOSEN_STEPS
        || run.version() == 1
        || run.isOver) {
      return false;
    }
    thread.site = site;
    ExploredThread other = run.threads.get(thread.id == 0 ? 1 : 0);
    boolean flukes = strategy.flukes(thread, other);
    history.choices.add(new History.Choice(flukes ? other : thread, site, true, !flukes));
    if (flukes) {
      history.fluke = new History.Choice(thread, site, true, false);
      thread.spin.hadEffect();
      if (run.trace.isOn(thread)) {
        run.trace.add(thread, site, what);
      }
    }
    return flukes;
  }

  private void begin(ExploredThread thread) {
    inStep = true;
    thread.lastChosen = steps;
    Wait wait = thread.waiting;
    if (thread.isGivingUp && wait != null) {
      run.listener.touchedEverything();
      if (!(wait.isInterruptible && thread.isInterrupted())) {
        run.clock.reach(wait.deadline);
        timers++;
      }
    }
    run.memory.enterStep(thread);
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
    for (ExploredThread thread : run.threads) {
      first = thread.waiting == null ? first : Math.min(first, thread.waiting.deadline);
    }
    return first;
  }

  private void checkLength(ExploredThread thread) {
    if (steps() + timers * STEPS_PER_TIMER > run.settings.maxSteps) {
      run.fail(Failure.endless(run, thread));
    }
  }

  private void unwind() {
    hasChosen = false;
    boolean progressed = true;
    for (int round = 0; progressed && round < MAX_ABORTS; round++) {
      progressed = false;
      for (int i = 0; i < run.threads.size(); i++) {
        ExploredThread thread = run.threads.get(i);
        run.monitors.admit();
        if (!thread.isReady && !thread.hasEnded && round < 2) {
          thread.strand.thread().interrupt();
        }
        if (thread.isReady) {
          thread.isReady = false;
          running = thread;
          thread.strand.step();
          progressed = true;
        }
      }
    }
  }
}
