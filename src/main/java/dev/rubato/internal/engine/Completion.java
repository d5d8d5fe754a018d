package dev.rubato.internal.engine;

import dev.rubato.internal.engine.Context.Patience;
import java.util.List;

/** An event that happens once. What was written before it is visible to whoever has seen it. */
public final class Completion extends Source {
  private volatile boolean done;

  /** Creates an event that has not happened. */
  public Completion() {}

  /** Makes it happen. */
  public void complete() {
    Context.touch(this);
    lock();
    done = true;
    unlockAndAnnounce();
  }

  /** Whether it has happened. */
  public boolean isDone() {
    Context.touch(this);
    return done;
  }

  /** Waits for it. Returns false if the time passed first. */
  public boolean await(long nanos) throws InterruptedException {
    Context self = Context.enter(this);
    if (done || awaitAny(self, List.of(this), nanos, Patience.INTERRUPTIBLE)) {
      return true;
    }
    self.throwIfInterrupted();
    return false;
  }

  /** Waits for it whatever happens. Interrupts, raises and kills stay pending. */
  public void awaitUninterruptibly() {
    awaitAny(Context.touch(this), List.of(this), Context.FOREVER, Patience.ENDLESS);
  }

  @Override
  boolean isReadyLocked() {
    return done;
  }
}
