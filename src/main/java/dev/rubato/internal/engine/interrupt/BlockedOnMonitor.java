package dev.rubato.internal.engine.interrupt;

import dev.rubato.error.DeadlockException;
import dev.rubato.internal.engine.carrier.Alarm;
import dev.rubato.internal.engine.carrier.Alarms;
import dev.rubato.internal.engine.carrier.Mountable;
import dev.rubato.internal.engine.stack.CallStack;
import dev.rubato.internal.engine.stack.ThreadDump;
import dev.rubato.internal.engine.support.Reports;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a strand that is blocked on a monitor while a caller waits for it. A body that looks
 * synchronous runs on another Java thread, so it cannot enter a monitor that its caller holds.
 */
public final class BlockedOnMonitor {
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /** A crowd that is blocked shares a dump. Only the errands use these. */
  private static @Nullable ThreadDump dump;

  private static long dumpedAt;

  private final Interruptible strand;
  private final Mountable mount;

  /** The mount after which the strand blocked, and when. */
  private final int mounts;

  private final long seenAt = System.nanoTime();

  private BlockedOnMonitor(Interruptible strand, Mountable mount) {
    this.strand = strand;
    this.mount = mount;
    mounts = mount.mounts;
  }

  /** For the carrier of a strand that has blocked on a monitor. */
  public static void watch(Interruptible strand, Mountable mount) {
    if (!strand.monitorWatched && callerOf(strand) != null) {
      strand.monitorWatched = true;
      try {
        Alarms.set(PAUSE_NANOS, new BlockedOnMonitor(strand, mount)::look);
      } catch (OutOfMemoryError noRoom) {
        strand.monitorWatched = false;
      }
    }
  }

  private static @Nullable Interruptible callerOf(Interruptible fiber) {
    Interruptible outer = fiber.outer();
    Delegation call = fiber.interrupts().partOf;
    return outer != null || call == null ? outer : call.caller;
  }

  private void look(Alarm rung) {
    strand.monitorWatched = false; // Before the look, or a new wait could go unwatched.
    if (strand.thread().getState() != Thread.State.BLOCKED) {
      return;
    }
    if (mount.mounts != mounts) {
      watch(strand, mount);
      return;
    }
    List<Interruptible> suspects =
        Stream.iterate(callerOf(strand), Objects::nonNull, BlockedOnMonitor::callerOf)
            .filter(caller -> !caller.isLost() && CallStack.of(caller.thread()).mayHoldAMonitor())
            .toList();
    for (Interruptible caller : suspects) {
      // The caller has waited since before the strand blocked, so it has whatever it had then.
      String monitor = recentDump().monitorBetween(caller.thread(), strand.thread());
      if (monitor != null && mount.mounts == mounts) {
        report(caller, monitor);
      }
    }
  }

  private ThreadDump recentDump() {
    if (dump == null || dumpedAt - seenAt < 0) {
      dumpedAt = System.nanoTime();
      dump = ThreadDump.take();
    }
    return dump;
  }

  private void report(Interruptible caller, String monitor) {
    String message =
        """
        a body waits for the monitor of %s, which its caller holds. The body runs on another Java \
        thread, so it cannot enter that again.
        %sMake the call outside the synchronized block or method.\
        """
            .formatted(monitor, strand.stack());
    Delegation call = caller.interrupts().delegation;
    if (caller.interrupts() == strand.interrupts()) {
      Reports.warn("A fiber is deadlocked: " + message); // Its resumer cannot go on without it.
    } else if (call != null) {
      DeadlockException deadlock = new DeadlockException(message);
      call.deadlock = deadlock;
      caller.interrupts().raise(deadlock);
    }
  }
}
