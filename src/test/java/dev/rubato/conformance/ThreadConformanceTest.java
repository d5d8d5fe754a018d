package dev.rubato.conformance;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.quiet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.RubyThread.Status;
import dev.rubato.error.DeadlockException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.fiber.Fiber;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.Caller;
import dev.rubato.testing.OnRubyThread;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What CRuby's threads do. */
@ExtendWith(OnRubyThread.class)
class ThreadConformanceTest {
  private final ThreadQueue<Object> gate = new ThreadQueue<>();

  private static Object raise(Exception failure) throws Exception {
    throw failure;
  }

  @Test
  void value_and_join() throws Exception {
    RubyThread<Integer> thread = RubyThread.start(() -> 6 * 7);
    assertThat(thread.value()).isEqualTo(42);
    assertThat(thread.value()).isEqualTo(42);
    assertThatThrownBy(() -> RubyThread.start((Callable<?>) null))
        .isInstanceOf(NullPointerException.class);
  }

  @Test
  void status_through_life() throws Exception {
    assertThat(RubyThread.current().status()).isEqualTo(Status.RUNNING);
    RubyThread<Object> thread = parked(() -> gate.pop());
    assertThat(thread.status()).isEqualTo(Status.SLEEPING);
    assertThat(thread.isAlive()).isTrue();
    assertThat(thread.isStopped()).isTrue();
    assertThat(RubyThread.current().isStopped()).isFalse();
    gate.push(1);
    thread.join();
    assertThat(thread.status()).isEqualTo(Status.FINISHED);
    assertThat(thread.isAlive()).isFalse();
    assertThat(thread.isStopped()).isTrue();
    assertThat(parked(() -> raise(new IOException())).status()).isEqualTo(Status.FAILED);
    RubyThread<Void> killed = parked(() -> RubyThread.stop());
    killed.kill();
    killed.join();
    assertThat(killed.status()).isEqualTo(Status.FINISHED);
  }

  @Test
  void join_with_limit() throws Exception {
    RubyThread<Object> thread = parked(() -> gate.pop());
    assertThat(thread.join(Duration.ZERO)).isFalse();
    assertThat(thread.join(SHORT)).isFalse();
    assertThat(thread.join(SHORT.negated())).isFalse();
    assertThatThrownBy(() -> thread.value(SHORT)).isInstanceOf(TimeoutExpiredException.class);
    gate.push("go");
    thread.join();
    assertThat(thread.join(Duration.ZERO)).isTrue();
  }

  @Test
  void join_self_or_main() {
    RubyThread<?> main = RubyThread.current();
    assertThatThrownBy(main::join).isInstanceOf(DeadlockException.class);
    assertThatThrownBy(() -> quiet(main::value).join()).isInstanceOf(DeadlockException.class);
  }

  @Test
  void failure_is_raised_by_every_join() {
    IllegalArgumentException error = new IllegalArgumentException("bad input");
    RubyThread<Object> thread = parked(() -> raise(error));
    assertThatThrownBy(thread::join).isSameAs(error);
    assertThatThrownBy(thread::value).isSameAs(error);
    assertThatThrownBy(() -> thread.join(Duration.ZERO)).isSameAs(error);
    assertThatThrownBy(parked(() -> raise(new IOException()))::join)
        .isInstanceOf(CompletionException.class)
        .hasCauseInstanceOf(IOException.class);
  }

  @Test
  void report_on_exception_writes_to_stderr() throws Exception {
    List<String> log = new ArrayList<>();
    for (String how : List.of("loud", "silent", "killed")) {
      RubyThread<Object> thread =
          RubyThread.start(
              () -> {
                Thread.currentThread()
                    .setUncaughtExceptionHandler((_, e) -> log.add(e.getMessage()));
                if (how.equals("killed")) {
                  RubyThread.current().kill();
                }
                return raise(new IllegalStateException(how));
              });
      thread.setReportOnException(!how.equals("silent"));
      assertThat(catchThrowable(thread::join) == null).isEqualTo(how.equals("killed"));
    }
    assertThat(log).containsExactly("loud");
  }

  @Test
  void abort_on_exception_raises_in_main() {
    IOException error = new IOException("worker broke");
    RubyThread<Object> thread = parked(() -> gate.pop() == null ? null : raise(error));
    thread.setAbortOnException(true);
    gate.push(1);
    assertThatThrownBy(RubyThread::stop).isSameAs(error);
    assertThatThrownBy(thread::join).cause().isSameAs(error);
  }

  @Test
  void stop_and_wakeup() throws Exception {
    assertThatThrownBy(() -> GlobalLock.closedWorld().run(RubyThread::stop))
        .isInstanceOf(DeadlockException.class);
    RubyThread<Void> thread = parked(() -> RubyThread.stop());
    assertThat(thread.status()).isEqualTo(Status.SLEEPING);
    thread.wakeup();
    thread.join();
    assertThatIllegalStateException().isThrownBy(thread::wakeup);
    assertThatIllegalStateException().isThrownBy(thread::run);
  }

  @Test
  void runLetsTheWokenThreadGoFirst() {
    RubyThread<Void> thread =
        parked(
            () -> {
              RubyThread.stop();
              gate.push("woken");
            });
    thread.run();
    assertThat(gate.poll()).isEqualTo("woken");
  }

