package dev.rubato.conformance;

import static dev.rubato.RubyThread.Timing.IMMEDIATE;
import static dev.rubato.RubyThread.Timing.NEVER;
import static dev.rubato.RubyThread.Timing.ON_BLOCKING;
import static dev.rubato.RubyThread.handleInterrupt;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.RubyThread.Status;
import dev.rubato.function.Action;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.SizedQueue;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.OnRubyThread;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What CRuby's raise, kill and masks do. */
@ExtendWith(OnRubyThread.class)
class InterruptConformanceTest {
  private final ThreadQueue<Object> gate = new ThreadQueue<>();
  private final List<Object> steps = new ArrayList<>();
  private final IllegalStateException poke = new IllegalStateException("poke");

  @Test
  @SuppressWarnings("LockNotBeforeTry") // The thread's end releases it.
  void raise_wakes_each_kind_of_wait() throws Exception {
    Mutex held = new Mutex();
    held.lock();
    RubyThread<Void> sleeper = parked(() -> RubyThread.stop());
    SizedQueue<Integer> full = new SizedQueue<>(1);
    full.push(1);
    List<Action<?>> waits =
        List.of(RubyThread::stop, gate::pop, () -> full.push(2), held::lock, sleeper::join);
    for (Action<?> wait : waits) {
      RubyThread<Void> thread = parked(wait);
      thread.raise(poke);
      assertThatThrownBy(thread::value).isSameAs(poke);
    }
  }

  @Test
  void raise_on_self_and_on_dead_thread() throws Exception {
    assertThatThrownBy(() -> RubyThread.current().raise(poke)).isSameAs(poke);
    assertThat(Thread.interrupted()).isFalse();
    RubyThread<String> done = RubyThread.start(() -> "done");
    done.join();
    done.raise(poke);
    assertThat(done.value()).isEqualTo("done");
  }

  @Test
  void raise_and_kill_stop_a_busy_loop() throws Exception {
    GlobalLock lock = GlobalLock.create();
    Action<?> spin =
        () -> {
          RubyThread.current().setReportOnException(false);
          gate.push("started");
          while (true) {
            GlobalLock.checkpoint();
          }
        };
    RubyThread<Void> raised = lock.start(spin);
    gate.pop();
    raised.raise(poke);
    assertThatThrownBy(raised::value).isSameAs(poke);
    RubyThread<Void> killed = lock.start(spin);
    gate.pop();
    killed.kill();
    assertThat(killed.value()).isNull();
  }

  @Test
  void kill_runs_ensure_but_no_rescue() throws Exception {
    RubyThread<String> thread =
        parked(
            () -> {
              try {
                RubyThread.stop();
              } catch (Exception e) {
                steps.add("rescued");
              } finally {
                steps.add(RubyThread.current().status());
              }
              return "not reached";
            });
    thread.kill();
    assertThat(thread.value()).isNull();
    assertThat(steps).containsExactly(Status.ABORTING);
    thread.kill();
    assertThat(thread.status()).isEqualTo(Status.FINISHED);
  }

  @Test
  void second_kill_does_not_cut_ensure() throws Exception {
    RubyThread<Void> thread =
        parked(
            () -> {
              try {
                RubyThread.stop();
              } finally {
                steps.add(gate.pop());
              }
            });
    thread.kill();
    until(() -> gate.numWaiting() == 1);
    assertThat(thread.status()).isEqualTo(Status.SLEEPING);
    thread.kill();
    assertThat(thread.join(SHORT)).isFalse();
    gate.push("ensure completed");
    thread.join();
    assertThat(steps).containsExactly("ensure completed");
  }

  @Test
  void mask_never_defers_until_block_ends() {
    RubyThread<Void> thread =
        parked(
            () -> {
              handleInterrupt(
                  RuntimeException.class,
                  NEVER,
                  () -> {
                    gate.pop();
                    steps.add(RubyThread.current().hasPendingInterrupt());
                    Thread.sleep(1);
                    steps.add("end of masked block");
                  });
              steps.add("not reached");
            });
    thread.raise(poke);
    gate.push(1);
    assertThatThrownBy(thread::value).isSameAs(poke);
    assertThat(steps).containsExactly(true, "end of masked block");
  }

  @Test
  void mask_on_blocking_waits_for_a_blocking_call() throws Exception {
    handleInterrupt(
        RuntimeException.class,
        ON_BLOCKING,
        () -> {
          RubyThread.current().raise(poke);
          GlobalLock.checkpoint();
          RubyThread.pass();
          gate.push(1);
          assertThat(gate.pop()).isEqualTo(1);
          assertThatThrownBy(gate::pop).isSameAs(poke);
        });
  }

  @Test
  void mask_matches_by_class_and_nests() {
    RubyThread<?> self = RubyThread.current();
    EOFException held = new EOFException("held");
    handleInterrupt(
        IOException.class,
        NEVER,
        () -> {
          assertThatThrownBy(() -> self.raise(poke)).isSameAs(poke);
          self.raise(held);
          assertThatThrownBy(
                  () -> handleInterrupt(IOException.class, IMMEDIATE, () -> "not reached"))
              .isSameAs(held);
        });
  }

  @Test
  void kill_is_masked_by_object_not_by_exception() throws Exception {
    for (Class<? extends Throwable> mask : List.of(Exception.class, Throwable.class)) {
      ThreadQueue<Integer> queue = new ThreadQueue<>();
      RubyThread<Void> thread =
          parked(
              () -> {
                handleInterrupt(mask, NEVER, () -> steps.add(mask.getSimpleName() + queue.pop()));
                steps.add("after block");
              });
      thread.kill();
      RubyThread.pass();
      queue.push(1);
      thread.join();
    }
    assertThat(steps).containsExactly("Throwable1");
  }

  @Test
  void new_thread_inherits_mask() throws Exception {
    RubyThread<Object> thread =
        handleInterrupt(RuntimeException.class, NEVER, () -> parked(() -> gate.pop()));
    thread.raise(poke);
    assertThat(thread.hasPendingInterrupt()).isTrue();
    assertThat(thread.join(SHORT)).isFalse();
    gate.push("finished");
    assertThat(thread.value()).isEqualTo("finished");
  }
}
