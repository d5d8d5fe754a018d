package dev.rubato.internal.engine.carrier;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.support.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A virtual thread whose scheduler is Rubato's: mounting it, yielding and being woken. It is all
 * that carriers know of a strand.
 */
public final class Mountable implements Executor, Ready {
  /**
   * The strand, which decides when the thread may run. It is also the thread's exception handler,
   * which is quicker to find than a thread-local and spares each fiber a map. Only if user code has
   * replaced the handler is there a search.
   */
  public interface Client extends Thread.UncaughtExceptionHandler {
    Mountable mount();

    /** Lets the strand continue, once it has what it needs. Never blocks. */
    void schedule();

    /** Finds the strand a carrier, whatever its lock and its scheduler say. */
    void submit();

    /** See {@link Ready#runOn}. */
    @Nullable Ready runOn(Carrier carrier);

    /** See {@link Mountable#keepTurn}. */
    void keepTurn(int levels);

    /** Lets the lock's other threads run, even if pinned. Returns false if it holds no lock. */
    boolean passLock();

    /** The watchdog's look at a mounted strand. Returns whether its timeslice is over. */
    boolean watch(long now);

    /** The same if its turn is not new. Returns whether it keeps the carrier without using it. */
    boolean watchStandstill(boolean carrierWaits);

    /** Says, once, that a carrier's turn has lasted long. */
    void watchLongTurn(Carrier carrier, int turn);
  }

  /*
   * IDLE ──wake──▶ QUEUED ──mount──▶ RUNNING ──unmount──▶ IDLE
   *                  ▲                  │ wake
   *                  └────unmount──── RUNNING_AGAIN
   *
   * The JDK wakes a strand by calling execute(). It may do so before the carrier has left run(),
   * and a stack dump makes it do so twice. Queueing the strand at that moment would let a second
   * carrier mount it, so the first carrier requeues it instead.
   *
   * A QUEUED strand is in exactly one place: its lock's line, a carrier's queue, the shared queue,
   * or nowhere. The last is a fiber that is new or has switched away. It left by Thread.yield(), so
   * the JDK thinks it runnable, and switching back to it needs no wake-up at all.
   */
  private static final int QUEUED = 0; // The first state, which costs a new strand no fence.
  private static final int IDLE = 1;
  private static final int RUNNING = 2;
  private static final int RUNNING_AGAIN = 3;

  private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", int.class);

  /** What {@link #current} has found out about a virtual thread that is not its own handler's. */
  private static final ThreadLocal<@Nullable Optional<Mountable>> KNOWN = new ThreadLocal<>();

  public final Client client;
  public final Thread thread;

  /** It is a timer, which goes ahead of the strands that wait for a carrier. */
  final boolean urgent;

  private volatile int state;

  /** Mounts the thread. The JDK passes the same object each time, first when the thread starts. */
  private @Nullable Runnable continuation;

  // The rest belongs to the strand and its carrier of the moment. The watchdog peeks at it.

  /** The carrier on which the strand runs or last ran. */
  public @Nullable Carrier carrier;

  /** Counts mounts, so that the strand can tell whether a yield was refused. */
  public int mounts;

  /** The engine itself is yielding, which does not end a scheduled fiber's turn. */
  public boolean yielding;

  /**
   * The strand is taking its turn in place, as if pinned. If it only lacked the memory or the stack
   * to unmount, it may unmount after all, and that must change nothing.
   */
  public boolean adrift;

  /** A hint: after waking another strand, this one went on long enough to keep it waiting. */
  public boolean lingers;

  /** The yield that is under way gives up the carrier, and not the lock. */
  public boolean spent;

  /** The yield that is under way makes the strand one of its carrier's spares. */
  public boolean standsBy;

  /**
   * Creates a thread that runs when it is first mounted.
   *
   * @param inherit whether it copies the caller's inheritable thread-locals
   * @param unlisted what starts it if it may be collected while suspended, or else null
   */
  public Mountable(
      Client client,
      Runnable task,
      String name,
      boolean inherit,
      boolean urgent,
      @Nullable UnlistedThreads unlisted) {
    this.client = client;
    this.urgent = urgent;
    Thread.Builder builder =
        VirtualThreads.scheduledBy(this)
            .name(name)
            .inheritInheritableThreadLocals(inherit)
            .uncaughtExceptionHandler(client);
    thread = unlisted != null ? unlisted.start(builder, task) : builder.start(task);
    if (!inherit) {
      thread.setContextClassLoader(Thread.currentThread().getContextClassLoader());
    }
  }

