package dev.rubato.internal.engine.interrupt;

import dev.rubato.error.KilledError;
import dev.rubato.internal.engine.interrupt.Raised.Stage;
import dev.rubato.internal.engine.stack.CallStack;
import dev.rubato.internal.engine.stack.CallStack.Answer;
import dev.rubato.internal.engine.support.CheckpointFlag;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Mask;
import dev.rubato.internal.engine.support.Mask.Timing;
import dev.rubato.internal.engine.support.Patience;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The exceptions that have been raised in one track, until they have had their effect.
 *
 * <p>A raise stores its exception and then pokes the running fiber, to end any wait in JDK code.
 * The fiber throws it at its next wait or checkpoint. If it is swallowed, the {@link Reminder}
 * brings it back, and {@link Edges} see that no block ends as if it had not come.
 */
public final class Interrupts extends InterruptFlag {
  /**
   * When the flag ends a wait in JDK code, the JDK's own exception unwinds the stack first. For
   * this long, calls that need not wait hold the raise back, so that its handlers can use them.
   */
  private static final long UNWIND_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  final InterruptTarget track;

  /** The call whose body the track is part of, if any. It is set before the start. */
  public @Nullable Delegation partOf;

  /** The innermost call that the track waits in. Only the track changes it. */
  public volatile @Nullable Delegation delegation;

  /** Oldest first. It is walked by index, since an iterator could run out of memory. */
  private List<Raised> queue = List.of();

  /** A fiber sets itself running and then reads this; a raise, the reverse. */
  private volatile boolean queued;

  private volatile boolean unthrown;

  /**
   * The most urgent timing that the running fiber's masks allow any that is not resting. Null until
   * the first {@link #reckon}, which spares a new track a fence.
   */
  private volatile @Nullable Timing due;

  /** The one that the track threw last. Only the track uses it. */
  @Nullable Raised delivered;

  /** The number of shields that are up. Only the track changes it. */
  private int shields;

  private volatile boolean killed;

  private volatile boolean closed;

  private @Nullable Reminder reminder;

  public Interrupts(InterruptTarget track) {
    this.track = track;
  }

  public boolean hasQueued() {
    return queued;
  }

  public boolean hasUnthrown() {
    return unthrown;
  }

  public boolean hasUnthrown(Class<? extends Throwable> type) {
    return all().stream().anyMatch(any -> !any.wasThrown && type.isInstance(any.exception));
  }

  /** Whether a point that allows this timing may throw. */
  public boolean isDue(Timing needed) {
    Timing now = due;
    return now == Timing.IMMEDIATE || now == needed;
  }

  /** Whether a kill has been sent. */
  public boolean wasKilled() {
    return killed;
  }

  /** A second kill adds nothing, since the first one lasts. */
  public void kill() {
    lock();
    try {
      if (!killed && !closed) {
        raise(new KilledError());
        killed = true; // Afterwards, so that a kill that ran out of memory can be repeated.
      }
    } finally {
      unlock();
    }
  }

  public void raise(Throwable exception) {
    raise(new Raised(exception, null, 0, 0));
  }

  public void raise(Raised raised) {
    lock();
    try {
      if (closed || track.isAbandoned()) {
        return;
      }
      Interruptible running = track.running();
      CallStack before = queued ? stackOutsideOurWaits(running) : null;
      if (before != null && !before.isInDeafWait()) {
        noteClearing();
      }
      List<Raised> longer = new ArrayList<>(queue);
      longer.add(raised);
      queue = longer;
      queued = true;
      running = track.running();
      reckon(running);
      if (raised.timing != Timing.NEVER) {
        strike(raised, running, stackOutsideOurWaits(running));
      }
      setReminder();
    } finally {
      unlock();
    }
  }

  /** Our own waits need no watching: each either succeeds or throws the raise itself. */
  private static @Nullable CallStack stackOutsideOurWaits(Interruptible fiber) {
    Thread thread = fiber.thread();
    if (thread == Thread.currentThread() || fiber.isLost() || fiber.isInOurWait()) {
      return null;
    }
    CallStack stack = CallStack.of(thread);
    return stack.isInOwnWait() ? null : stack;
  }

