package dev.rubato;

import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.error.DeadlockException;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Generator;
import dev.rubato.function.Action;
import dev.rubato.testing.Caller;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Calls that look synchronous. */
class CallersContextTest {
  private final Object monitor = new Object();

  @ParameterizedTest
  @EnumSource
  void aGeneratorThatNeedsNoPullRunsOnItsReader(Caller caller) throws Throwable {
    List<Function<Stream<Thread>, Thread>> terminals =
        List.of(
            all -> all.toList().getFirst(),
            all -> all.findFirst().orElseThrow(),
            all -> all.parallel().limit(1).findAny().orElseThrow(),
            all -> all.takeWhile(Thread::isAlive).reduce((first, _) -> first).orElseThrow(),
            all -> Stream.of(0).flatMap(_ -> all).findFirst().orElseThrow());
    caller.run(
        () -> {
          Generator<Thread> runners = Generator.of(out -> out.yield(Thread.currentThread()));
          List<Thread> seen = new ArrayList<>();
          runners.forEach(seen::add);
          terminals.forEach(terminal -> seen.add(terminal.apply(runners.stream())));
          assertThat(seen).hasSize(6).containsOnly(Thread.currentThread());
        });
  }

  @Test
  void aStreamThatHasHadEnoughUnwindsTheBlockEvenIfThatCatchesExceptions() {
    List<String> events = new ArrayList<>();
    Generator<Integer> endless =
        Generator.of(
            out -> {
              try {
                for (int i = 0; ; i++) {
                  out.yield(i);
                }
              } catch (RuntimeException e) {
                events.add("caught");
              } finally {
                events.add("unwound");
              }
            });
    assertThat(endless.stream().skip(1).limit(2).toList()).containsExactly(1, 2);
    assertThat(events).containsExactly("unwound");
  }

  @Test
  void aBlockThatWrapsTheErrorFromYieldIsUnwoundAllTheSame() {
    Generator<Integer> staged =
        Generator.of(out -> CompletableFuture.completedFuture(1).thenAccept(out::yield).join());
    assertThat(staged.stream().findFirst()).hasValue(1);
  }

  private interface Call {
    void run(Action<?> body) throws Exception;
  }

  @ParameterizedTest
  @EnumSource(names = {"PLATFORM_THREAD", "RUBY_THREAD"})
  void aBodyThatNeedsItsCallersMonitorIsRefusedAndUnwinds(Caller caller) throws Throwable {
    AtomicInteger unwound = new AtomicInteger();
    Action<?> body =
        () -> {
          try {
            synchronized (monitor) {
              RubyThread.stop();
            }
          } finally {
            unwound.incrementAndGet();
          }
        };
    Consumer<Call> refused =
        call -> {
          int before = unwound.get();
          synchronized (monitor) {
            assertThatThrownBy(() -> call.run(body))
                .isInstanceOf(DeadlockException.class)
                .hasMessageContainingAll("monitor", "outside the synchronized");
          }
          until(() -> unwound.get() > before);
        };
    caller.run(
        () -> {
          refused.accept(inner -> GlobalLock.create().run(inner));
          refused.accept(inner -> Async.run(task -> task.spawn(inner)));
          Async.run(_ -> refused.accept(inner -> Async.run(_ -> inner.run())));
        });
  }

  @Test
  void aBodyThatWaitsLongForAnotherThreadsMonitorIsLeftAlone() throws Exception {
    Object own = new Object();
    AtomicInteger entered = new AtomicInteger();
    RubyThread.start(
        () -> {
          synchronized (monitor) {
            entered.incrementAndGet();
            Thread.sleep(1500); // Long enough for a look.
          }
        });
    until(() -> entered.get() == 1);
    synchronized (own) {
      Async.run(
          _ -> {
            synchronized (monitor) {
              entered.incrementAndGet();
            }
          });
    }
    assertThat(entered).hasValue(2);
  }
}
