package dev.rubato.internal.engine.carrier;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Fiber;
import dev.rubato.internal.engine.thread.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RaiseLockTest {
  private static final RaiseLock LOCK = new RaiseLock();
  private static final List<String> STEPS = new ArrayList<>();

  /** Its initialiser cannot unmount. */
  private static final class Pinned {
    static {
      STEPS.add("asks");
      LOCK.lock();
      STEPS.add("has it");
      LOCK.unlock();
    }

    static void initialise() {}
  }

  @Test
  void aPinnedThreadLendsItsGlobalLockToTheHolder() throws Exception {
    GlobalLock.create(LONG)
        .run(
            () -> {
              LOCK.lock();
              RubyThread<Void> pinned = RubyThread.start(Pinned::initialise);
              while (STEPS.isEmpty()) {
                RubyThread.pass();
              }
              STEPS.add("released");
              LOCK.unlock();
              pinned.join();
            });
    assertThat(STEPS).containsExactly("asks", "released", "has it");
  }

  /** The fiber that {@link Resumer} runs. */
  private static final class Scene {
    static final CompletableFuture<Context> RESUMER = new CompletableFuture<>();
    static final CompletableFuture<Void> ASKING = new CompletableFuture<>();
    static final CompletableFuture<Boolean> BLOCKING = new CompletableFuture<>();

    static boolean look(Fiber<Void, Boolean> self, Void first) {
      RESUMER.complete(Context.self().resumer());
      ASKING.join();
      return BLOCKING.complete(Fiber.isBlocking());
    }

    static Fiber<Void, Boolean> fiber() {
      return Fiber.create(Scene::look);
    }
  }

  /** Resumes a fiber from an initialiser, and so waits for it in place. */
  private static final class Resumer {
    static {
      Scene.fiber().resume(null);
      Thread.interrupted();
    }

    static void initialise() {}
  }

  @Test
  void aResumerThatWaitsInPlaceLeavesTheRunningFibersTurnAlone() throws Exception {
    RubyThread<Void> thread = RubyThread.start(() -> Async.run(_ -> Resumer.initialise()));
    Context resumer = Scene.RESUMER.get();
    resumer.track().interrupts.lock();
    try {
      resumer.thread().interrupt(); // It takes the lock in order to pass this on.
      until(() -> isSpinning(resumer.thread()));
      Scene.ASKING.complete(null);
      assertThat(Scene.BLOCKING.get()).isFalse();
    } finally {
      resumer.track().interrupts.unlock();
    }
    thread.join();
  }

  private static boolean isSpinning(Thread thread) {
    return Stream.of(thread.getStackTrace())
        .map(frame -> frame.getClassName() + "." + frame.getMethodName())
        .anyMatch(method -> method.endsWith("Spinner.pause") || method.endsWith(".giveWay"));
  }
}