  /** Notes what the flag is going to meet, and sets it. */
  private void strike(Raised raised, Interruptible target, @Nullable CallStack stack) {
    if (stack != null) {
      Thread thread = target.thread();
      Object blocker = LockSupport.getBlocker(thread);
      Thread.State state = thread.getState();
      boolean waits = state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
      boolean inChannel = !track.replaysVersion1() && stack.isInChannel();
      if ((waits && !target.isInOurWait()) || inChannel) {
        raised.metJdkWait = true;
        raised.stage = Stage.DOUBTFUL;
        // The flag ends a sleep or I/O for sure. A lock or a queue may serve its waiter first.
        raised.cutShort |=
            blocker == null && LockSupport.getBlocker(thread) == null && !stack.isInObjectWait();
      }
      if (raised.struckAt == null && !track.replaysVersion1()) {
        raised.struckAt = raised.within(target, stack);
      }
    }
    raised.wantsFlag = true;
    raised.noteStrike();
    poke(target);
  }

  /** Code that has cleared the flag has been told of all that wanted it. Under the lock. */
  private void noteClearing() {
    if (!takeClearing()) {
      return;
    }
    for (int i = 0; i < queue.size(); i++) {
      Raised raised = queue.get(i);
      if (raised.wantsFlag && raised.timing != Timing.NEVER) {
        raised.wantsFlag = track.replaysVersion1();
        raised.cutShort = true;
        raised.stage = Stage.DOUBTFUL;
      }
    }
  }

  /** Works out what is due. Returns whether the flag is wanted. */
  private boolean reckon(Interruptible running) {
    Timing most = Timing.NEVER;
    boolean wanted = false;
    boolean fresh = false;
    for (int i = 0; i < queue.size(); i++) {
      Raised raised = queue.get(i);
      Timing timing = timingOf(raised, running);
      if (raised.timing == Timing.NEVER && timing != Timing.NEVER && raised.strike == 0) {
        raised.noteStrike();
      }
      raised.timing = timing;
      fresh |= !raised.wasThrown;
      if (raised.stage != Stage.RESTING && timing != Timing.NEVER) {
        most = timing.compareTo(most) > 0 ? timing : most;
        wanted |= raised.wantsFlag;
      }
    }
    CheckpointFlag.update(due == Timing.IMMEDIATE, most == Timing.IMMEDIATE);
    due = most;
    unthrown = fresh;
    return wanted;
  }

  /** The innermost mask that matches decides, be it the fiber's own or a resumer's. */
  private Timing timingOf(Raised raised, Interruptible running) {
    if (raised.shields < shields) {
      return Timing.NEVER;
    }
    boolean inScope = raised.scope == null;
    Timing timing = null;
    for (Interruptible fiber = running; fiber != null; fiber = fiber.outer()) {
      inScope |= fiber == raised.scope;
      for (Mask mask = fiber.mask; mask != null && timing == null; mask = mask.outer()) {
        timing = mask.type().isInstance(raised.exception) ? mask.timing() : null;
      }
    }
    return !inScope ? Timing.NEVER : timing == null ? Timing.IMMEDIATE : timing;
  }

  /** Gives the calling fiber the flag that it should now have, and no other. */
  void refresh(Interruptible self) {
    lock();
    try {
      noteClearing();
      if (reckon(self) || isRelaying()) {
        poke(self);
      } else if (due == Timing.NEVER || !mayEcho()) {
        unpoke(self, mayEcho());
      }
      setReminder();
    } finally {
      unlock();
    }
  }

  private boolean mayEcho() {
    for (int i = 0; i < queue.size(); i++) {
      Raised raised = queue.get(i);
      if (raised.timing != Timing.NEVER && !raised.wasThrown) {
        return true;
      }
    }
    return false;
  }

  /** For a fiber that has just been switched to. */
  public void arrive(Interruptible self) {
    if (queued || self.poked || isRelaying()) {
      refresh(self);
    }
  }

  void setMask(Interruptible self, @Nullable Mask mask) {
    lock();
    try {
      self.mask = mask;
      refresh(self);
    } finally {
      unlock();
    }
  }

  /** Raises a shield, or with -1 lowers it. */
  public void shield(Interruptible self, int levels) {
    lock();
    try {
      shields += levels;
      if (queued) {
        refresh(self);
      }
    } finally {
      unlock();
    }
  }

