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
 *
 * <p>While the thread's own body, a hook or a call of {@link Fiber#blocking} waits, the scheduled
 * fibers are <em>held up</em>: none of them can run. A generator that yields inside {@code
 * blocking} does not pass that on to its reader. For a {@code Mutex} or a {@code Monitor} it means
 * this:
 *
 * <ul>
 *   <li>A held-up fiber that is ahead in the line is passed over, and gets its place back when it
 *       next runs. If it is a hook that waits, for a thread in that line, the fiber is passed over
 *       only if the hook waits for such a lock, or joins without a time limit.
 *   <li>A wait that needs a lock of a held-up fiber, directly or through other threads' locks and
 *       joins, throws {@code DeadlockException}.
 *   <li>So does a fiber's wait for a lock that is held around {@code Async.call} or {@code
 *       Fiber.setScheduler}, or at the end of the thread's body.
 *   <li>So does a fiber's wait for a lock that another of its thread holds, such as a generator
 *       that has yielded, once every fiber of the loop waits for such a lock or for a task's end,
 *       with no time limit.
 * </ul>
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
   * @param timeout the time limit that it asked for, or null if none is known
   */
  default void block(ScheduledFiber fiber, @Nullable Object blocker, @Nullable Duration timeout) {}

  /**
   * Says that a fiber has blocked in {@code RubyThread.sleep} or {@code Mutex.sleep}.
   *
   * @param duration what it asked for, or null for ever
   */
  default void sleep(ScheduledFiber fiber, @Nullable Duration duration) {
    block(fiber, null, duration);
  }

  /** Says that the running fiber has entered {@code Timeouts.call}. */
  default void timeout(ScheduledFiber fiber, Duration limit) {}

  /** Says that all fibers have ended, and that the thread is done with this scheduler. */
  default void close() {}
}
