package dev.rubato.fiber;

import static dev.rubato.testing.Waits.SHORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.DeadlockException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Action;
import dev.rubato.ractor.Ractor;
import dev.rubato.sync.ThreadQueue;
import org.junit.jupiter.api.Test;

class ClosedWorldTest {
  private final ThreadQueue<String> queue = new ThreadQueue<>();

  private static void assertStuck(Action<?> body) {
    assertThatThrownBy(() -> GlobalLock.closedWorld().run(body))
        .isInstanceOf(DeadlockException.class)
        .hasMessageContainingAll("no live threads left", "a fiber of", "empty ThreadQueue");
  }

  @Test
  void tasksAndScheduledFibersAreSeen() {
    assertStuck(() -> Async.call(task -> task.async(_ -> queue.pop()).value()));
    assertStuck(() -> Async.call(_ -> Fiber.blocking(() -> queue.pop())));
    assertStuck(() -> Async.call(_ -> Fiber.blocking(() -> Async.call(_ -> queue.pop()))));
    assertStuck(() -> Async.call(_ -> Generator.of(out -> out.yield(queue.pop())).next()));
    assertStuck(
        () -> {
          Fiber.setScheduler(new EventLoop());
          Fiber.schedule(queue::pop);
        });
  }

  @Test
  void aFullBarrierWhoseTaskWaitsForTheNextIsSeen() {
    assertStuck(
        () ->
            Async.run(
                task -> {
                  Barrier barrier = task.barrier(1);
                  barrier.spawn(queue::pop);
                  barrier.spawn(() -> queue.push("too late"));
                }));
  }

  @Test
  void aTaskThatIsStuckAsItUnwindsIsSeen() {
    assertStuck(
        () ->
            Async.run(
                _ -> {
                  try {
                    queue.pop();
                  } finally {
                    queue.pop();
                  }
                }));
  }

  @Test
  void signsOfLifeInAnyTaskCount() throws Exception {
    for (Action<?> life :
        new Action<?>[] {
          () -> Thread.sleep(SHORT),
          () -> RubyThread.sleep(SHORT),
          () -> Ractor.spawn(_ -> Thread.sleep(SHORT)).join(),
          () -> RubyThread.start(() -> Async.run(_ -> Thread.sleep(SHORT))).join()
        }) {
      Task.Body<String, InterruptedException> body =
          task -> {
            task.spawn(
                () -> {
                  life.run();
                  queue.push("alive");
                });
            return queue.pop();
          };
      assertThat(GlobalLock.closedWorld().call(() -> Async.call(body))).isEqualTo("alive");
    }
  }

  @Test
  void aTimeLimitAroundTheLoopCounts() {
    assertThatThrownBy(
            () ->
                GlobalLock.closedWorld()
                    .run(() -> Timeouts.run(SHORT, () -> Async.call(_ -> queue.pop()))))
        .isInstanceOf(TimeoutExpiredException.class);
  }
}
