package dev.rubato.fiber;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.Track;
import org.jspecify.annotations.Nullable;

/**
 * A fiber that a {@link FiberScheduler} runs, and that therefore cannot be resumed. What Ruby's
 * {@code Fiber.schedule} returns. Any thread may use it.
 */
public final class ScheduledFiber {
  final Track track;

  // Only the loop uses these.
  Roster.@Nullable Entry<ScheduledFiber> place;
  boolean ready;
  @Nullable Task<?> task;

  /** The innermost {@link Task#withTimeout} that it is in. */
  Task.@Nullable Limit limit;

  volatile boolean ended;

  ScheduledFiber(Track track) {
    this.track = track;
  }

  /** Whether the fiber has yet to end. */
  public boolean isAlive() {
    Context.touch(this);
    return !ended;
  }

  /**
   * Returns a value from the fiber's {@linkplain Fiber#storage storage}, or null. It is how a fiber
   * tells its scheduler about itself, and is exact when asked on their thread.
   */
  public @Nullable Object get(Object key) {
    return track.base().storage().get(key);
  }

  /** Makes the fiber throw an exception, as {@code RubyThread.raise} does a thread. */
  public void raise(Throwable exception) {
    track.raise(requireNonNull(exception, "exception"));
    Context.self().checkpointIfOn(track);
  }

  /** Makes the fiber unwind and end, as {@code RubyThread.kill} does a thread. */
  public void kill() {
    track.kill();
    Context.self().checkpointIfOn(track);
  }
}
