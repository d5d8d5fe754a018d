package dev.rubato.conformance;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.DeadlockException;
import dev.rubato.error.FiberException;
import dev.rubato.fiber.EventLoop;
import dev.rubato.fiber.Fiber;
import dev.rubato.fiber.FiberScheduler;
import dev.rubato.fiber.ScheduledFiber;
import dev.rubato.function.Action;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.sync.ConditionVariable;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.OnRubyThread;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What CRuby's fiber scheduler interface does. The traces are Ruby's, less its I/O hooks. */
@ExtendWith(OnRubyThread.class)
class SchedulerConformanceTest {
  private final List<String> trace = new ArrayList<>();

  private final List<Duration> limits = new ArrayList<>();

  private final class Tracing implements FiberScheduler {
    private final FiberScheduler loop = new EventLoop();
    private final List<ScheduledFiber> fibers = new ArrayList<>();

    private void note(String hook, ScheduledFiber fiber) {
      trace.add(hook + " f" + (fibers.indexOf(fiber) + 1));
    }

    @Override
    public void start(ScheduledFiber fiber) {
      fibers.add(fiber);
      note("start", fiber);
    }

    @Override
    public void block(ScheduledFiber fiber, Object blocker, Duration timeout) {
      limits.add(timeout);
      String kind = blocker == null ? null : blocker.getClass().getSimpleName();
      note("block(" + kind + (timeout == null ? ")" : ", timed)"), fiber);
    }

    @Override
    public void sleep(ScheduledFiber fiber, Duration duration) {
      limits.add(duration);
      note("sleep", fiber);
    }

    @Override
    public void timeout(ScheduledFiber fiber, Duration limit) {
      note("timeout", fiber);
    }

    @Override
    public void unblock(ScheduledFiber fiber) {
      note("unblock", fiber);
      loop.unblock(fiber);
    }

    @Override
    public ScheduledFiber next() {
      return loop.next();
    }

    @Override
    public void close() {
      trace.add("close");
    }
  }

  private String withScheduler(Action<?> body) throws InterruptedException {
    RubyThread.start(
            () -> {
              Fiber.setScheduler(new Tracing());
              body.run();
              trace.add("body done");
            })
        .join();
    return String.join("; ", trace);
  }

  @Test
  void installation_rules() throws Exception {
    assertThatThrownBy(() -> Fiber.schedule(() -> {})).isInstanceOf(FiberException.class);
    String seen =
        withScheduler(
            () -> {
              assertThat(Fiber.scheduler()).isInstanceOf(Tracing.class);
              assertThat(Fiber.currentScheduler()).isNull();
              Fiber.schedule(() -> trace.add(Fiber.currentScheduler().getClass().getSimpleName()));
              assertThat(RubyThread.start(() -> Fiber.scheduler()).value()).isNull();
            });
    assertThat(seen).isEqualTo("start f1; Tracing; body done; close");
  }

  @Test
  void sleepers_finish_during_close() throws Exception {
    withScheduler(
        () -> {
          ScheduledFiber slow = Fiber.schedule(() -> sleepAndNote("slow", LONG));
          Fiber.schedule(() -> sleepAndNote("zero", Duration.ZERO));
          Fiber.schedule(
              () -> {
                RubyThread.sleep(Duration.ZERO); // A short sleep may be over before it has parked.
                sleepAndNote("fast", SHORT);
                slow.kill();
              });
        });
    assertThat(trace)
        .startsWith("start f1", "sleep f1", "start f2", "sleep f2", "start f3", "sleep f3")
        .containsSubsequence("body done", "zero ends", "fast ends", "slow ends", "close");
  }

  private void sleepAndNote(String name, Duration duration) throws InterruptedException {
    try {
      RubyThread.sleep(duration);
    } finally {
      trace.add(name + " ends");
    }
  }

  @Test
  void blocking_fibers_bypass_hooks() throws Exception {
    Action<InterruptedException> nap = () -> RubyThread.sleep(SHORT);
    String seen =
        withScheduler(
            () -> {
              nap.run();
              MutexConformanceTest.inAFiber(nap);
              Fiber.schedule(
                  () -> {
                    Fiber.createBlocking((_, _) -> nap.asComputation().compute()).resume(null);
                    Fiber.blocking(nap);
                    trace.add("slept");
                  });
            });
    assertThat(seen).isEqualTo("start f1; slept; body done; close");
  }

  @Test
  void queue_uses_block_and_unblock() throws Exception {
    ThreadQueue<String> queue = new ThreadQueue<>();
    withScheduler(
        () -> {
          Fiber.schedule(() -> trace.add("pop " + queue.pop()));
          Fiber.schedule(() -> queue.push("item"));
          Fiber.schedule(() -> trace.add("timed pop " + queue.pop(LONG)));
          Fiber.schedule(
              () -> {
                trace.add("ran out " + queue.pop(SHORT));
                queue.close();
              });
        });
    assertThat(trace)
        .startsWith("start f1", "block(ThreadQueue) f1", "start f2", "start f3")
        .containsSubsequence("block(ThreadQueue, timed) f3", "body done", "unblock f1", "pop item")
        .contains("ran out null")
        .endsWith("timed pop null", "close");
  }

