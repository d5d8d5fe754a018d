package dev.rubato.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.Mask.Timing;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The exceptions that have been raised in one {@link Track}, until it throws them.
 *
 * <p>A raise stores its exception and then sets the Java interrupt flag of the running fiber, to
 * end any wait in JDK code. That flag is set and cleared only under this object's lock, so none is
 * left behind once the exception has been thrown, masked or withdrawn.
 */
final class Interrupts extends RaiseLock {
  /**
   * When the flag ends a wait in JDK code, the JDK's own exception unwinds the stack first. For
   * this long, calls that need not wait hold the raise back, so that {@code finally} blocks can use
   * them.
   */
  private static final long UNWIND_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /**
   * @param scope the fiber that must be running, or waiting for the running one; null for any
   * @param shields how many {@linkplain Track#shielded shields} it comes from within
   */
  private record Raised(Throwable exception, @Nullable Context scope, int shields) {}

  /** How far a pending raise has got. A shield hides it, and must not make the track forget. */
  record Progress(
      boolean pokedInWait, boolean cutAWaitShort, boolean unwinding, long unwindingSince) {}

  private final Track track;

  private List<Raised> queue = List.of();

  /** A fiber sets itself running and then reads this; a raise, the reverse. */
  private volatile boolean queued;

  /** The most urgent timing that the running fiber's masks allow any of the queue. */
  private volatile Timing due = Timing.NEVER;

  /** A fiber that got a Java interrupt while it waited for another fiber to switch back. */
  private volatile @Nullable Context relaying;

  /** The exception that the track threw last. Only the track uses it. */
  @Nullable Throwable delivered;

  /** The number of shields that are up. Only the track changes it. */
  private int shields;

  private volatile boolean killed;
  private boolean closed;

  /** The flag was set while the fiber waited in JDK code. */
  private boolean pokedInWait;

  /**
   * That wait was a sleep or I/O, which the flag ends, and not a lock or queue, which it may not.
   */
  private boolean pokedInSleep;

  private boolean unwinding;
  private long unwindingSince;

  Interrupts(Track track) {
    this.track = track;
  }

  boolean hasQueued() {
    return queued;
  }

  /** Whether a point that allows this timing would throw. */
  boolean isDue(Timing needed) {
    Timing now = due;
    return now == Timing.IMMEDIATE || now == needed;
  }

  boolean wasKilled() {
    return killed;
  }

  /** Only the first kill counts, so that a second does not cut short a {@code finally} block. */
  void kill() {
    lock();
    try {
      if (!killed && !closed) {
        raise(new Kill(), null, 0);
        killed = true; // Afterwards, so that a kill that ran out of memory can be repeated.
      }
    } finally {
      unlock();
    }
  }

  void raise(Throwable exception, @Nullable Context scope, int withinShields) {
    lock();
    try {
      if (closed || !(track.home.managed || track.base().thread().isAlive())) {
        return;
      }
      List<Raised> longer = new ArrayList<>(queue);
      longer.add(new Raised(exception, scope, withinShields));
      queue = longer;
      queued = true;
      Context running = track.running();
      if (reckon(running)) {
        noteWhere(running.thread());
        poke(running);
      }
    } finally {
      unlock();
    }
  }

  private void noteWhere(Thread target) {
    Object blocker = LockSupport.getBlocker(target);
    Thread.State state = target.getState();
    if (state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING) {
      pokedInWait = true;
      pokedInSleep |=
          blocker == null && LockSupport.getBlocker(target) == null && !isInObjectWait(target);
    }
  }

  /** A notification can win against the flag, and the body then returns with what it waited for. */
  private static boolean isInObjectWait(Thread target) {
    try {
      StackTraceElement[] stack = target.getStackTrace();
      return stack.length > 0 && stack[0].getClassName().equals(Object.class.getName());
    } catch (OutOfMemoryError | StackOverflowError cannotTell) {
      return false;
    }
  }

  /** Works out what is due. Returns whether anything is. */
  private boolean reckon(Context running) {
    Timing most = Timing.NEVER;
    for (int i = 0; i < queue.size(); i++) { // An iterator could run out of memory.
      Timing timing = timingOf(queue.get(i), running);
      most = timing.compareTo(most) > 0 ? timing : most;
    }
    Attention.update(due == Timing.IMMEDIATE, most == Timing.IMMEDIATE);
    due = most;
    return most != Timing.NEVER;
  }

  /** The innermost mask that matches decides, be it the fiber's own or a resumer's. */
  private Timing timingOf(Raised raised, Context running) {
    if (raised.shields < shields) {
      return Timing.NEVER;
    }
    boolean inScope = raised.scope == null;
    Timing timing = null;
    for (Context fiber = running; fiber != null; fiber = track.outerOf(fiber)) {
      inScope |= fiber == raised.scope;
      for (Mask mask = fiber.mask; mask != null && timing == null; mask = mask.outer()) {
        timing = mask.type().isInstance(raised.exception) ? mask.timing() : null;
      }
    }
    return !inScope ? Timing.NEVER : timing == null ? Timing.IMMEDIATE : timing;
  }

  private static void poke(Context target) {
    if (!target.poked) {
      target.alsoInterrupted = target.thread().isInterrupted();
      target.poked = true;
    }
    target.thread().interrupt();
    target.rouse();
  }

  /** Sets again a Java interrupt that a wait put aside, so that clearing a poke leaves it. */
  void restoreInterrupt(Context self) {
    lock();
    try {
      self.alsoInterrupted = self.poked;
      self.thread().interrupt();
    } finally {
      unlock();
    }
  }