  public int shields() {
    return shields;
  }

  /** Throws the oldest exception that a point with this timing allows, if there is one. */
  public void deliver(Interruptible self, Timing point) {
    if (isDue(point)) {
      throwFirst(self, raised -> raised.isDueAt(point));
    }
  }

  public void deliverUnlessUnwinding(Interruptible self) {
    if (isDue(Timing.IMMEDIATE) && !isUnwinding(self)) {
      deliver(self, Timing.IMMEDIATE);
    }
  }

  /** Throws one that has been swallowed before, for a call that would otherwise never throw. */
  public void deliverIfSwallowed(Interruptible self) {
    if (isDue(Timing.IMMEDIATE)) {
      throwFirst(self, raised -> raised.reminders > 0 && raised.isDueAt(Timing.IMMEDIATE));
    }
  }

  /** Throws what {@link #take} returns, if anything. */
  void throwFirst(Interruptible self, Predicate<Raised> test) {
    Throwable exception = take(self, test);
    if (exception != null) {
      throw Failures.sneak(exception);
    }
  }

  private boolean isUnwinding(Interruptible self) {
    Raised raised = first(self, any -> any.isDueAt(Timing.IMMEDIATE));
    if (raised == null || raised.wasThrown || !(raised.metJdkWait || raised.cutShort)) {
      return false;
    }
    if (raised.unwindingSince == null) {
      raised.unwindingSince = self.nanoTime();
    }
    return self.nanoTime() - raised.unwindingSince < UNWIND_NANOS;
  }

  /**
   * For a wait that seems disturbed: whether it has to end, after which {@link
   * Interruptible#throwIfInterrupted} is sure to throw. Otherwise it looks at its condition again,
   * as this may have parked.
   */
  public boolean endsWait(Interruptible self, Patience patience) {
    if (queued || self.poked) {
      Predicate<Raised> isDue = raised -> raised.isDueAt(Timing.ON_BLOCKING);
      doubtIfUnwinding(self, first(self, isDue));
      if (confirm(self, isDue) != null) {
        return true;
      }
    }
    lock();
    try {
      return patience == Patience.INTERRUPTIBLE && isReallyInterrupted(self);
    } finally {
      unlock();
    }
  }

  /** I/O that begins with the flag set fails, and leaves no trace of that but the unwinding. */
  private void doubtIfUnwinding(Interruptible self, @Nullable Raised raised) {
    if (raised != null && raised.stage == Stage.CERTAIN && raised.cameBeforeUnwinding(self)) {
      lock();
      raised.stage = Stage.DOUBTFUL;
      unlock();
    }
  }

  /**
   * Follows each of our waits.
   *
   * @param putAside whether a Java interrupt was {@linkplain #putAside put aside} for it
   */
  public void endWait(Interruptible self, boolean putAside) {
    putBack(self, putAside);
    // Version 1 of the replay tokens forgets a wait in JDK code when one of ours has followed it.
    if (queued && track.replaysVersion1()) {
      queue.forEach(raised -> raised.metJdkWait = raised.cutShort = false);
    }
  }

  /** Returns the oldest that passes a test, once the caller's flag has been accounted for. */
  @Nullable Raised first(Interruptible self, Predicate<Raised> test) {
    lock();
    try {
      noteClearing();
      reckon(self);
      for (int i = 0; i < queue.size(); i++) {
        if (test.test(queue.get(i))) {
          return queue.get(i);
        }
      }
      return null;
    } finally {
      unlock();
    }
  }

  /** Returns those of this moment. */
  List<Raised> all() {
    lock();
    try {
      return List.copyOf(queue);
    } finally {
      unlock();
    }
  }

  /**
   * Returns the oldest that passes a test and may be thrown here. Those that would strike clean-up
   * for a second time are put to rest.
   */
  private @Nullable Raised confirm(Interruptible self, Predicate<Raised> test) {
    Raised certain = null;
    for (int i = 0; certain == null; i++) {
      int skipped = i;
      Raised raised = first(self, any -> queue.indexOf(any) >= skipped && test.test(any));
      if (raised == null) {
        break;
      }
      certain = spares(self, raised) ? null : raised;
    }
    if (certain == null) {
      refresh(self);
    }
    return certain;
  }

