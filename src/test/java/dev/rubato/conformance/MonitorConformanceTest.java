package dev.rubato.conformance;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.quiet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rubato.RubyThread;
import dev.rubato.error.DeadlockException;
import dev.rubato.sync.ConditionVariable;
import dev.rubato.sync.Monitor;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.OnRubyThread;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What CRuby's Monitor and ConditionVariable do. */
@ExtendWith(OnRubyThread.class)
class MonitorConformanceTest {
  private final Monitor monitor = new Monitor();
  private final Monitor.Condition condition = monitor.newCondition();
  private final Mutex mutex = new Mutex();
  private final ConditionVariable variable = new ConditionVariable();

  @Test
  void monitor_is_reentrant() throws Exception {
    monitor.enter();
    assertThat(monitor.tryEnter()).isTrue();
    assertThat(monitor.synchronize(() -> "inner")).isEqualTo("inner");
    monitor.exit();
    assertThat(quiet(() -> monitor.tryEnter(SHORT)).value()).isFalse();
    monitor.exit();
    assertThat(quiet(() -> monitor.tryEnter()).value()).isTrue();
    assertThatThrownBy(monitor::exit).isInstanceOf(IllegalMonitorStateException.class);
  }

  @Test
  void monitor_owner_is_the_fiber() {
    monitor.enter();
    MutexConformanceTest.inAFiber(
        () -> {
          assertThat(List.of(monitor.isLocked(), monitor.isOwned(), monitor.tryEnter()))
              .containsExactly(true, false, false);
          assertThatThrownBy(monitor::exit).isInstanceOf(IllegalMonitorStateException.class);
          assertThatThrownBy(monitor::enter).isInstanceOf(DeadlockException.class);
          assertThatThrownBy(monitor::checkOwner).isInstanceOf(IllegalMonitorStateException.class);
        });
    monitor.checkOwner();
  }

  @Test
  void monitor_wait_releases_every_level() throws Exception {
    AtomicBoolean ready = new AtomicBoolean();
    RubyThread<List<Boolean>> thread =
        parked(
            () -> {
              monitor.enter();
              monitor.enter();
              condition.awaitWhile(() -> !ready.get());
              monitor.exit();
              boolean afterFirst = monitor.isOwned();
              monitor.exit();
              return List.of(afterFirst, monitor.isOwned());
            });
    assertThat(monitor.isLocked()).isFalse();
    assertThat(condition.numWaiting()).isEqualTo(1);
    ready.set(true);
    monitor.synchronize(condition::signal);
    assertThat(thread.value()).containsExactly(true, false);
  }

  @Test
  void monitor_cond_needs_the_monitor() throws Exception {
    assertThatThrownBy(() -> condition.await(SHORT))
        .isInstanceOf(IllegalMonitorStateException.class);
    assertThatThrownBy(condition::signal).isInstanceOf(IllegalMonitorStateException.class);
    assertThatThrownBy(condition::broadcast).isInstanceOf(IllegalMonitorStateException.class);
    assertThat(monitor.synchronize(() -> condition.await(SHORT))).isFalse();
    RubyThread<Boolean> thread = parked(() -> monitor.synchronize(() -> condition.await(LONG)));
    monitor.synchronize(condition::broadcast);
    assertThat(thread.value()).isTrue();
  }

  @Test
  void signal_wakes_oldest_broadcast_wakes_all() throws Exception {
    ThreadQueue<String> woke = new ThreadQueue<>();
    for (String name : List.of("a", "b", "c")) {
      parked(() -> mutex.synchronize(() -> variable.await(mutex, LONG) && woke.add(name)));
    }
    variable.signal();
    assertThat(woke.pop()).isEqualTo("a");
    assertThat(variable.numWaiting()).isEqualTo(2);
    mutex.synchronize(variable::broadcast);
    assertThat(List.of(woke.take(), woke.take())).containsExactly("b", "c");
  }

  @Test
  void condvar_wait_results() throws Exception {
    assertThatThrownBy(() -> variable.await(mutex, SHORT))
        .isInstanceOf(IllegalMonitorStateException.class);
    variable.signal();
    assertThat(mutex.synchronize(() -> List.of(variable.await(mutex, SHORT), mutex.isOwned())))
        .containsExactly(false, true);
    RubyThread<Boolean> thread = parked(() -> mutex.synchronize(() -> variable.await(mutex, LONG)));
    variable.signal();
    assertThat(thread.value()).isTrue();
  }

  @Test
  void wakeup_ends_condvar_wait() throws Exception {
    RubyThread<Boolean> thread =
        parked(
            () ->
                mutex.synchronize(
                    () -> {
                      variable.await(mutex);
                      return mutex.isOwned();
                    }));
    thread.wakeup();
    assertThat(thread.value()).isTrue();
  }

  @Test
  void interrupted_wait_relocks_first() throws Exception {
    RubyThread<Boolean> thread =
        parked(
            () ->
                mutex.synchronize(
                    () ->
                        catchThrowable(() -> variable.await(mutex)) instanceof IOException
                            && mutex.isOwned()));
    mutex.synchronize(
        () -> {
          thread.raise(new IOException());
          assertThat(thread.join(SHORT)).isFalse();
        });
    assertThat(thread.value()).isTrue();
    assertThat(mutex.isLocked()).isFalse();
  }
}
