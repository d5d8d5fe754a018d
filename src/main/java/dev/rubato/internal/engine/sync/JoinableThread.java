package dev.rubato.internal.engine.sync;

import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.GlobalLockQueue;
import dev.rubato.internal.engine.thread.LogicalThread;
import dev.rubato.internal.engine.thread.Simulation;
import org.jspecify.annotations.Nullable;

/** A thread that the engine has started, as those who wait see it: its end, and its mutexes. */
public abstract class JoinableThread extends LogicalThread {
  private final Completion end = new Completion(this, null);

  /** Null unless the threads of its lock are woken only by each other. */
  protected final @Nullable ClosedWorld world;

  /** The wait in which the whole thread is parked, if only its closed world could end that. */
  volatile Deadlocks.@Nullable Wait stuckIn;

  /** The newest of the mutexes that this thread's fibers hold. */
  @Nullable ExclusiveLock lastHeld;

  protected JoinableThread(
      String name,
      @Nullable GlobalLockQueue lock,
      @Nullable Simulation simulation,
      @Nullable ClosedWorld world) {
    super(name, lock, simulation);
    this.world = world;
  }

  /** Returns the event of the thread's end. */
  public final Completion end() {
    return end;
  }

  @Override
  public final Object primitive() {
    return end;
  }

  @Override
  public boolean isKept() {
    return super.isKept() || lastHeld != null;
  }

  /** Frees the mutexes that the thread's fibers still hold, as it ends. */
  protected final void releaseMutexes(Context self) {
    for (ExclusiveLock held = lastHeld; held != null; held = lastHeld) {
      self.access(held);
      held.free(self);
    }
  }
}
