package dev.rubato.fiber;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.error.FiberException;
import dev.rubato.testing.Caller;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FiberTest {
  @ParameterizedTest
  @EnumSource
  void valuesCrossEverySwitchAlsoWhenTheFiberBlocks(Caller caller) throws Throwable {
    caller.run(
        () -> {
          Fiber<Integer, Long> sums =
              Fiber.create(
                  (self, first) -> {
                    long sum = 0;
                    for (int next = first; next >= 0; next = self.yield(sum)) {
                      sum += next;
                      if (next % 1_000 == 0) {
                        Thread.sleep(1);
                      }
                    }
                    return -sum;
                  });
          for (int i = 0; i <= 5_000; i++) {
            assertThat(sums.resume(i)).isEqualTo(i * (i + 1L) / 2);
          }
          assertThat(sums.resume(-1)).isEqualTo(-12_502_500);
          assertThat(sums.isAlive()).isFalse();
        });
  }

  @Test
  void aSwitchKeepsTheLockAndABlockedFiberReleasesIt() throws Exception {
    List<String> events = new ArrayList<>();
    GlobalLock.create(LONG)
        .run(
            () -> {
              RubyThread.start(() -> events.add("other thread"));
              Fiber<Void, Void> fiber =
                  Fiber.create(
                      (self, _) -> {
                        events.add("fiber");
                        self.yield(null);
                        Thread.sleep(1);
                        events.add("fiber woke");
                        return null;
                      });
              fiber.resume(null);
              events.add("resumer");
              fiber.resume(null);
            });
    assertThat(events).containsExactly("fiber", "resumer", "other thread", "fiber woke");
  }

  @Test
  void aFiberResumedInsideWithoutTakesTheLockAndGivesItBack() throws Exception {
    AtomicBoolean inFiber = new AtomicBoolean();
    AtomicBoolean otherRan = new AtomicBoolean();
    GlobalLock.create(LONG)
        .run(
            () -> {
              Fiber<Void, Boolean> fiber =
                  Fiber.create(
                      (_, _) -> {
                        inFiber.set(true);
                        RubyThread.start(() -> otherRan.set(inFiber.compareAndSet(false, false)));
                        for (int i = 0; i < 200_000; i++) {
                          Thread.onSpinWait();
                        }
                        return inFiber.getAndSet(false);
                      });
              GlobalLock.without(
                  () -> {
                    assertThat(fiber.resume(null)).isTrue();
                    while (!otherRan.get()) {
                      Thread.onSpinWait();
                    }
                  });
            });
  }

  @Test
  void aCheckedFailureIsWrapped() {
    IOException failure = new IOException("inside");
    Fiber<Void, Void> fiber =
        Fiber.create(
            (_, _) -> {
              throw failure;
            });
    assertThatThrownBy(() -> fiber.resume(null))
        .isInstanceOf(CompletionException.class)
        .cause()
        .isSameAs(failure);
  }

  @Test
  void interruptingAPlainResumerInterruptsTheFiber() {
    Thread resumer = Thread.currentThread();
    Fiber<Void, Void> fiber =
        Fiber.create(
            (_, _) -> {
              resumer.interrupt();
              Thread.sleep(LONG);
              return null;
            });
    assertThatThrownBy(() -> fiber.resume(null)).hasCauseInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aFiberThatYieldsWhileClosingIsAnError() {
    Fiber<Void, Void> fiber =
        Fiber.create(
            (self, _) -> {
              try {
                return self.yield(null);
              } finally {
                self.yield(null);
              }
            });
    fiber.resume(null);
    assertThatThrownBy(fiber::close).isInstanceOf(FiberException.class);
  }

  @ParameterizedTest
  @EnumSource
  void aDroppedFiberIsCollectedWithItsStack(Caller caller) throws Throwable {
    caller.run(
        () -> {
          WeakReference<Object> onItsStack =
              Fiber.<Void, WeakReference<Object>>create(
                      (self, _) -> {
                        Object local = new Object();
                        self.yield(new WeakReference<>(local));
                        return new WeakReference<>(local);
                      })
                  .resume(null);
          until(
              () -> {
                System.gc();
                return onItsStack.refersTo(null);
              });
        });
  }
}
