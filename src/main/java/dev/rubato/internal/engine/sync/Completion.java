package dev.rubato.internal.engine.sync;

import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.support.Failures;
import dev.rubato.internal.engine.support.Patience;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.SchedulerGate;
import dev.rubato.internal.engine.thread.Track;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An event that happens once. What was written before it is visible to whoever has seen it. */
public final class Completion extends Awaitable {
  private volatile boolean done;

  /** The thread whose end this is, if it is one. */
  private final @Nullable JoinableThread thread;

  /** The gate whose fibers alone make it happen, if there is one. */
  final @Nullable SchedulerGate maker;

  private boolean relayed;

  /** Creates an event that has not happened. */
  public Completion() {
    this(null, null);
  }

  /** Creates an event that only a fiber of this gate will make happen. */
  public Completion(SchedulerGate maker) {
    this(null, maker);
  }

  Completion(@Nullable JoinableThread thread, @Nullable SchedulerGate maker) {
    this.thread = thread;
    this.maker = maker;
  }

  /** Creates an event that a thread of the waiter's own passes on from another Ractor. */
  public static Completion relayed() {
    Completion event = new Completion();
    event.relayed = true;
    return event;
  }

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

  /** As {@link #isDone}, for a {@linkplain Context#query query} of the program's own. */
  public boolean query() {
    Context.query(this);
    return done;
  }

  /** As {@link #isDone}, without being a step of the caller's. */
  public boolean hasHappened() {
    return done;
  }

  /** Waits for it. Returns false if the time passed first. */
  public boolean await(long nanos) throws InterruptedException {
    Context self = Context.enter(this);
    if (await(self, nanos)) {
      return true;
    }
    self.throwIfInterrupted();
    return false;
  }

  /** As {@link WaitLoop#await}. */
  public boolean await(Context self, long nanos) {
    if (done) {
      return true;
    }
    ClosedWorld world = thread == null || nanos <= 0 ? null : thread.world;
    if (thread == null || world == null || world == ClosedWorld.of(self.home())) {
      return awaitAny(self, List.of(this), nanos, Patience.INTERRUPTIBLE);
    }
    Roster.Entry<JoinableThread> place = world.awaited.add(thread);
    try {
      // If all are stuck already, one of them has to look again.
      Deadlocks.Wait stuck = thread.stuckIn;
      (stuck != null ? stuck.track : thread.main()).running().wake();
      return awaitAny(self, List.of(this), nanos, Patience.INTERRUPTIBLE);
    } finally {
      world.awaited.remove(place);
    }
  }

  @Override
  public String describe() {
    return thread == null ? "a Ractor or task to end" : "the end of \"" + thread.name() + "\"";
  }

  @Override
  public @Nullable Track holder() {
    return thread == null || done ? null : thread.main();
  }

  @Override
  public boolean crossesRactors() {
    return thread == null && maker == null;
  }

  @Override
  public boolean mayNeedTheLock() {
    return relayed || !crossesRactors();
  }

  @Override
  public Object subject() {
    return thread != null && thread.handle != null ? thread.handle : this;
  }

  /** Waits for it whatever happens. Interrupts, raises and kills stay pending. */
  public void awaitUninterruptibly() {
    Context self = Context.touch(this);
    do {
      try {
        awaitAny(self, List.of(this), Times.FOREVER, Patience.ENDLESS);
      } catch (OutOfMemoryError passing) {
        Failures.awaitMemory();
      }
    } while (!done);
  }

  @Override
  boolean isReadyLocked() {
    return done;
  }
}
