package dev.rubato.fiber;

import dev.rubato.error.DeadlockException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which tasks of one loop wait for which, without a time limit. Only the loop's fibers use it. */
final class TaskWaits {
  private final Map<Task<?>, Task<?>> targets = new LinkedHashMap<>();
  private final Map<Task<?>, Set<Task<?>>> waiters = new HashMap<>();

  /** Notes a wait, which the caller must {@link #end}. */
  void begin(Task<?> waiter, Task<?> target) {
    targets.put(waiter, target);
    waiters.computeIfAbsent(target, _ -> new LinkedHashSet<>()).add(waiter);
  }

  void end(Task<?> waiter, Task<?> target) {
    targets.remove(waiter);
    waiters.computeIfPresent(target, (_, all) -> all.remove(waiter) && all.isEmpty() ? null : all);
  }

  /**
   * For a loop that is stuck. A stop that excused a wait is not coming after all if a stopped task
   * is among those that wait, as in a {@code finally} block.
   */
  void refuseAnExcusedOne() {
    targets.keySet().stream()
        .filter(Task::isStopping)
        .findFirst()
        .ifPresent(
            waiter ->
                waiter.raise(
                    new DeadlockException(
                        "this task waits for another, and none is left that could run. A stop ends"
                            + " one wait of a task, and reaches its children when it has unwound."
                            + " Do not wait in a finally block for a task that waits for you.")));
  }

  /**
   * Whether one task cannot end before another. Either may have thousands of tasks on its far side,
   * so this searches from both in turns, and costs what the shorter search does.
   */
  boolean endsAfter(Task<?> later, Task<?> earlier) {
    Search fromLater = new Search(later, earlier, true);
    Search fromEarlier = new Search(earlier, later, false);
    boolean open = true;
    while (open) {
      open = fromLater.step() && fromEarlier.step();
    }
    return fromLater.found || fromEarlier.found;
  }

  /** A walk over the tasks that end before a first one, or over those that end after it. */
  private final class Search {
    private final Task<?> goal;
    private final boolean towardEarlier;
    private final Set<Task<?>> seen = new HashSet<>();
    private final Deque<Iterator<Task<?>>> unseen = new ArrayDeque<>();
    boolean found;

    Search(Task<?> first, Task<?> goal, boolean towardEarlier) {
      this.goal = goal;
      this.towardEarlier = towardEarlier;
      add(first);
    }

    /** Looks at one task at most. Returns false when the search is over. */
    boolean step() {
      Iterator<Task<?>> group = unseen.peek();
      if (group == null) {
        return false;
      }
      if (group.hasNext()) {
        visit(group.next());
      } else {
        unseen.remove();
      }
      return !found;
    }

    private void visit(Task<?> task) {
      found = task == goal;
      if (found || !seen.add(task)) {
        return;
      }
      if (towardEarlier) {
        unseen.add(task.children.iterator());
        add(task.nested);
        Task<?> target = targets.get(task);
        add(target == null || task.isLeavingItsWait() ? null : target);
      } else {
        add(task.enclosing);
        unseen.add(
            waiters.getOrDefault(task, Set.of()).stream()
                .filter(waiter -> !waiter.isLeavingItsWait())
                .iterator());
      }
    }

    private void add(@Nullable Task<?> task) {
      if (task != null) {
        unseen.add(Set.<Task<?>>of(task).iterator());
      }
    }
  }
}