  @Test
  void mutex_between_fibers_of_one_thread() throws Exception {
    Mutex mutex = new Mutex();
    String seen =
        withScheduler(
            () -> {
              Fiber.schedule(
                  () -> {
                    mutex.synchronize(() -> RubyThread.sleep(Duration.ZERO));
                    trace.add("f1 left");
                  });
              Fiber.schedule(() -> mutex.synchronize(() -> trace.add("f2 inside")));
              assertThatThrownBy(mutex::lock).isInstanceOf(DeadlockException.class);
            });
    assertThat(seen)
        .isEqualTo(
            "start f1; sleep f1; start f2; block(Mutex) f2; body done; unblock f1; f1 left;"
                + " unblock f2; f2 inside; close");
  }

  @Test
  void condvar_wait_hooks() throws Exception {
    Mutex mutex = new Mutex();
    ConditionVariable variable = new ConditionVariable();
    String seen =
        withScheduler(
            () -> {
              Fiber.schedule(
                  () ->
                      mutex.synchronize(
                          () -> trace.add(variable.await(mutex, LONG) + " " + mutex.isOwned())));
              Fiber.schedule(() -> mutex.synchronize(variable::signal));
            });
    assertThat(seen)
        .isEqualTo(
            "start f1; block(ConditionVariable, timed) f1; start f2; body done; unblock f1;"
                + " true true; close");
  }

  @Test
  void join_is_unblocked_from_the_other_thread() throws Exception {
    ThreadQueue<String> gate = new ThreadQueue<>();
    RubyThread<String> worker = parked(() -> gate.pop());
    String seen =
        withScheduler(
            () -> {
              Fiber.schedule(() -> trace.add(worker.value()));
              Fiber.schedule(() -> gate.push("result"));
            });
    assertThat(seen)
        .isEqualTo(
            "start f1; block(RubyThread) f1; start f2; body done; unblock f1; result; close");
  }

  @Test
  void io_wait_until_readable() throws Exception {
    Pipe pipe = Pipe.open();
    try (var source = pipe.source();
        var sink = pipe.sink()) {
      String seen =
          withScheduler(
              () -> {
                Fiber.schedule(() -> trace.add("read " + source.read(ByteBuffer.allocate(2))));
                Fiber.schedule(() -> sink.write(ByteBuffer.allocate(2)));
              });
      assertThat(seen)
          .isEqualTo("start f1; block(null) f1; start f2; body done; unblock f1; read 2; close");
    }
  }

  @Test
  void timeout_after_hook() throws Exception {
    Action<InterruptedException> endless =
        () -> {
          // The mask gets it to one sleep, even if the time is up by then.
          RubyThread.handleInterrupt(
              Throwable.class, RubyThread.Timing.NEVER, () -> RubyThread.sleep(Duration.ZERO));
          RubyThread.stop();
        };
    withScheduler(
        () -> {
          Fiber.schedule(
              () ->
                  trace.add(
                      catchThrowable(() -> Timeouts.run(SHORT, endless))
                          .getClass()
                          .getSimpleName()));
          Fiber.schedule(() -> trace.add(Timeouts.call(LONG, () -> "in time")));
        });
    assertThat(trace)
        .startsWith("start f1", "timeout f1", "sleep f1", "start f2", "timeout f2", "in time")
        .endsWith("unblock f1", "TimeoutExpiredException", "close");
  }

  @Test
  void hooksGetTheTimeThatWasAskedFor() throws Exception {
    Mutex mutex = new Mutex();
    List<Action<?>> waits =
        List.of(
            () -> RubyThread.sleep(LONG),
            () -> mutex.synchronize(() -> mutex.sleep(LONG)),
            () -> mutex.synchronize(() -> new ConditionVariable().await(mutex, LONG)),
            () -> new ThreadQueue<>().pop(LONG),
            () -> Ractor.select(LONG, new Port<>()),
            () -> {
              LockSupport.unpark(Thread.currentThread()); // So that the first park returns.
              RubyThread.sleep(LONG);
            });
    withScheduler(() -> waits.forEach(wait -> Fiber.schedule(wait).kill()));
    assertThat(limits).hasSameSizeAs(waits).containsOnly(LONG);
    assertThat(trace).contains("sleep f1", "sleep f2", "sleep f6");
  }

  @Test
  void scheduledFibersFinishBeforeTheFailureOfTheirThreadIsReported() {
    IllegalStateException failure = new IllegalStateException("the body broke");
    List<Action<?>> endings =
        List.of(
            () -> {
              throw failure;
            },
            () -> RubyThread.current().raise(failure));
    for (Action<?> ending : endings) {
      trace.clear();
      Action<?> body =
          () -> {
            Thread.currentThread().setUncaughtExceptionHandler((_, _) -> trace.add("reported"));
            Fiber.schedule(
                () -> {
                  RubyThread.sleep(Duration.ZERO);
                  Thread.sleep(SHORT);
                  trace.add("finished");
                });
            ending.run();
          };
      assertThatThrownBy(() -> withScheduler(body)).isSameAs(failure);
      assertThat(trace).endsWith("finished", "close", "reported");
    }
  }
}
