package dev.rubato.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.Caller;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A queue that one lock's threads use without locking it still works for every other thread. */
class BiasTest {
  /** Enough pushes and pops to earn a bias. */
  private static final int WARM_UP = BiasedLock.FIRST_STREAK;

  private static void warmUp(ThreadQueue<Integer> queue) throws InterruptedException {
    for (int i = 0; i < WARM_UP; i++) {
      queue.push(0);
      queue.pop();
    }
  }

  @Test
  void aStreakEarnsABiasAndEachRevocationAsksForALongerOne() throws Exception {
    BiasedLock guard = new BiasedLock();
    GlobalLock lock = GlobalLock.create();
    lock.run(() -> use(guard, 2 * WARM_UP));
    assertThat(guard.isBiased()).isTrue();
    use(guard, 1);
    assertThat(guard.isBiased()).isFalse();
    lock.run(() -> use(guard, 2 * WARM_UP));
    assertThat(guard.isBiased()).isFalse();
    lock.run(() -> use(guard, 16 * WARM_UP));
    assertThat(guard.isBiased()).isTrue();
    lock.run(() -> GlobalLock.without(() -> use(guard, 1)));
    assertThat(guard.isBiased()).isFalse();
  }

  private static void use(BiasedLock guard, int times) {
    for (int i = 0; i < times; i++) {
      guard.lock(Context.self());
      guard.unlock();
    }
  }

  @ParameterizedTest
  @EnumSource
  void anOutsiderThatJoinsInMidFlightLosesAndDoublesNothing(Caller outsider) throws Throwable {
    int items = 50;
    GlobalLock lock = GlobalLock.create();
    for (int round = 0; round < 100; round++) {
      ThreadQueue<Integer> queue = new ThreadQueue<>();
      ThreadQueue<String> biased = new ThreadQueue<>();
      RubyThread<Long> holder =
          lock.start(
              () -> {
                warmUp(queue);
                biased.push("now");
                long balance = 0;
                for (int got = 0, own = 1; got < items; own = own % 1_000 + 1) {
                  queue.push(-own);
                  balance += own;
                  for (Integer item = queue.poll(); item != null; item = queue.poll()) {
                    balance += Math.min(item, 0);
                    if (item > 0 && item != ++got) {
                      throw new AssertionError("got " + item + " in place of " + got);
                    }
                  }
                }
                return balance;
              });
      outsider.run(
          () -> {
            biased.pop();
            for (int item = 1; item <= items; item++) {
              queue.push(item);
            }
          });
      assertThat(holder.value()).isZero();
      assertThat(queue).isEmpty();
    }
  }

  @Test
  void anOutsiderDoesNotWaitForAHolderThatNeverStops() throws Exception {
    ThreadQueue<Integer> queue = new ThreadQueue<>();
    ThreadQueue<String> biased = new ThreadQueue<>();
    AtomicBoolean served = new AtomicBoolean();
    RubyThread<Void> holder =
        GlobalLock.create()
            .start(
                () -> {
                  warmUp(queue);
                  queue.push(7);
                  biased.push("now");
                  while (!served.get()) {
                    Thread.onSpinWait();
                  }
                });
    biased.pop();
    assertThat(queue.poll()).isEqualTo(7);
    served.set(true);
    holder.join();
  }
}
