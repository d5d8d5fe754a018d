package dev.rubato.fiber;

import java.util.ArrayDeque;
import java.util.Queue;

/**
 * The default scheduler: fibers run in the order in which they became ready. For one thread. Ruby
 * ships none; its async gem has {@code Async::Scheduler}.
 */
public final class EventLoop implements FiberScheduler {
  private final Queue<ScheduledFiber> ready = new ArrayDeque<>();

  /** Creates a loop to give to {@link Fiber#setScheduler}. */
  public EventLoop() {}

  @Override
  public void unblock(ScheduledFiber fiber) {
    ready.add(fiber);
  }

  @Override
  public ScheduledFiber next() {
    return ready.remove();
  }
}
