package dev.rubato.internal.engine;

import dev.rubato.error.DeadlockException;
import dev.rubato.internal.engine.stack.CallStack;
import dev.rubato.internal.engine.stack.ThreadDump;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a strand that is blocked on a monitor while a caller waits for it. A body that looks
 * synchronous runs on another Java thread, so it cannot enter a monitor that its caller holds.
 */
final class MonitorWait {
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /** A crowd that is blocked shares a dump. Only the errands use these. */
  private static @Nullable ThreadDump dump;

  private static long dumpedAt;

  private final Strand strand;

  /** The mount after which the strand blocked, and when. */
  private final int mounts;

  private final long seenAt = System.nanoTime();

  private MonitorWait(Strand strand) {
    this.strand = strand;
    mounts = strand.mounts;
  }

  /** For the carrier of a strand that has blocked on a monitor. */
  static void watch(Strand strand) {
    if (!strand.monitorWatched && strand.simulation == null && callerOf(strand) != null) {
      strand.monitorWatched = true;
      try {
        Alarms.set(PAUSE_NANOS, new MonitorWait(strand)::look);
      } catch (OutOfMemoryError noRoom) {
        strand.monitorWatched = false;
      }
    }
  }

  private static @Nullable Context callerOf(Context fiber) {
    Context outer = fiber.track.outerOf(fiber);
    return outer != null || fiber.track.partOf == null ? outer : fiber.track.partOf.caller;
  }

  private void look(Alarms.Alarm rung) {
    strand.monitorWatched = false; // Before the look, or a new wait could go unwatched.
    if (strand.thread().getState() != Thread.State.BLOCKED) {
      return;
    }
    if (strand.mounts != mounts) {
      watch(strand);
      return;
    }
    List<Context> suspects =
        Stream.iterate(callerOf(strand), Objects::nonNull, MonitorWait::callerOf)
            .filter(caller -> !caller.home.lost && CallStack.of(caller.thread()).mayHoldAMonitor())
            .toList();
    for (Context caller : suspects) {
      // The caller has waited since before the strand blocked, so it has whatever it had then.
      String monitor = recentDump().monitorBetween(caller.thread(), strand.thread());
      if (monitor != null && strand.mounts == mounts) {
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

  private void report(Context caller, String monitor) {
    String message =
        """
        a body waits for the monitor of %s, which its caller holds. The body runs on another Java \
        thread, so it cannot enter that again.
        %sMake the call outside the synchronized block or method.\
        """
            .formatted(monitor, Reports.stack(strand));
    Delegation call = caller.track.delegation;
    if (caller.track == strand.track) {
      Reports.warn("A fiber is deadlocked: " + message); // Its resumer cannot go on without it.
    } else if (call != null) {
      DeadlockException deadlock = new DeadlockException(message);
      call.deadlock = deadlock;
      caller.track.raise(deadlock);
    }
  }
}
