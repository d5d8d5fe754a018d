package dev.rubato.fiber;

import dev.rubato.error.FiberException;
import dev.rubato.internal.engine.carrier.Roster;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.Track;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Calls a user's scheduler. After a hook has failed, the default one takes over the unwinding. */
final class SchedulerCalls {
  final FiberScheduler scheduler;
  private final Roster<ScheduledFiber> fibers;

  private FiberScheduler active;
  private @Nullable Throwable failure;
  private int readyCount;
  private @Nullable ScheduledFiber picked;

  SchedulerCalls(FiberScheduler scheduler, Roster<ScheduledFiber> fibers) {
    this.scheduler = scheduler;
    this.fibers = fibers;
    active = scheduler;
  }

  /**
   * Calls a hook, during which no other fiber runs even if it blocks. Raises wait until it is over:
   * thrown in there, one would pass for the hook's failure and never reach the code it was meant
   * for.
   */
  void call(Context self, Consumer<FiberScheduler> hook) {
    Track track = self.track();
    track.holdThread(1);
    try {
      if (scheduler instanceof EventLoop) {
        hook.accept(active); // That one has no checkpoint.
      } else {
        track.shielded(self, hook, active);
      }
    } catch (Throwable thrown) {
      failure = thrown;
      active = new EventLoop();
      fibers.members().stream().filter(fiber -> fiber.ready).forEach(active::unblock);
    } finally {
      track.holdThread(-1);
    }
  }

  void unblock(Context self, ScheduledFiber fiber) {
    fiber.ready = true;
    readyCount++;
    call(self, hooks -> hooks.unblock(fiber));
  }

  boolean anyReady() {
    return readyCount > 0;
  }

  /** Returns the scheduler's choice, or null if it failed to make one. */
  @Nullable ScheduledFiber next(Context self, Loop loop) {
    picked = null;
    call(self, hooks -> picked = checked(hooks.next(), loop));
    ScheduledFiber fiber = picked;
    picked = null;
    if (fiber != null) {
      fiber.ready = false;
      readyCount--;
    }
    return fiber;
  }

  private ScheduledFiber checked(@Nullable ScheduledFiber fiber, Loop loop) {
    if (fiber == null || fiber.track.gate() != loop || !fiber.ready) {
      throw new FiberException(
          scheduler.getClass().getName()
              + ".next() must return a fiber that unblock() gave it, once for each time."
              + " Give each thread a scheduler of its own.");
    }
    return fiber;
  }

  /** Returns what a hook threw, once. */
  @Nullable Throwable takeFailure() {
    Throwable thrown = failure;
    failure = null;
    return thrown;
  }

  boolean hasFailure() {
    return failure != null;
  }
}
