package dev.rubato.fiber;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The rule for which fiber of one thread runs when the current one blocks. Ruby's {@code
 * Fiber::Scheduler}. {@link EventLoop} is the usual one.
 *
 * <p>A scheduler keeps the fibers that it is told are ready, and hands them back in its own order.
 * The JDK does the waiting, so a socket, {@code Thread.sleep} and anything in {@code
 * java.util.concurrent} arrive as {@link #block} and {@link #unblock}.
 *
 * <p>The hooks run on the scheduler's thread, one at a time, so they need no locking. A raise, a
 * kill or a timeout from outside waits until the hook has returned. If one throws, the thread's
 * scheduled fibers are killed, and then the thread throws that exception.
 */
public interface FiberScheduler {
  /** Says that a fiber is ready. It does not run until {@link #next} returns it. */
  void unblock(ScheduledFiber fiber);

  /** Returns a fiber that is ready, and forgets it. Called only while there is one. */
  ScheduledFiber next();

  /** Says that a new fiber is about to run. */
  default void start(ScheduledFiber fiber) {}

  /**
   * Says that a fiber has blocked.
   *
   * @param blocker the queue, mutex or thread that it waits for, or null if that is not known
   * @param timeout the wait's time limit, or null if none is known
   */
  default void block(ScheduledFiber fiber, @Nullable Object blocker, @Nullable Duration timeout) {}

  /**
   * Says that a fiber has blocked in {@code RubyThread.sleep}.
   *
   * @param duration for how long, or null for ever
   */
  default void sleep(ScheduledFiber fiber, @Nullable Duration duration) {
    block(fiber, null, duration);
  }

  /** Says that the running fiber has entered {@code Timeouts.call}. */
  default void timeout(ScheduledFiber fiber, Duration limit) {}

  /** Says that all fibers have ended, and that the thread is done with this scheduler. */
  default void close() {}
}
