package dev.rubato.sync;

import dev.rubato.error.DeadlockException;
import dev.rubato.function.Action;
import dev.rubato.function.Computation;
import dev.rubato.internal.engine.support.Times;
import dev.rubato.internal.engine.sync.ConditionQueue;
import dev.rubato.internal.engine.sync.ExclusiveLock;
import dev.rubato.internal.engine.thread.Context;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A reentrant lock with conditions. Ruby's {@code Monitor}. Ownership, order and memory effects are
 * those of a {@link Mutex}.
 */
public final class Monitor {
  private final ExclusiveLock lock = new ExclusiveLock(this);

  /** How often the owner has entered. Guarded by the lock, and set by each new owner. */
  private long depth;

  /** Creates a monitor that nobody holds. */
  public Monitor() {}

  /** Runs the body inside the monitor, and returns its result. */
  public <T extends @Nullable Object, X extends Exception> T synchronize(Computation<T, X> body)
      throws X {
    enter();
    try {
      return body.compute();
    } finally {
      exit();
    }
  }

  /** Runs the body inside the monitor. */
  public <X extends Exception> void synchronize(Action<X> body) throws X {
    synchronize(body.asComputation());
  }

  /**
   * Enters, waiting as {@link Mutex#lock} does unless the calling fiber is inside already.
   *
   * @throws DeadlockException if the holder cannot go on until the caller does
   */
  public void enter() {
    Context self = Context.enter(lock);
    if (!reenter(self)) {
      lock.acquire(self);
      depth = 1;
    }
  }

  /** Enters if that needs no wait. Returns whether it did. */
  public boolean tryEnter() {
    Context self = Context.enter(lock);
    return reenter(self) || entered(lock.tryAcquire(self));
  }

  /** Enters unless the time passes first. Returns whether it did. */
  public boolean tryEnter(Duration timeout) throws InterruptedException {
    Context self = Context.enterInterruptibly(lock);
    return reenter(self) || entered(lock.acquireWithin(self, Times.nanos(timeout)));
  }

  private boolean reenter(Context self) {
    boolean inside = lock.owner() == self;
    if (inside) {
      depth++;
    }
    return inside;
  }

  private boolean entered(boolean acquired) {
    if (acquired) {
      depth = 1;
    }
    return acquired;
  }

  /**
   * Undoes one entry.
   *
   * @throws IllegalMonitorStateException if the calling fiber is not inside
   */
  public void exit() {
    Context self = Context.self();
    lock.checkHeld(self);
    if (--depth == 0) {
      lock.release(self);
    }
  }

  /** Whether anyone is inside. */
  public boolean isLocked() {
    return lock.isLocked();
  }

  /** Whether the calling fiber is inside. */
  public boolean isOwned() {
    return lock.isOwnedByCaller();
  }

  /**
   * Checks that the calling fiber is inside. Ruby's {@code mon_check_owner}.
   *
   * @throws IllegalMonitorStateException if it is not
   */
  public void checkOwner() {
    lock.checkHeld(Context.touch(lock));
  }

  /** Returns the number of threads that wait to enter. */
  public int numWaiting() {
    return lock.waiting();
  }

  /** Returns a new condition of this monitor. Ruby's {@code new_cond}. */
  public Condition newCondition() {
    return new Condition();
  }

  /**
   * Something to wait for inside a monitor. Waiting and signalling throw {@link
   * IllegalMonitorStateException} unless the calling fiber is inside. Ruby's {@code
   * MonitorMixin::ConditionVariable}.
   */
  public final class Condition {
    private final ConditionQueue waiters = new ConditionQueue(this);

    private Condition() {}

    /** Leaves the monitor entirely, waits for a signal, and enters as deeply again. */
    public void await() throws InterruptedException {
      await(Times.FOREVER);
    }

    /** As {@link #await()}, with a time limit. Returns false if the time passed. */
    public boolean await(Duration timeout) throws InterruptedException {
      return await(Times.nanos(timeout));
    }

    private boolean await(long nanos) throws InterruptedException {
      lock.checkHeld(Context.self());
      long entries = depth;
      try {
        return waiters.awaitInterruptibly(lock, nanos);
      } finally {
        depth = entries;
      }
    }

    /** Waits, as often as it takes, until the test is true. */
    public void awaitUntil(BooleanSupplier test) throws InterruptedException {
      lock.checkHeld(Context.self());
      while (!test.getAsBoolean()) {
        await();
      }
    }

    /** Waits, as often as it takes, until the test is false. */
    public void awaitWhile(BooleanSupplier test) throws InterruptedException {
      awaitUntil(() -> !test.getAsBoolean());
    }

    /** Wakes the thread that has waited longest. */
    public void signal() {
      lock.checkHeld(Context.self());
      waiters.signal();
    }

    /** Wakes all threads that wait. */
    public void broadcast() {
      lock.checkHeld(Context.self());
      waiters.signalAll();
    }

    /** Returns the number of threads that wait for a signal. */
    public int numWaiting() {
      return waiters.waiting();
    }
  }
}
