package dev.rubato.internal.engine.thread;

import static dev.rubato.testing.Waits.LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.fiber.Fiber;
import dev.rubato.function.Action;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.Exclusion;
import dev.rubato.testing.Warnings;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A strand inside a class initialiser cannot unmount. */
class PinnedTest {
  private static final ThreadLocal<Action<?>> TO_RUN = new ThreadLocal<>();

  private final GlobalLock lock = GlobalLock.create(LONG);
  private final List<String> events = new ArrayList<>();

  static final class Initialiser {
    static {
      try {
        TO_RUN.get().run();
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    }

    private Initialiser() {}
  }

  /** Runs the body in the initialiser of a fresh copy of {@link Initialiser}. */
  private static void pinned(Action<?> body) throws Exception {
    TO_RUN.set(body);
    try (var code = PinnedTest.class.getResourceAsStream("PinnedTest$Initialiser.class")) {
      MethodHandles.lookup()
          .defineHiddenClass(code.readAllBytes(), true, MethodHandles.Lookup.ClassOption.NESTMATE);
    }
  }

  @Test
  void aWaitInJdkCodeKeepsTheLockAndIsReportedWithBothStacks() throws Exception {
    try (Warnings warnings = new Warnings()) {
      CountDownLatch gate = new CountDownLatch(1);
      lock.start(
          () -> {
            RubyThread.start(this::wantTheLockBack);
            RubyThread.pass();
            pinned(gate::await);
            events.add("holder");
          });
      assertThat(warnings.about("is stalled"))
          .contains("holds the lock", "PinnedTest.pinned", "CountDownLatch.await")
          .contains("waits for it", "wantTheLockBack", "GlobalLock.without");
      gate.countDown();
      lock.close();
      assertThat(events).containsExactly("holder", "waiter");
    }
  }

  private void wantTheLockBack() {
    RubyThread.pass();
    events.add("waiter");
  }

  @Test
  void ourOwnWaitsReleaseTheLockAndTakeItBack() throws Exception {
    ThreadQueue<String> queue = new ThreadQueue<>();
    lock.run(
        () -> {
          RubyThread.start(
              () -> {
                queue.push("item");
                for (long start = System.nanoTime(); System.nanoTime() - start < 20_000_000; ) {
                  Thread.onSpinWait();
                }
                events.add("producer done");
              });
          pinned(() -> events.add(queue.pop()));
        });
    assertThat(events).containsExactly("producer done", "item");
  }

  @Test
  void passWithoutAndFibersKeepExclusionWhilePinned() throws Exception {
    Exclusion section = new Exclusion();
    Action<Exception> work =
        () -> {
          Fiber<Void, Void> fiber =
              Fiber.create(
                  (self, _) -> {
                    pinned(
                        () -> {
                          for (int i = 0; i < 100; i++) {
                            section.visit();
                            self.yield(null);
                          }
                        });
                    return null;
                  });
          while (fiber.isAlive()) {
            fiber.resume(null);
            section.visit();
            RubyThread.pass();
            GlobalLock.without(Thread::onSpinWait);
          }
        };
    RubyThread.values(
        List.of(lock.start(work), lock.start(() -> pinned(work)), lock.start(() -> pinned(work))));
    assertThat(section.overlaps()).isZero();
    assertThat(section.visits()).isEqualTo(3 * 201);
  }

  @Test
  void aPinnedPassLetsOthersRunAndTakesTheLockBack() throws Exception {
    lock.run(
        () -> {
          RubyThread<Void> other = RubyThread.start(() -> {});
          while (other.isAlive()) {
            pinned(RubyThread::pass);
          }
          assertThat(RubyThread.current().status()).isEqualTo(RubyThread.Status.RUNNING);
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRaiseDuringAPinnedWaitForTheLockLeavesJustTheInterruptThatWasReal(boolean interrupted)
      throws Exception {
    RuntimeException blow = new IllegalStateException("raised");
    lock.run(
        () -> {
          RubyThread<?> victim = RubyThread.current();
          Thread thread = Thread.currentThread();
          Action<?> strike =
              () -> {
                if (interrupted) {
                  thread.interrupt();
                  spinUntilPutAside(thread);
                }
                victim.raise(blow);
                spinUntilPutAside(thread);
              };
          pinned(
              () -> {
                RubyThread.start(strike);
                assertThatThrownBy(RubyThread::pass).isSameAs(blow);
              });
          assertThat(Thread.interrupted()).isEqualTo(interrupted);
        });
  }

  /** Keeps the lock meanwhile, so that the other thread's wait goes on. */
  private static void spinUntilPutAside(Thread waiter) {
    while (waiter.isInterrupted()) {
      Thread.onSpinWait();
    }
  }
}
