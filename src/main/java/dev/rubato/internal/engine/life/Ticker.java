package dev.rubato.internal.engine.life;

import dev.rubato.internal.engine.carrier.Alarm;
import dev.rubato.internal.engine.carrier.Alarms;
import dev.rubato.internal.engine.carrier.Watchdog;
import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.sync.Awaitable;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.engine.thread.Simulation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes a step after a time, or at a fixed rate. The step must not block or run user code, may be
 * repeated if it runs out of memory, and may still come once after {@link #stop}.
 */
public abstract sealed class Ticker {
  final long nanos;
  final boolean repeats;
  final Runnable step;

  /** When the first period began, by the maker's clock. */
  long begun;

  private Ticker(long nanos, boolean repeats, Runnable step) {
    this.nanos = nanos;
    this.repeats = repeats;
    this.step = step;
  }

  /** Prepares a ticker on the maker's clock. */
  public static Ticker of(Context maker, long nanos, boolean repeats, Runnable step) {
    Simulation simulation = maker.home().simulation();
    return simulation == null
        ? new Real(nanos, repeats, step)
        : new Simulated(simulation, nanos, repeats, step);
  }

  /** Begins to count the time. */
  public abstract void start(Context maker);

  /** Ends the ticks. Any thread may call this, as may the step. */
  public abstract void stop();

  /** For the step: has user code run where it holds up no other ticker. */
  public abstract void runAside(Runnable work);

  /** Returns the time until the next tick that has not been missed. */
  final long untilNext(long now) {
    return nanos - (now - begun) % nanos;
  }

  /** An alarm, whose ringer takes the step. */
  private static final class Real extends Ticker implements Consumer<Alarm> {
    private volatile @Nullable Alarm alarm;
    private volatile boolean stopped;

    Real(long nanos, boolean repeats, Runnable step) {
      super(nanos, repeats, step);
    }

    @Override
    public void start(Context maker) {
      Watchdog.ensureStarted();
      begun = System.nanoTime();
      set(begun, nanos);
    }

    private void set(long now, long delay) {
      Alarm next = Alarms.setBrief(now, delay, this);
      alarm = next;
      if (stopped) {
        Alarms.cancel(next);
      }
    }

    @Override
    public void accept(Alarm rung) {
      step.run();
      if (repeats && !stopped) {
        long now = System.nanoTime();
        set(now, untilNext(now));
      }
    }

    @Override
    public void stop() {
      stopped = true;
      Alarms.cancel(alarm);
    }

    @Override
    public void runAside(Runnable work) {
      startThread(Context.self().home(), work);
    }
  }

  /** A thread, since only those have a place in a simulation's schedule. */
  private static final class Simulated extends Ticker {
    /** The key of the tickers that one plain thread, or one life of a Ractor, has started. */
    private record StartedBy(Object maker) {}

    private final Simulation simulation;
    private final Completion stopped = new Completion();

    /** Happens after the first step, or in its place. */
    private final Completion passed = new Completion();

    Simulated(Simulation simulation, long nanos, boolean repeats, Runnable step) {
      super(nanos, repeats, step);
      this.simulation = simulation;
    }

    @Override
    @SuppressWarnings("unchecked") // Only this method stores under such a key.
    public void start(Context maker) {
      begun = maker.nanoTime();
      RactorScope scope = RactorScope.of(maker.home());
      var key = new StartedBy(scope == RactorScope.MAIN ? maker.home() : scope);
      var all = (List<Simulated>) simulation.locals().computeIfAbsent(key, _ -> new ArrayList<>());
      List<Simulated> earlier =
          all.stream().filter(other -> other.nanos - (begun - other.begun) <= nanos).toList();
      all.add(this);
      startThread(maker.home(), () -> tickAfter(earlier));
    }

    private void tickAfter(List<Simulated> earlier) {
      Context self = Context.self();
      boolean due = sleep(self, nanos - (self.nanoTime() - begun));
      if (due) {
        earlier.forEach(other -> other.passed.awaitUninterruptibly());
        step.run();
      }
      passed.complete();
      while (due && repeats && sleep(self, untilNext(self.nanoTime()))) {
        step.run();
      }
    }

    /** Returns false if the ticker is stopped. */
    private boolean sleep(Context self, long time) {
      return !stopped.isDone()
          && !Awaitable.awaitAny(self, List.of(stopped), time, Patience.KILLABLE);
    }

    @Override
    public void stop() {
      stopped.complete();
    }

    @Override
    public void runAside(Runnable work) {
      work.run();
    }
  }

  private static void startThread(LogicalThread client, Runnable work) {
    ManagedThread.timerOf(client)
        .start(
            () -> {
              work.run();
              return null;
            });
  }
}