  /** Gives the calling fiber the flag that it should now have, and no other. */
  private void refresh(Context self) {
    boolean anyDue = reckon(self);
    if (anyDue || relaying != null) {
      poke(self);
    } else if (self.poked) {
      self.poked = false;
      if (!self.alsoInterrupted) {
        Thread.interrupted();
      }
    }
    if (!anyDue) {
      forgetWait();
      unwinding = false;
    }
  }

  /** For a fiber that has just been switched to. */
  void arrive(Context self) {
    if (hasQueued() || self.poked || relaying != null) {
      lock();
      try {
        refresh(self);
      } finally {
        unlock();
      }
    }
  }

  void setMask(Context self, @Nullable Mask mask) {
    lock();
    try {
      self.mask = mask;
      refresh(self);
    } finally {
      unlock();
    }
  }

  /** Returns what {@link #lowerShield} needs, or null if no raise is pending. */
  @Nullable Progress raiseShield(Context self) {
    lock();
    try {
      Progress progress =
          queued ? new Progress(pokedInWait, cutAWaitShort(self), unwinding, unwindingSince) : null;
      shields++;
      if (queued) {
        refresh(self);
      }
      return progress;
    } finally {
      unlock();
    }
  }

  void lowerShield(Context self, @Nullable Progress before) {
    lock();
    try {
      shields--;
      if (before != null) {
        pokedInWait = before.pokedInWait;
        pokedInSleep = before.cutAWaitShort;
        unwinding = before.unwinding;
        unwindingSince = before.unwindingSince;
      }
      if (queued) {
        refresh(self);
      }
    } finally {
      unlock();
    }
  }

  int shields() {
    return shields;
  }

  /** Throws the oldest exception that a point with this timing allows, if there is one. */
  void deliver(Context self, Timing point) {
    Throwable exception = isDue(point) ? take(self, point) : null;
    if (exception != null) {
      throw Failures.sneak(exception);
    }
  }

  void deliverUnlessUnwinding(Context self) {
    if (isDue(Timing.IMMEDIATE) && !isUnwinding(self)) {
      deliver(self, Timing.IMMEDIATE);
    }
  }

  private boolean isUnwinding(Context self) {
    lock();
    try {
      if (!unwinding && mayHaveCutAWait(self)) {
        unwinding = true;
        unwindingSince = self.nanoTime();
      }
      return unwinding && self.nanoTime() - unwindingSince < UNWIND_NANOS;
    } finally {
      unlock();
    }
  }

  private boolean mayHaveCutAWait(Context self) {
    lock();
    try {
      return (self.poked && pokedInWait) || cutAWaitShort(self);
    } finally {
      unlock();
    }
  }

  /** Whether the flag has ended a wait in JDK code, or been noticed and cleared there. */
  boolean cutAWaitShort(Context self) {
    lock();
    try {
      return self.poked && (pokedInSleep || !self.thread().isInterrupted());
    } finally {
      unlock();
    }
  }

  /** For a wait of ours, which either succeeds or throws the raise itself. */
  void forgetWait() {
    lock();
    try {
      pokedInWait = false;
      pokedInSleep = false;
    } finally {
      unlock();
    }
  }

  private @Nullable Throwable take(Context self, Timing point) {
    lock();
    try {
      for (int i = 0; i < queue.size(); i++) {
        Raised raised = queue.get(i);
        if (timingOf(raised, self).compareTo(point) >= 0) {
          withdraw(self, raised.exception);
          delivered = raised.exception;
          return raised.exception;
        }
      }
      return null;
    } finally {
      unlock();
    }
  }

  /** Takes an exception back. Returns false if it was not there, or has been thrown. */
  boolean withdraw(Context self, Throwable exception) {
    lock();
    try {
      for (int i = 0; i < queue.size(); i++) {
        if (queue.get(i).exception == exception) {
          queue.remove(i);
          queued = !queue.isEmpty();
          refresh(self);
          return true;
        }
      }
      return false;
    } finally {
      unlock();
    }
  }

  /** Passes a Java interrupt from a suspended fiber on to those that run until it is resumed. */
  void relayFrom(Context suspended) {
    lock();
    try {
      relaying = suspended;
      Context running = track.running();
      if (running != suspended) {
        poke(running);
      }
    } finally {
      unlock();
    }
  }

  void endRelay(Context resumed) {
    lock();
    try {
      if (relaying == resumed) {
        relaying = null;
      }
    } finally {
      unlock();
    }
  }

  /**
   * Returns the oldest exception that is due, with {@code thrown} attached; else {@code thrown}.
   */
  Throwable supersede(Context self, Throwable thrown) {
    if (due == Timing.NEVER || thrown instanceof Kill || thrown == delivered) {
      return thrown;
    }
    Throwable raised = take(self, mayHaveCutAWait(self) ? Timing.ON_BLOCKING : Timing.IMMEDIATE);
    return requireNonNull(Failures.combine(raised, thrown));
  }

  /**
   * Takes no more raises, and settles how the track ended. A raise comes too late for a body that
   * has returned, whose result may be an item that it took, unless it cut one of its waits short.
   *
   * @param thrown what the body threw, if anything
   */
  @Nullable Throwable close(Context self, @Nullable Throwable thrown) {
    lock();
    try {
      closed = true;
      if (!hasQueued()) {
        return thrown;
      }
      Throwable outcome =
          thrown != null
              ? supersede(self, thrown)
              : cutAWaitShort(self) ? take(self, Timing.ON_BLOCKING) : null;
      queue = List.of();
      queued = false;
      refresh(self);
      return outcome;
    } finally {
      unlock();
    }
  }
}
