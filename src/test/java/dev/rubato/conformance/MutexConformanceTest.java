package dev.rubato.conformance;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.quiet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.RubyThread;
import dev.rubato.error.DeadlockException;
import dev.rubato.fiber.Fiber;
import dev.rubato.function.Action;
import dev.rubato.sync.Mutex;
import dev.rubato.testing.OnRubyThread;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What CRuby's Mutex does. */
@ExtendWith(OnRubyThread.class)
@SuppressWarnings("LockNotBeforeTry") // The scenarios take the steps one by one.
class MutexConformanceTest {
  private final Mutex mutex = new Mutex();

  static void inAFiber(Action<?> body) {
    Fiber.<Void, Void>create((_, _) -> body.asComputation().compute()).resume(null);
  }

  @Test
  void lock_try_lock_and_queries() throws Exception {
    assertThat(List.of(mutex.isLocked(), mutex.isOwned())).containsExactly(false, false);
    assertThat(List.of(mutex.tryLock(), mutex.tryLock())).containsExactly(true, false);
    assertThat(quiet(() -> List.of(mutex.isLocked(), mutex.isOwned(), mutex.tryLock())).value())
        .containsExactly(true, false, false);
  }

  @Test
  void misuse_errors() {
    assertThatThrownBy(mutex::unlock).hasMessageContaining("not locked");
    mutex.lock();
    assertThatThrownBy(mutex::lock).isInstanceOf(DeadlockException.class);
    assertThatThrownBy(parked(mutex::unlock)::join)
        .isInstanceOf(IllegalMonitorStateException.class)
        .hasMessageContaining("another thread");
    assertThat(mutex.isOwned()).isTrue();
  }

  @Test
  void synchronize_always_releases() throws Exception {
    assertThat(mutex.synchronize(() -> "result")).isEqualTo("result");
    assertThatThrownBy(() -> mutex.synchronize(() -> Integer.parseInt("inside")))
        .isInstanceOf(NumberFormatException.class);
    assertThat(mutex.isLocked()).isFalse();
    RubyThread<Void> holder = parked(() -> mutex.synchronize(() -> RubyThread.stop()));
    holder.kill();
    holder.join();
    assertThat(mutex.isLocked()).isFalse();
    assertThatThrownBy(() -> mutex.synchronize(mutex::unlock)).hasMessageContaining("not locked");
  }

  @Test
  void owner_is_the_fiber() {
    mutex.lock();
    inAFiber(
        () -> {
          assertThat(List.of(mutex.isOwned(), mutex.tryLock())).containsExactly(false, false);
          assertThatThrownBy(mutex::unlock).isInstanceOf(IllegalMonitorStateException.class);
          assertThatThrownBy(mutex::lock).hasMessageContaining("another fiber of this thread");
        });
    assertThat(mutex.isOwned()).isTrue();
  }

  @Test
  void released_when_thread_dies() throws Exception {
    RubyThread.start(mutex::lock).join();
    assertThat(mutex.isLocked()).isFalse();
    parked(() -> mutex.tryLock() ? Integer.parseInt("bad") : 0);
    assertThat(mutex.isLocked()).isFalse();
    RubyThread<Void> holder =
        parked(
            () -> {
              mutex.lock();
              RubyThread.stop();
            });
    RubyThread<String> waiter = parked(() -> mutex.synchronize(() -> "acquired"));
    holder.kill();
    assertThat(waiter.value()).isEqualTo("acquired");
  }

  @Test
  void not_released_when_fiber_ends() throws Exception {
    RubyThread.start(
            () -> {
              inAFiber(mutex::lock);
              assertThat(List.of(mutex.isLocked(), mutex.isOwned())).containsExactly(true, false);
              assertThatThrownBy(mutex::lock).isInstanceOf(DeadlockException.class);
            })
        .join();
    assertThat(mutex.isLocked()).isFalse();
  }

  @Test
  void waiters_acquire_in_arrival_order() throws Exception {
    mutex.lock();
    List<String> order = new ArrayList<>();
    List<RubyThread<Boolean>> threads =
        Stream.of("a", "b", "c")
            .map(name -> parked(() -> mutex.synchronize(() -> order.add(name))))
            .toList();
    assertThat(mutex.numWaiting()).isEqualTo(3);
    mutex.unlock();
    RubyThread.values(threads);
    assertThat(order).containsExactly("a", "b", "c");
  }

  @Test
  void sleep_releases_and_reacquires() throws Exception {
    assertThatThrownBy(() -> mutex.sleep(SHORT)).isInstanceOf(IllegalMonitorStateException.class);
    assertThat(mutex.synchronize(() -> List.of(mutex.sleep(SHORT), mutex.isOwned())))
        .containsExactly(false, true);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> mutex.synchronize(() -> mutex.sleep(SHORT.negated())));
    RubyThread<List<Boolean>> sleeper =
        parked(() -> mutex.synchronize(() -> List.of(mutex.sleep(LONG), mutex.isOwned())));
    assertThat(mutex.isLocked()).isFalse();
    sleeper.wakeup();
    assertThat(sleeper.value()).containsExactly(true, true);
  }
}
