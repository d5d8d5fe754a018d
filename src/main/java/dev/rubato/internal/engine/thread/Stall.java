package dev.rubato.internal.engine.thread;

import dev.rubato.internal.engine.carrier.Alarm;
import dev.rubato.internal.engine.carrier.Alarms;
import dev.rubato.internal.engine.carrier.Carrier;
import dev.rubato.internal.engine.stack.CallStack;
import dev.rubato.internal.engine.support.Flight;
import dev.rubato.internal.engine.support.FlightEvents;
import dev.rubato.internal.engine.support.PlatformThreads;
import dev.rubato.internal.engine.support.Reports;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks at one long turn of a strand, and reports it if it is blocked where it cannot be switched
 * out while others depend on it. A system call and a wait for a class both count as runnable, so
 * only the processor time tells them from a computation.
 */
public final class Stall {
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /** For an initialiser that waits for a thread that needs its class. */
  public static final String REMEDY =
      "Move the code that the other thread runs to another class, and keep it from using this one,"
          + " or do the work on first use instead of in the initialiser.";

  /** So many looks in a row make a stall. */
  private static final int LOOKS = 3;

  /** A carrier that computes for less than this in a pause is blocked. */
  private static final long IDLE_NANOS = PAUSE_NANOS / 50;

  private final Supplier<@Nullable Strand> suspect;
  private long processorNanos = -IDLE_NANOS;
  private int looks;

  private Stall(Supplier<@Nullable Strand> suspect) {
    this.suspect = suspect;
  }

  /** Begins to look at the strand that {@code suspect} returns until the turn is over. */
  static void watch(Supplier<@Nullable Strand> suspect) {
    Alarms.set(0, new Stall(suspect)::look);
  }

  private void look(Alarm rung) {
    Strand strand = suspect.get();
    if (strand == null) {
      return;
    }
    String report = strand.keepsLock || isIdle(strand.mount.carrier) ? describe(strand) : null;
    looks = report == null ? 0 : looks + 1;
    if (report != null && looks == LOOKS) {
      Reports.warn(report);
      if (Flight.isOn()) {
        FlightEvents.stalled(strand.name(), report);
      }
    } else {
      Alarms.set(PAUSE_NANOS, this::look);
    }
  }

  private boolean isIdle(@Nullable Carrier carrier) {
    if (carrier == null || carrier.getState() != Thread.State.RUNNABLE) {
      return true;
    }
    long before = processorNanos;
    processorNanos = ManagementFactory.getThreadMXBean().getThreadCpuTime(carrier.threadId());
    return processorNanos >= 0 && processorNanos - before < IDLE_NANOS;
  }

  /** Returns what to say of a blocked strand, or null if it is in nobody's way. */
  private static @Nullable String describe(Strand strand) {
    GlobalLockQueue lock = strand.holding || strand.keepsLock ? strand.lock : null;
    Strand waiter = lock == null ? null : lock.anyWaiter();
    CallStack stack = CallStack.of(strand.thread());
    String initialisers =
        strand.thread().getState() == Thread.State.RUNNABLE && stack.mayAwaitAClass()
            ? waitingInitialisers()
            : "";
    if (!initialisers.isEmpty()) {
      return "A thread is blocked on a class whose initialiser waits, perhaps for that thread.\n"
          + strand.stack("is in")
          + initialisers
          + REMEDY;
    }
    if (waiter == null) {
      return null;
    }
    return "A GlobalLock is stalled: its holder is blocked where it cannot be switched out.\n"
        + strand.stack("holds the lock")
        + waiter.stack("waits for it")
        + (stack.isPreparingAClass()
            ? "A thread that initialises or loads a class keeps the lock. Move waits out of initialisers"
                + " and loaders, or use the class before starting threads."
            : "Wrap the call in GlobalLock.without, or run with Rubato's agent.");
  }

  /** An initialiser is pinned, so one on a strand is mounted. */
  private static String waitingInitialisers() {
    return Stream.concat(Strand.mounted().map(Strand::thread), PlatformThreads.all().stream())
        .filter(thread -> thread.getState() == Thread.State.WAITING)
        .filter(thread -> CallStack.of(thread).isPreparingAClass())
        .limit(Reports.MOST_STACKS)
        .map(thread -> Reports.stack(thread.getName(), thread, "waits in"))
        .collect(Collectors.joining());
  }
}
