package dev.rubato.internal.engine.thread;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.carrier.UnlistedThreads;
import dev.rubato.internal.engine.support.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A thread in Ruby's sense: a set of fibers of which one runs. An instance of this very class is a
 * plain Java thread, whose start and end the engine does not see.
 */
public class LogicalThread {
  private static final VarHandle HANDLE =
      Handles.field(MethodHandles.lookup(), "handle", Object.class);

  final @Nullable Simulation simulation;
  final Track main = new Track(this, null);
  private final @Nullable GlobalLockQueue lock;
  private final boolean managed = getClass() != LogicalThread.class;
  private volatile String name;
  private volatile int priority;
  public volatile @Nullable Object handle;
  private @Nullable UnlistedThreads fiberStarter;

  /** False for threads that are no part of the program's picture: plain ones, and timers. */
  public boolean traced;

  /** The JDK has lost one of the thread's fibers. See {@code Reports.noteLoss}. */
  volatile boolean lost;

  /** The last activity that was noted, as {@link Tracer} encodes it. */
  byte activity;

  /** The fiber scheduler that runs to its end before this thread does. Only the thread uses it. */
  public @Nullable SchedulerGate scheduler;

  /** For a {@link Tracer}'s own use. */
  public @Nullable Object traceAttachment;

  private boolean kept;

  protected LogicalThread(
      String name, @Nullable GlobalLockQueue lock, @Nullable Simulation simulation) {
    this.name = name;
    this.lock = lock;
    this.simulation = simulation;
  }

  /** Whether the engine started this thread. Otherwise it is a plain Java thread. */
  public final boolean isManaged() {
    return managed;
  }

  /** Returns the thread's lock, or null if it runs in parallel with all others. */
  public @Nullable GlobalLockQueue lock() {
    return lock;
  }

  /**
   * Says that something now depends on this very thread, so a handler that has only borrowed it
   * must not give it back. Only the thread itself calls this.
   */
  public final void keep() {
    kept = true;
  }

  /** Whether something depends on the thread that would outlast the code that it runs now. */
  public boolean isKept() {
    return kept || handle != null || scheduler != null;
  }

  /** Whether its lock has other threads. */
  protected boolean hasRivals() {
    return false;
  }

  protected boolean isTimer() {
    return false;
  }

  /** Returns what a simulation knows the thread as. See {@link Context#access}. */
  public Object primitive() {
    return this;
  }

  /** See {@code InterruptTarget.startTimer}. */
  protected void startTimer(long nanos, Runnable step) {
    throw new IllegalStateException("a plain Java thread is never simulated");
  }

  /** Creates a fiber of this thread, which runs when another fiber switches to it. */
  public Strand newFiber(Runnable body) {
    if (fiberStarter == null) {
      fiberStarter = new UnlistedThreads();
    }
    return new Strand(main, "rubato-fiber", true, fiberStarter, body);
  }

  /** Returns the simulation that runs this thread, or null if the carriers do. */
  public @Nullable Simulation simulation() {
    return simulation;
  }

  /**
   * Whether the thread replays a token of version 1. Among other things, such a schedule knows no
   * interrupt that comes twice, and runs every generator on a fiber.
   */
  public boolean replaysVersion1() {
    return simulation != null && simulation.version() == 1;
  }

  /** Returns the track of the thread's first fiber. */
  public Track main() {
    return main;
  }

  /** Returns the fiber of the main track that runs, or ran last. */
  public Context running() {
    return main.running();
  }

  /** Returns the thread's one public object, making it on first use. */
  public Object handle(Function<LogicalThread, Object> factory) {
    if (handle == null) {
      HANDLE.compareAndSet(this, (Object) null, factory.apply(this));
    }
    return requireNonNull(handle);
  }

  /** Returns the thread's name. */
  public String name() {
    return name;
  }

  /** Renames the thread and its first Java thread. */
  public void setName(String name) {
    this.name = name;
    main.base().thread().setName(name);
  }

  /** Returns the power of two by which the thread's timeslice is scaled. */
  public int priority() {
    return priority;
  }

  /** Sets the {@link #priority}. */
  public void setPriority(int priority) {
    this.priority = priority;
  }

  /** Whether the thread is blocked, or has left its lock. A guess, as it may change at once. */
  public boolean isSleeping() {
    Context fiber = running();
    Thread.State state = fiber.thread().getState();
    return (state != Thread.State.RUNNABLE && state != Thread.State.TERMINATED)
        || (fiber instanceof Strand strand && strand.outside);
  }

  /** Makes the thread throw an exception, unless it has ended. */
  public void raise(Throwable exception) {
    Context self = Context.touch(primitive());
    main.raise(exception);
    self.checkpointIfOn(main);
  }

  /** Makes the thread unwind and end. */
  public void kill() {
    Context self = Context.touch(primitive());
    main.kill();
    self.checkpointIfOn(main);
  }
}