  @Test
  void theMainThreadIsTheOutermostStarterAndNotTheOldestOfTheRactor() throws Exception {
    RubyThread<?> own = RubyThread.current();
    assertThat(RubyThread.main()).isSameAs(own);
    assertThat(quiet(() -> quiet(RubyThread::main).value()).value()).isSameAs(own);
    Callable<Boolean> isMain = () -> RubyThread.main() == RubyThread.current();
    assertThat(Caller.PLATFORM_THREAD.start(() -> quiet(isMain).value()).get()).isTrue();
    assertThatThrownBy(() -> Caller.PLATFORM_THREAD.run(RubyThread::main))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void exitKillsTheCaller() throws Exception {
    RubyThread<String> thread =
        quiet(
            () -> {
              RubyThread.exit();
              return "not reached";
            });
    assertThat(thread.value()).isNull();
  }

  @Test
  void raiseNeedsNoExceptionAndPendingOnesCanBeToldByType() {
    RubyThread<Object> thread =
        parked(
            () ->
                RubyThread.handleInterrupt(
                    Exception.class, RubyThread.Timing.NEVER, () -> gate.pop()));
    thread.raise();
    assertThat(thread.hasPendingInterrupt(RuntimeException.class)).isTrue();
    assertThat(thread.hasPendingInterrupt(IOException.class)).isFalse();
    gate.close();
    assertThatThrownBy(thread::join).isExactlyInstanceOf(RuntimeException.class);
  }

  @Test
  void aBacktraceShowsWhereTheRunningFiberWaits() throws Exception {
    RubyThread<Object> thread = parked(() -> Fiber.create((_, _) -> gate.pop()).resume(null));
    assertThat(thread.backtrace()).extracting(StackTraceElement::getMethodName).contains("pop");
    gate.close();
    thread.join();
    assertThat(thread.backtrace()).isEmpty();
  }

  @Test
  void theSettingsOfTheClassApplyToItsThreadsButNotToACall() throws Exception {
    IllegalStateException error = new IllegalStateException("worker broke");
    assertThat(RubyThread.start(() -> {}).reportsOnException()).isTrue();
    RubyThread.setReportOnExceptionByDefault(false);
    try {
      RubyThread<Object> thread = RubyThread.start(() -> raise(error));
      assertThat(thread.reportsOnException()).isFalse();
      assertThat(thread.abortsOnException()).isFalse();
      RubyThread.setAbortOnAnyException(true);
      assertThatThrownBy(RubyThread::stop).isSameAs(error);
      assertThatThrownBy(() -> GlobalLock.create().call(() -> raise(error))).isSameAs(error);
      assertThat(RubyThread.current().hasPendingInterrupt()).isFalse();
    } finally {
      RubyThread.setAbortOnAnyException(false);
      RubyThread.setReportOnExceptionByDefault(true);
    }
  }

  @Test
  void wakeup_is_not_remembered() throws Exception {
    RubyThread<Void> thread =
        parked(
            () -> {
              RubyThread.current().wakeup();
              RubyThread.stop();
            });
    assertThat(thread.join(SHORT)).isFalse();
    thread.wakeup();
    thread.join();
    RubyThread<Void> timed = parked(() -> RubyThread.sleep(LONG));
    timed.wakeup();
    timed.join();
  }

  @Test
  void fiber_locals_and_thread_variables() throws Exception {
    RubyThread<?> own = RubyThread.current();
    own.setLocal("local", 1);
    RubyThread.current().setVariable("variable", 2);
    Callable<String> read =
        () -> RubyThread.current().local("local") + " " + RubyThread.current().variable("variable");
    assertThat(read.call()).isEqualTo("1 2");
    assertThat(Fiber.<Void, String>create((_, _) -> read.call()).resume(null)).isEqualTo("null 2");
    assertThat(RubyThread.start(read).value()).isEqualTo("null null");
    assertThat(RubyThread.start(() -> own.local("local")).value()).isEqualTo(1);
    assertThat(own.localKeys()).containsExactly("local");
    assertThat(own.variableKeys()).containsExactly("variable");
    own.setLocal("local", null);
    own.setVariable("variable", null);
    assertThat(own.localKeys()).isEmpty();
    assertThat(own.variableKeys()).isEmpty();
  }

  @Test
  void name_priority_and_list() throws Exception {
    RubyThread<Void> thread = parked(() -> RubyThread.stop());
    assertThat(thread.priority()).isZero();
    thread.setName("worker");
    assertThat(thread.name()).isEqualTo("worker");
    thread.setPriority(50);
    assertThat(thread.priority()).isEqualTo(3);
    thread.setPriority(-50);
    assertThat(thread.priority()).isEqualTo(-3);
    RubyThread.current().setPriority(2);
    assertThat(RubyThread.start(() -> RubyThread.current().priority()).value()).isEqualTo(2);
    assertThat(RubyThread.list()).endsWith(RubyThread.current(), thread);
    thread.kill();
    thread.join();
    assertThat(RubyThread.list()).endsWith(RubyThread.current());
  }

  @Test
  void deadlock_is_raised_in_main() throws Exception {
    GlobalLock.closedWorld()
        .run(
            () -> {
              RubyThread<Object> thread = parked(() -> gate.pop());
              assertThatThrownBy(thread::join)
                  .isInstanceOf(DeadlockException.class)
                  .hasMessageStartingWith("no live threads left");
              assertThat(thread.status()).isEqualTo(Status.SLEEPING);
              gate.close();
            });
  }

  @Test
  void timed_wait_postpones_deadlock() throws Exception {
    GlobalLock.closedWorld()
        .run(
            () -> {
              AtomicBoolean slept = new AtomicBoolean();
              RubyThread.start(
                  () -> {
                    RubyThread.sleep(SHORT);
                    slept.set(true);
                    gate.pop();
                  });
              assertThatThrownBy(gate::pop).isInstanceOf(DeadlockException.class);
              assertThat(slept).isTrue();
              gate.close();
            });
  }
}