  /** Throws what the constructor would, if this JVM lets Rubato schedule no virtual threads. */
  public static void ensureSupported() {
    VirtualThreads.scheduledBy(Runnable::run);
  }

  /** Returns the caller's, or null on a plain Java thread. */
  public static @Nullable Mountable current() {
    Thread caller = Thread.currentThread();
    if (!caller.isVirtual()) {
      return null;
    }
    return caller.getUncaughtExceptionHandler() instanceof Client own
            && own.mount().thread == caller
        ? own.mount()
        : search(caller);
  }

  @SuppressWarnings("NullableOptional") // Null is "not yet asked".
  private static @Nullable Mountable search(Thread caller) {
    try {
      Optional<Mountable> known = KNOWN.get();
      if (known == null) {
        known = Optional.ofNullable(CarrierPool.mounted(caller));
        KNOWN.set(known);
      }
      return known.orElse(null);
    } catch (OutOfMemoryError noRoomToRemember) {
      return CarrierPool.mounted(caller); // The caller may be in the middle of waking a strand.
    }
  }

  /** For the thread itself, if it has no carrier to be found on. */
  public void makeKnown() {
    KNOWN.set(Optional.of(this));
  }

  /**
   * Enters, or with -1 leaves, a stretch in which a scheduled caller keeps its turn if it blocks. A
   * fiber that waits in place has no turn to keep, and its track is another fiber's for now.
   */
  static void keepTurn(int levels) {
    Mountable caller = current();
    if (caller != null && !caller.adrift) {
      caller.client.keepTurn(levels);
    }
  }

  /**
   * Called by the JDK alone, from unparkers, timers, pollers and the monitor unblocker. It must not
   * block, throw or run user code.
   */
  @Override
  public void execute(Runnable task) {
    if (continuation == null) {
      continuation = task;
    } else if (task != continuation) {
      VirtualThreads.runOutside(task); // A child thread, which inherited this scheduler.
    } else if (!isOwnYield() && markRunnable()) {
      if (adrift) {
        client.submit();
      } else {
        client.schedule();
      }
    }
  }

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

  @Override
  public @Nullable Ready runOn(Carrier on) {
    return client.runOn(on);
  }

  /** Runs the strand on the calling platform thread until it blocks, yields or ends. */
  public void continueOn(@Nullable Carrier on) {
    if (carrier != on) {
      if (carrier != null && on != null) {
        on.noteOrigin(carrier.number);
      }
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
  public boolean hasBlocked() {
    return !yielding && state == RUNNING;
  }

  /** For a strand that has unmounted. Returns false if it is queued instead, having been woken. */
  public boolean tryIdle() {
    if (hasBlocked() && STATE.compareAndSet(this, RUNNING, IDLE)) {
      return true;
    }
    markQueued();
    return false;
  }

  /** For a strand that has unmounted and may run. Whoever mounts it next is ordered after this. */
  public void markQueued() {
    STATE.setOpaque(this, QUEUED);
  }

  /** Unmounts, to continue when scheduled again. Returns false at once if the strand is pinned. */
  @SuppressWarnings("ThreadPriorityCheck") // On our own scheduler, a yield has an exact meaning.
  public boolean tryYield() {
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

  /** Gives up the carrier, and nothing else, if the watchdog has found others waiting for one. */
  public void yieldIfSpent() {
    if (carrier != null && carrier.isOverdue()) {
      carrier.overdueTurn = carrier.turns - 1;
      spent = true;
      tryYield();
      spent = false;
    }
  }

  /** For the strand itself: whether others wait for a carrier. */
  public boolean hasRivals() {
    return carrier == null || carrier.hasReady() || !CarrierPool.SHARED.isEmpty();
  }

  public boolean isCarrierOverdue() {
    return carrier != null && carrier.isOverdue();
  }
}
