package dev.rubato.internal.engine.carrier;

import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.RubyThread;
import dev.rubato.fiber.Async;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class SpinLockTest {
  private final SpinLock lock = new SpinLock();
  private final List<String> steps = new ArrayList<>();
  private final CompletableFuture<Thread> asker = new CompletableFuture<>();

  private void visit() {
    asker.complete(Thread.currentThread());
    lock.lock();
    steps.add("child");
    lock.unlock();
  }

  @Test
  void aTaskKeepsItsTurnWhileItWaitsForASlowHolder() throws Exception {
    lock.lock();
    RubyThread<Void> thread =
        RubyThread.start(
            () ->
                Async.run(
                    task -> {
                      task.spawn(this::visit);
                      steps.add("parent");
                    }));
    try {
      Thread child = asker.get();
      until(
          () -> child.getState() == Thread.State.WAITING && LockSupport.getBlocker(child) == lock);
    } finally {
      lock.unlock();
    }
    thread.join();
    assertThat(steps).containsExactly("child", "parent");
  }
}
