package dev.rubato.internal.engine;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The half of a {@link Strand} that deals with the JDK: mounting, yielding and being woken. */
abstract sealed class Mountable extends Context implements Executor permits Strand {
  /*
   * IDLE ──wake──▶ QUEUED ──mount──▶ RUNNING ──unmount──▶ IDLE
   *                 ▲  ▲                │ wake
   *                 │  └───unmount─── RUNNING_AGAIN
   *                 │                   │ unmount, to doze
   *                 └──────wake────── DOZING
   *
   * The JDK wakes a strand by calling execute(). It may do so before the carrier has left run(),
   * and a stack dump makes it do so twice. Queueing the strand at that moment would let a second
   * carrier mount it, so the first carrier requeues it instead.
   *
   * A QUEUED strand is in exactly one place: its lock's line, a carrier's queue, the shared queue,
   * or nowhere. The last is a fiber that is new or has switched away. It left by Thread.yield(), so
   * the JDK thinks it runnable, and switching back to it needs no wake-up at all.
   *
   * A DOZING strand waits in the same way, which spares it the JDK's park and unpark. See Dozers.
   */
  private static final int IDLE = 0;
  private static final int QUEUED = 1;
  private static final int RUNNING = 2;
  private static final int RUNNING_AGAIN = 3;
  private static final int DOZING = 4;
  private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", int.class);

  private volatile int state = QUEUED;

  /**
   * A wake-up has come since the strand last looked at its condition. A waker sets this and then
   * reads the state, and the carrier sets DOZING and then reads this, so one sees the other.
   */
  private volatile boolean woken;

  /** Mounts the thread. The JDK passes the same object each time, first when the thread starts. */
  private @Nullable Runnable continuation;

  // The rest belongs to the strand and its carrier of the moment. The watchdog peeks at it.

  /** The carrier on which the strand runs or last ran. */
  @Nullable Carrier carrier;

  /** Counts mounts, so that the strand can tell whether a yield was refused. */
  int mounts;

  /** The engine itself is yielding, which does not end a scheduled fiber's turn. */
  boolean yielding;

  /**
   * The strand is taking its turn in place, as if pinned. If it only lacked the memory or the stack
   * to unmount, it may unmount after all, and that must change nothing.
   */
  boolean adrift;

  /** The yield that is under way is a doze. */
  private boolean drowsy;

  Mountable(Track track) {
    super(track);
  }

  /**
   * Called by the JDK alone, from unparkers, timers, pollers and the monitor unblocker. It must not
   * block, throw or run user code.
   */
  @Override
  public final void execute(Runnable task) {
    if (continuation == null) {
      continuation = task;
    } else if (task != continuation) {
      VirtualThreads.runOutside(task); // A child thread, which inherited this scheduler.
    } else if (!isOwnYield() && markRunnable()) {
      if (adrift) {
        submit();
      } else {
        schedule();
      }
    }
  }

  /** Finds the strand a carrier, whatever its lock and its scheduler say. */
  abstract void submit();

  /** Whether the JDK is only handing back a strand that the engine has made yield. */
  private boolean isOwnYield() {
    return yielding && Thread.currentThread() == carrier;
  }

  /** Records a wake-up. Returns whether it falls to the caller to schedule the strand. */
  private boolean markRunnable() {
    while (true) {
      int seen = state;
      if (seen == QUEUED || seen == RUNNING_AGAIN) {
        return false;
      }
      if (STATE.compareAndSet(this, seen, seen == RUNNING ? RUNNING_AGAIN : QUEUED)) {
        return seen != RUNNING;
      }
    }
  }

  /** Runs the strand on the calling platform thread until it blocks, yields or ends. */
  final void continueOn(@Nullable Carrier on) {
    if (carrier != on) {
      carrier = on;
    }
    mounts++;
    // A stack dump makes run() return at once. Its later wake-up must not see QUEUED, unless the
    // strand had yielded: that one is known to be runnable, and is tried again in any case.
    if (yielding) {
      STATE.setOpaque(this, RUNNING);
    } else {
      state = RUNNING;
    }
    requireNonNull(continuation).run();
  }

  /** For a strand that has unmounted: whether it did so to wait, and has not been woken since. */
  final boolean hasBlocked() {
    return yielding ? drowsy : state == RUNNING;
  }

  /** For a strand that has unmounted. Returns false if it is queued instead, having been woken. */
  final boolean tryIdle() {
    if (drowsy) {
      drowsy = false;
      state = DOZING;
      return !(woken && tryEndDoze());
    }
    if (!yielding && state == RUNNING && STATE.compareAndSet(this, RUNNING, IDLE)) {
      return true;
    }
    markQueued();
    return false;
  }

  /** For a strand that has unmounted and may run. Whoever mounts it next is ordered after this. */
  final void markQueued() {
    STATE.setOpaque(this, QUEUED);
  }

  /** Unmounts, to continue when scheduled again. Returns false at once if the strand is pinned. */
  @SuppressWarnings("ThreadPriorityCheck") // On our own scheduler, a yield has an exact meaning.
  final boolean tryYield() {
    int before = mounts;
    yielding = true;
    try {
      Thread.yield();
    } catch (OutOfMemoryError | StackOverflowError cannotSaveTheStack) {
      // As good as pinned, unless it struck after the strand was mounted again.
    } finally {
      yielding = false;
    }
    return mounts != before;
  }

  @Override
  final void prepareToPark() {
    if (woken) {
      woken = false;
    }
  }

  /** Unmounts until {@link #rouse}. Returns false at once if the strand has to park instead. */
  final boolean doze() {
    drowsy = true;
    try {
      return tryYield();
    } finally {
      drowsy = false;
    }
  }

  @Override
  final boolean rouse() {
    boolean roused = tryEndDoze();
    if (!roused) {
      woken = true;
      roused = tryEndDoze();
    }
    if (roused) {
      schedule();
    }
    return roused;
  }

  private boolean tryEndDoze() {
    return state == DOZING && STATE.compareAndSet(this, DOZING, QUEUED);
  }

  @Override
  final boolean isInOurWait() {
    return isDozing() || super.isInOurWait();
  }

  final boolean isDozing() {
    return state == DOZING;
  }
}
