package dev.rubato.fiber;

import dev.rubato.error.DeadlockException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Which tasks of one loop wait for which, without a time limit. Only the loop's fibers use it. */
final class TaskWaits {
  private final Map<Task<?>, Set<Task<?>>> waiters = new HashMap<>();

  /**
   * Notes a wait, which the caller must {@link #end}.
   *
   * @throws DeadlockException if it would close a cycle
   */
  void begin(Task<?> waiter, Task<?> target) {
    if (endsAfter(target, waiter)) {
      throw new DeadlockException(
          "this task waits for one that cannot end before it does: an ancestor, or a task that"
              + " waits for it. Wait for both from their parent, or pass the value through a queue.");
    }
    waiters.computeIfAbsent(target, _ -> new HashSet<>()).add(waiter);
  }

  void end(Task<?> waiter, Task<?> target) {
    waiters.computeIfPresent(target, (_, all) -> all.remove(waiter) && all.isEmpty() ? null : all);
  }

  /** Searches from the earlier end, since a task that begins to wait seldom has waiters yet. */
  private boolean endsAfter(Task<?> later, Task<?> earlier) {
    Set<Task<?>> seen = new HashSet<>();
    Deque<Task<?>> unseen = new ArrayDeque<>();
    for (Task<?> task = earlier; task != null; task = unseen.poll()) {
      if (task == later) {
        return true;
      }
      if (seen.add(task)) {
        // A waiter that has been stopped is about to leave.
        waiters.getOrDefault(task, Set.of()).stream()
            .filter(waiter -> !waiter.isStopping())
            .forEach(unseen::add);
        if (task.enclosing != null) {
          unseen.add(task.enclosing);
        }
      }
    }
    return false;
  }
}