  private boolean spares(Interruptible self, Raised raised) {
    if (raised.stage == Stage.CERTAIN || track.replaysVersion1()) {
      return false;
    }
    CallStack here = CallStack.of(self.thread());
    Answer cleaning = raised.findsCleanUp(self, here);
    lock();
    try {
      // The reminder has given short waits their time.
      boolean reminded = raised.stage == Stage.DOUBTFUL && raised.reminders > 0;
      boolean spared =
          cleaning == Answer.YES || (reminded ? !raised.tries(here) : cleaning == Answer.MAYBE);
      raised.stage = spared ? Stage.RESTING : Stage.CERTAIN;
      raised.wantsFlag &= !spared;
      return spared;
    } finally {
      unlock();
    }
  }

  /** Returns the oldest exception that passes a test and may be thrown here, as the caller must. */
  @Nullable Throwable take(Interruptible self, Predicate<Raised> test) {
    Raised raised = confirm(self, test);
    if (raised == null) {
      return null;
    }
    boolean lasts = !track.replaysVersion1() && (raised.lasts() || isSuppressedHere(raised));
    lock();
    try {
      delivered = raised;
      raised.wasThrown = true;
      raised.cutShort = true;
      raised.wantsFlag = false;
      raised.stage = raised.reminders > 0 ? Stage.DOUBTFUL : Stage.RESTING;
      raised.noteStrike();
      if (lasts) {
        refresh(self);
      } else {
        withdraw(self, raised);
      }
      return raised.exception;
    } finally {
      unlock();
    }
  }

  /** A raise that is only attached to another exception has yet to take effect. */
  private static boolean isSuppressedHere(Raised raised) {
    try {
      CallStack here = CallStack.of(Thread.currentThread());
      raised.struckAt = here;
      return here.wouldSuppress(raised.exception);
    } catch (VirtualMachineError | LinkageError noRoomToLook) {
      return false;
    }
  }

  /** Takes an exception back, if it is there. */
  void withdraw(Interruptible self, Raised raised) {
    lock();
    try {
      noteClearing();
      if (queued && queue.remove(raised)) {
        queued = !queue.isEmpty();
        refresh(self);
      }
    } finally {
      unlock();
    }
  }

  /**
   * Makes an interrupt due again, for the reminder.
   *
   * @param seen the running fiber as the reminder saw it
   * @param stack that fiber's stack
   * @param pokes whether to set its flag, or to leave that as it is
   */
  void remind(Raised raised, Interruptible seen, CallStack stack, boolean pokes) {
    lock();
    try {
      if (!stack.isInDeafWait()) {
        noteClearing();
      }
      if (!queue.contains(raised) || raised.stage == Stage.CERTAIN || track.running() != seen) {
        return;
      }
      raised.stage = Stage.DOUBTFUL;
      raised.reminders++;
      raised.tried.clear();
      reckon(seen);
      if (pokes && raised.timing != Timing.NEVER) {
        raised.wasThrown = false; // What the flag makes the JDK throw stands for it again.
        strike(raised, seen, stack.isInOwnWait() ? null : stack);
      }
    } finally {
      unlock();
    }
  }

  private void setReminder() {
    try {
      if (reminder == null && queued) {
        reminder = new Reminder(this);
      }
      if (reminder != null) {
        reminder.update(queue);
      }
    } catch (OutOfMemoryError noRoom) {
      // The next change to the track's interrupts tries again.
    }
  }

  /** For a step of a simulated fiber, which has no other thread to look at its stack. */
  public void noteStep(Interruptible self) {
    Reminder own = queued ? reminder : null;
    if (own != null) {
      own.noteStep(self);
    }
  }

  /** Whether the body has ended, although the track may still wait for those that it started. */
  public boolean isClosed() {
    return closed;
  }

  /** Takes no more raises. One that is under way took the lock before it read {@link #closed}. */
  void refuseMore() {
    closed = true;
    awaitHolder();
  }

  /** Forgets all, for a track that has ended. The fiber is the caller, unless it is dead. */
  void clear(Interruptible fiber) {
    lock();
    try {
      queue = List.of();
      queued = false;
      delivered = null;
      if (fiber.thread() == Thread.currentThread()) {
        refresh(fiber);
      } else {
        reckon(fiber);
      }
    } finally {
      unlock();
    }
  }
}
