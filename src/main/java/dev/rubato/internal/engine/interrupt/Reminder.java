package dev.rubato.internal.engine.interrupt;

import dev.rubato.internal.engine.carrier.Alarm;
import dev.rubato.internal.engine.carrier.Alarms;
import dev.rubato.internal.engine.interrupt.Raised.Stage;
import dev.rubato.internal.engine.stack.CallStack;
import dev.rubato.internal.engine.stack.CallStack.Answer;
import dev.rubato.internal.engine.support.Mask.Timing;
import dev.rubato.internal.engine.support.Phase;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Looks, from time to time, at a track whose interrupts have yet to take effect. It brings back one
 * that has been swallowed, and names in the log a thread that goes on regardless.
 */
final class Reminder {
  /** A short wait may finish, even where nothing shows it to be clean-up. */
  private static final long GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /** The grace of code that has swallowed the same interrupt before. */
  private static final long LATER_GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** The grace of code that may be cleaning up, or may be by the time that it meets the flag. */
  private static final long DOUBT_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final long REPORT_NANOS = TimeUnit.SECONDS.toNanos(3);

  /** The same for a thread that is cleaning up, masked, or waiting for others to unwind. */
  private static final long PATIENT_REPORT_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final InterruptTarget track;
  private final Interrupts interrupts;

  // Guarded by the lock of the interrupts.

  /** The next look, or the one that is under way. */
  private @Nullable Alarm alarm;

  private boolean hasSimulatedTimer;

  Reminder(Interrupts interrupts) {
    this.interrupts = interrupts;
    track = interrupts.track;
  }

  /** Follows each change to the track's interrupts, under their lock. */
  void update(List<Raised> queue) {
    if (queue.isEmpty()) {
      Alarms.cancel(alarm);
      alarm = null;
    } else if (alarm == null && !track.isSimulated()) {
      lookAfter(GRACE_NANOS, queue);
    }
  }

  private void lookAfter(long nanos, List<Raised> queue) {
    boolean wanted = !Phase.isOver() && queue.stream().anyMatch(Reminder::needsWatching);
    alarm = wanted ? Alarms.set(nanos, this::look) : null;
  }

  /** Once reported, an ordinary raise waits for the thread's next call of Rubato. */
  private static boolean needsWatching(Raised raised) {
    boolean isKill = raised.lasts() && raised.scope == null;
    return raised.timing == Timing.NEVER
        ? isKill && !raised.reported
        : raised.lasts() || !raised.reported;
  }

  private void look(Alarm rung) {
    long pause = DOUBT_NANOS;
    try {
      if (track.isAbandoned()) {
        interrupts.clear(track.base());
      }
      for (Raised raised : interrupts.all()) {
        if (needsWatching(raised)) {
          pause = Math.min(pause, lookAt(raised));
        }
      }
    } finally {
      interrupts.lock();
      try {
        if (alarm == rung) {
          alarm = null;
          lookAfter(pause, interrupts.all());
        }
      } finally {
        interrupts.unlock();
      }
    }
  }

  /** Returns how long to wait for the next look. */
  private long lookAt(Raised raised) {
    Interruptible running = track.running();
    boolean patient = true;
    boolean awaitsItsTurn = raised.stage == Stage.CERTAIN && running.isInOurWait();
    if (raised.timing != Timing.NEVER && !running.isLost() && !awaitsItsTurn) {
      // The first answer may take a while to read, and is then too old to act on.
      Answer cleaning = raised.findsCleanUp(running, CallStack.of(running.thread()));
      if (cleaning != Answer.YES) {
        cleaning = remind(raised, running, System.nanoTime() - raised.struckNanos);
      }
      if ((cleaning != Answer.YES || raised.stage == Stage.CERTAIN)
          && interrupts.isDue(Timing.ON_BLOCKING)) {
        track.killHeldUpFibers();
      }
      patient =
          cleaning == Answer.YES
              || raised.timing != Timing.IMMEDIATE
              || (running.pokePutAside && running.isInOurWait());
    }
    long age = System.nanoTime() - raised.raisedNanos;
    if (!raised.reported && age >= (patient ? PATIENT_REPORT_NANOS : REPORT_NANOS)) {

      raised.reported = true;
      Survivors.report(running, raised.exception, age);
    }
    return raised.reported ? DOUBT_NANOS : patient ? GRACE_NANOS : LATER_GRACE_NANOS;
  }

  /** Brings an interrupt back if it has had its grace. Returns whether the fiber is cleaning up. */
  private Answer remind(Raised raised, Interruptible running, long quietNanos) {
    CallStack stack = CallStack.of(running.thread());
    Answer cleaning = raised.findsCleanUp(running, stack);
    boolean deaf = stack.isInDeafWait(); // It keeps the flag to itself until it is over.
    boolean waits = !deaf && (running.isInOurWait() || stack.isWaiting());
    long grace =
        cleaning == Answer.MAYBE && !running.isInOurWait()
            ? DOUBT_NANOS
            : raised.reminders == 0 ? GRACE_NANOS : LATER_GRACE_NANOS;
    if (cleaning != Answer.YES && quietNanos >= grace) {
      boolean pokes = waits || (!deaf && quietNanos >= DOUBT_NANOS);
      interrupts.remind(raised, running, stack, pokes);
    }
    return cleaning;
  }

  /**
   * In a simulation the timer is a thread, so it starts only once there is something to remind of.
   */
  void noteStep(Interruptible self) {
    Raised raised =
        hasSimulatedTimer || track.replaysVersion1()
            ? null
            : interrupts.first(self, any -> !any.wantsFlag && any.timing != Timing.NEVER);
    if (raised == null || raised.findsCleanUp(self, CallStack.of(self.thread())) == Answer.YES) {
      return;
    }
    hasSimulatedTimer = true;
    track.startTimer(
        GRACE_NANOS,
        () -> {
          hasSimulatedTimer = false;
          remind(raised, track.running(), DOUBT_NANOS);
        });
  }
}
