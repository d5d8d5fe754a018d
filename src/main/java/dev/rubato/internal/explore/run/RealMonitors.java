package dev.rubato.internal.explore.run;

import dev.rubato.internal.explore.load.JvmInternals;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Threads that are blocked at a real monitor, inside code that is not woven, because its holder was
 * switched out in a callback.
 *
 * <p>The JVM wakes one of them from a thread of its own, some time after the monitor is let go. So
 * that schedules repeat, the step that lets it go lasts until that has happened.
 */
final class RealMonitors {
  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(3);

  private static final class Monitor extends LockState {
    final List<ExploredThread> blocked = new ArrayList<>();

    Monitor(Object subject) {
      super(subject);
    }
  }

  private final Execution run;
  private final List<Monitor> monitors = new ArrayList<>(0);

  RealMonitors(Execution run) {
    this.run = run;
  }

  /** Gives a thread that has unmounted its wait, if an explored thread is what blocks it. */
  boolean blocks(ExploredThread thread) {
    Thread real = thread.strand.thread();
    if (real.getState() != Thread.State.BLOCKED || run.version() == 1 || !JvmInternals.ARE_OPEN) {
      return false;
    }
    Object subject = JvmInternals.locksOf(real).blockedOn();
    ExploredThread holder = subject == null ? null : holderOf(subject);
    if (subject == null || holder == null) {
      return false;
    }
    LockState modelled = run.heap.of(subject).monitor;
    if (modelled != null && modelled.owner == thread) {
      run.abandon(
          "a monitor is taken both inside a library and outside it, at " + thread.callSite());
    }
    Monitor monitor = monitorOf(subject);
    monitor.blocked.add(thread);
    if (monitor.blocked.size() > 1) {
      run.code.noteGap("the JVM chose among the threads that were blocked at " + thread.callSite());
    }
    thread.waiting = new Wait("waits for", subject, null);
    thread.waiting.lock = monitor;
    thread.site = thread.callSite();
    thread.spin.hadEffect();
    return true;
  }

  /** Lets a thread go on for each monitor that has become free. */
  void admit() {
    for (int i = 0; i < monitors.size(); i++) {
      Monitor monitor = monitors.get(i);
      monitor.blocked.removeIf(thread -> thread.waiting == null || thread.waiting.lock != monitor);
      if (!monitor.blocked.isEmpty()) {
        monitor.owner = holderOf(monitor.subject);
        if (monitor.owner != null) {
          monitor.lockedAt = monitor.owner.callSite();
        } else if (monitor.blocked.stream().noneMatch(thread -> thread.isReady)) {
          awaitSuccessor(monitor);
        }
      }
    }
  }

  /** It spins, since a strand that parked here would give up its turn. */
  private void awaitSuccessor(Monitor monitor) {
    for (long start = System.nanoTime(); System.nanoTime() - start < PATIENCE; ) {
      for (ExploredThread thread : monitor.blocked) {
        if (run.outside.takeWakeUp(thread)) {
          thread.isReady = true;
          if (run.isOver) {
            thread.waiting = null;
          } else {
            run.listener.enabled(thread);
          }
          return;
        }
      }
      Thread.onSpinWait();
    }
    monitor.blocked.clear();
    run.abandon("a monitor inside a library is held from outside the test");
  }

  private Monitor monitorOf(Object subject) {
    for (Monitor monitor : monitors) {
      if (monitor.subject == subject) {
        return monitor;
      }
    }
    monitors.add(new Monitor(subject));
    return monitors.getLast();
  }

  private @Nullable ExploredThread holderOf(Object subject) {
    for (ExploredThread thread : run.threads) {
      if (thread.call != null && JvmInternals.locksOf(thread.strand.thread()).holds(subject)) {
        return thread;
      }
    }
    return null;
  }
}
