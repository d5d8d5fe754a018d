package dev.rubato.internal.engine.life;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.interrupt.Edges;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.ClosedWorld;
import dev.rubato.internal.engine.sync.Completion;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.GlobalLockQueue;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A global lock, or the lack of one, together with the threads that run under it. */
public final class LockDomain {
  private static final String TIMESLICE_PROPERTY = "dev.rubato.timeslice";
  private static final Duration CRUBY_TIMESLICE = Duration.ofMillis(100);

  final @Nullable GlobalLockQueue queue;
  final Roster<ManagedThread> threads = new Roster<>();
  final Roster<Standby> standbys = new Roster<>();

  private final long created = Edges.now();

  /** Only the domain's own threads may start more. */
  volatile boolean closing;

  /** Null unless the lock's threads are woken only by each other. */
  final @Nullable ClosedWorld world;

  private LockDomain(@Nullable GlobalLockQueue queue, boolean closedWorld) {
    this.queue = queue;
    world = closedWorld ? new ClosedWorld(requireNonNull(queue), threads) : null;
  }

  /**
   * Returns the timeslice of a lock whose creator names none.
   *
   * @throws IllegalArgumentException if the system property is set to something unusable
   */
  public static Duration defaultTimeslice() {
    return Times.property(TIMESLICE_PROPERTY, CRUBY_TIMESLICE);
  }

  /** Returns a domain whose threads run one at a time, and are woken only by each other. */
  public static LockDomain closedWorld() {
    return new LockDomain(new GlobalLockQueue(Times.nanos(defaultTimeslice())), true);
  }

  /** Returns a domain whose threads run one at a time. */
  public static LockDomain serial(Duration timeslice) {
    return new LockDomain(new GlobalLockQueue(Times.nanos(timeslice)), false);
  }

  /** Returns a domain whose threads run in parallel. */
  public static LockDomain parallel() {
    return new LockDomain(null, false);
  }

  /** Waits for all threads, then refuses new ones. If the caller is disturbed, kills them first. */
  public void close() {
    Context self = Context.touch(this);
    if (ManagedThread.domainOf(self.home()) == this) {
      throw new IllegalStateException(
          "a GlobalLock cannot be closed by one of its own threads, since close waits for them."
              + " Close it where it was created.");
    }
    closing = true;
    Standby.callAll(standbys);
    try {
      Edges.close(self, created, () -> drain(self), () -> killAll(self));
    } finally {
      self.outlast(threads);
    }
  }

  private void killAll(Context self) {
    if (!self.home().replaysVersion1()) {
      ManagedThread.killAndAwait(threads.members()); // Their clean-up may still start threads.
    }
    ManagedThread.killAndAwait(threads.close());
  }

  private boolean drain(Context self) {
    if (!awaitThreads(self)) {
      return false;
    }
    threads.close();
    return awaitThreads(self); // A starter that read `closing` just in time may have got in since.
  }

  /** Returns false if the caller was interrupted, raised in or killed before all had ended. */
  private boolean awaitThreads(Context self) {
    for (List<ManagedThread> left = threads.members(); !left.isEmpty(); left = threads.members()) {
      for (ManagedThread thread : left) {
        Completion end = thread.end();
        if (!end.isDone() && !end.await(self, Times.FOREVER)) {
          return false;
        }
        thread.leaveRosters(); // It is about to, but may need the processor that this loop has.
      }
    }
    return true;
  }
}
