package dev.rubato.internal.explore.model;

import static dev.rubato.internal.weave.Probe.PROCEED;

import dev.rubato.internal.explore.run.Caller;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.explore.run.VirtualClock;
import dev.rubato.internal.explore.run.Wait;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What woven code gets for a {@link Timer}: one with an explored thread, on the virtual clock. */
public class SimulatedTimer extends Timer {
  /** What has become of a task. */
  private static final class Entry {
    final TimerTask task;
    boolean isPending;
    boolean isSpent;
    boolean keepsRate;
    long period;
    long time;
    long lastMillis;

    Entry(TimerTask task) {
      this.task = task;
    }

    static Entry of(Execution run, TimerTask task) {
      run.code.noteWrite(task);
      return run.heap.of(task).state(Entry.class, () -> new Entry(task));
    }
  }

  private final String threadName;
  private final boolean isDaemon;
  private final List<Entry> entries = new ArrayList<>();
  private @Nullable ExploredThread thread;
  private boolean isAlerted;
  private boolean isCancelled;

  public SimulatedTimer() {
    this(false);
  }

  public SimulatedTimer(boolean isDaemon) {
    this("Timer-0", isDaemon);
  }

  public SimulatedTimer(String name) {
    this(name, false);
  }

  @SuppressWarnings("this-escape") // It only ends the real thread.
  public SimulatedTimer(String name, boolean isDaemon) {
    super(name, isDaemon);
    this.threadName = name;
    this.isDaemon = isDaemon;
    if (Caller.current() instanceof Caller(Execution run, _) && run.version() > 1) {
      super.cancel();
    }
  }

  static @Nullable Object onTask(Call call) {
    if (call.site.member.owner().equals("java.lang.Object")) {
      return PROCEED;
    }
    call.step(call.run.heap.cellFor(call.receiver()), Mode.UPDATE);
    Entry entry = Entry.of(call.run, (TimerTask) call.receiver());
    if (!call.name().equals("cancel")) {
      return entry.lastMillis == 0 ? PROCEED : entry.lastMillis;
    }
    boolean wasPending = entry.isPending;
    entry.isPending = false;
    entry.isSpent = true;
    return wasPending ? true : PROCEED; // A timer from outside the test may have it.
  }

  static @Nullable Object onTimer(Call call) {
    if (call.site.member.owner().equals("java.lang.Object")) {
      return PROCEED;
    }
    SimulatedTimer timer = (SimulatedTimer) call.receiver();
    call.step(call.run.heap.cellFor(timer), Mode.UPDATE);
    call.run.code.noteWrite(timer);
    int before = timer.entries.size();
    switch (call.name()) {
      case "purge" -> {
        call.run.memory.useEverything(call.thread);
        timer.entries.removeIf(entry -> !entry.isPending);
      }
      case "cancel" -> {
        timer.isCancelled = true;
        timer.entries.clear();
      }
      default -> timer.add(call);
    }
    if (timer.thread != null && !timer.isAlerted) {
      timer.isAlerted = true;
      call.run.listener.enabled(timer.thread);
    }
    return before - timer.entries.size();
  }

  private void add(Call call) {
    Execution run = call.run;
    boolean repeats = call.arguments.length > 2;
    long period = repeats ? TimeUnit.MILLISECONDS.toNanos(call.argument(2, Long.class)) : 0;
    long delay =
        call.argument(1, Object.class) instanceof Date date
            ? run.clock.nanosUntil(date.toInstant().toEpochMilli())
            : TimeUnit.MILLISECONDS.toNanos(call.argument(1, Long.class));
    if (call.arguments[1] instanceof Long && delay < 0) {
      throw new IllegalArgumentException("Negative delay.");
    }
    if (repeats && period <= 0) {
      throw new IllegalArgumentException("Non-positive period.");
    }
    Entry entry = Entry.of(run, call.argument(0, TimerTask.class));
    call.use(run.heap.cellFor(entry.task), Mode.UPDATE);
    if (isCancelled || entry.isSpent) {
      throw new IllegalStateException(
          isCancelled ? "Timer already cancelled." : "Task already scheduled or cancelled");
    }
    entry.isPending = true;
    entry.isSpent = true;
    entry.keepsRate = call.name().endsWith("Rate");
    entry.period = period;
    entry.time = delay < 0 ? run.clock.now() + delay : run.clock.after(delay);
    entries.add(entry);
    if (thread == null) {
      Thread face = Thread.ofPlatform().name(threadName).daemon(isDaemon).unstarted(() -> {});
      thread = run.spawn(face, true, () -> work(run, run.self()));
    }
  }

  private void work(Execution run, ExploredThread self) {
    Cell cell = run.heap.cellFor(this);
    run.memory.step(self, null, cell, Mode.UPDATE);
    while (!isCancelled) {
      isAlerted = false;
      Entry first = entries.stream().min(Comparator.comparingLong(each -> each.time)).orElse(null);
      if (first != null) {
        run.memory.use(self, run.heap.cellFor(first.task), Mode.UPDATE);
      }
      if (first != null && !first.isPending) {
        entries.remove(first);
      } else if (first != null && first.time <= run.clock.now()) {
        isAlerted = true;
        fire(run.clock, first);
        run.memory.step(self, null, cell, Mode.UPDATE);
      } else {
        Wait wait = new Wait(Wait.IDLES, null, () -> isAlerted);
        run.scheduler.await(
            self, null, cell, wait.until(first == null ? VirtualClock.NEVER : first.time));
        run.memory.use(self, cell, Mode.UPDATE);
      }
    }
  }

  private static void fire(VirtualClock clock, Entry entry) {
    long late = entry.keepsRate ? clock.now() - entry.time : 0;
    entry.lastMillis = clock.instant().minusNanos(late).toEpochMilli();
    entry.isPending = entry.period != 0;
    entry.time = clock.after(entry.period) - late;
    entry.task.run();
  }
}
