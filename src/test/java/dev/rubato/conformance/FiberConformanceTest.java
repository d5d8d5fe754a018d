package dev.rubato.conformance;

import static dev.rubato.testing.Waits.parked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rubato.RubyThread;
import dev.rubato.error.FiberException;
import dev.rubato.fiber.EventLoop;
import dev.rubato.fiber.Fiber;
import dev.rubato.function.Action;
import dev.rubato.ractor.Ractor;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.OnRubyThread;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What CRuby's fibers do. */
@ExtendWith(OnRubyThread.class)
class FiberConformanceTest {
  private final List<Object> steps = new ArrayList<>();

  private static Fiber<Object, Object> fiber(Fiber.Body<Object, Object> body) {
    return Fiber.create(body);
  }

  private static Fiber<Object, Object> yielded() {
    Fiber<Object, Object> fiber = fiber((self, _) -> self.yield(null));
    fiber.resume(null);
    return fiber;
  }

  private static void assertRefused(Action<?> attempt, String reason) {
    assertThatThrownBy(attempt::run)
        .isInstanceOf(FiberException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void values_flow_both_ways() {
    Fiber<Object, Object> fiber =
        fiber(
            (self, first) -> {
              steps.add(first);
              steps.add(self.yield("one"));
              steps.add(self.yield(null));
              return "last";
            });
    assertThat(steps).isEmpty();
    assertThat(Stream.of("a", "b", "c").map(in -> fiber.resume(in) + " " + fiber.isAlive()))
        .containsExactly("one true", "null true", "last false");
    assertThat(steps).containsExactly("a", "b", "c");
    assertRefused(() -> fiber.resume(null), "has ended");
  }

  @Test
  void illegal_resumes_and_yields() {
    Fiber<Object, Object> root = Fiber.current();
    assertRefused(() -> root.yield(null), "not resumed");
    assertRefused(() -> fiber((self, _) -> self.resume(null)).resume(null), "the caller itself");
    assertRefused(() -> fiber((_, _) -> root.resume(null)).resume(null), "one that it resumed");
    assertRefused(
        () -> fiber((outer, _) -> fiber((_, _) -> outer.resume(null)).resume(null)).resume(null),
        "one that it resumed");
    assertRefused(() -> yielded().yield(null), "only a fiber itself");
  }

  @Test
  void error_goes_to_the_resumer() {
    IllegalStateException error = new IllegalStateException("inside");
    Fiber<Object, Object> fiber =
        fiber(
            (self, _) -> {
              self.yield(null);
              throw error;
            });
    fiber.resume(null);
    assertThatThrownBy(() -> fiber.resume(null)).isSameAs(error);
    assertThat(fiber.isAlive()).isFalse();
    assertRefused(() -> fiber.resume(null), "has ended");
  }

  @Test
  void yield_returns_to_the_latest_resumer() {
    Fiber<Object, Object> inner =
        fiber(
            (self, _) -> {
              self.yield(1);
              self.yield(2);
              return 3;
            });
    Fiber<Object, Object> outer =
        fiber(
            (self, _) -> {
              self.yield("outer " + inner.resume(null));
              return "outer " + inner.resume(null);
            });
    assertThat(List.of(outer.resume(null), inner.resume(null), outer.resume(null)))
        .containsExactly("outer 1", 2, "outer 3");
  }

  @Test
  void transfer_ends_at_the_root_fiber() {
    Fiber<Object, Object> b = fiber((_, value) -> "b done with " + value);
    Fiber<Object, Object> a = fiber((_, value) -> "a got " + value + " and " + b.transfer(2));
    assertThat(a.transfer(1)).isEqualTo("b done with 2");
    assertThat(List.of(a.isAlive(), b.isAlive())).containsExactly(true, false);
    assertThat(a.transfer(3)).isEqualTo("a got 1 and 3");
    assertRefused(() -> a.transfer(null), "has ended");
  }

  @Test
  void mixing_transfer_and_resume() {
    Fiber<Object, Object> root = Fiber.current();
    assertRefused(() -> yielded().transfer(null), "has yielded");
    Fiber<Object, Object> transferring = fiber((_, _) -> root.transfer(null));
    transferring.transfer(null);
    assertRefused(() -> transferring.resume(null), "has transferred");
    assertRefused(() -> fiber((_, _) -> root.transfer(null)).resume(null), "one that it resumed");
    assertRefused(() -> fiber((self, _) -> self.yield(null)).transfer(null), "not resumed");
    assertThat(root.transfer("same")).isEqualTo("same");
  }

  @Test
  void raise_into_a_fiber() {
    IllegalStateException error = new IllegalStateException();
    Fiber<Object, Object> fiber =
        fiber((self, _) -> self.yield(catchThrowable(() -> self.yield(null))));
    assertRefused(() -> fiber.raise(error), "has not started");
    fiber.resume(null);
    assertThat(fiber.raise(error)).isSameAs(error);
    assertThatThrownBy(() -> fiber.raise(error)).isSameAs(error);
    assertRefused(() -> fiber.raise(error), "has ended");
    assertThatThrownBy(() -> Fiber.current().raise(error)).isSameAs(error);
  }

  private Object guarded(Callable<?> body) {
    try {
      return body.call();
    } catch (Exception e) {
      return steps.add("rescued");
    } finally {
      steps.add("ensure ran");
    }
  }

  @Test
  void kill_runs_ensure_but_no_rescue() {
    Fiber<Object, Object> fiber = fiber((self, _) -> guarded(() -> self.yield(null)));
    fiber.resume(null);
    fiber.close();
    fiber.close();
    Fiber<Object, Object> unstarted = fiber((_, _) -> steps.add("body ran"));
    unstarted.close();
    assertThat(List.of(fiber.isAlive(), unstarted.isAlive())).containsExactly(false, false);
    assertThat(steps).containsExactly("ensure ran");
    Fiber<Object, Object> closesItself =
        fiber(
            (self, _) -> {
              self.close();
              return "not reached";
            });
    assertThat(closesItself.resume(null)).isNull();
  }

  @Test
  void belongs_to_the_creating_thread() throws Exception {
    Fiber<Object, Object> fresh = fiber((_, _) -> "fresh");
    Fiber<Object, Object> paused = yielded();
    RubyThread.start(
            () -> {
              assertRefused(() -> fresh.resume(null), "belongs to");
              assertRefused(() -> fresh.transfer(null), "belongs to");
              assertRefused(() -> paused.resume(null), "belongs to");
              assertRefused(() -> paused.raise(new IOException()), "belongs to");
              assertRefused(paused::close, "belongs to");
              assertThat(paused.isAlive()).isTrue();
            })
        .join();
    assertThat(List.of(fresh.resume(null), paused.resume("back"))).containsExactly("fresh", "back");
    assertThat(fiber((_, _) -> RubyThread.current()).resume(null)).isSameAs(RubyThread.current());
  }

  @Test
  void storage_is_copied_at_creation() throws Exception {
    Fiber.set("id", 1);
    Fiber.set("list", steps);
    Fiber<Object, Object> child =
        fiber(
            (_, _) -> {
              Map<Object, Object> seen = Fiber.storage();
              Fiber.set("id", 3);
              return seen;
            });
    Fiber.set("id", 2);
    assertThat(child.resume(null)).isEqualTo(Map.of("id", 1, "list", steps));
    assertThat(Fiber.get("list")).isSameAs(steps);
    assertThat(RubyThread.start(() -> Fiber.get("id")).value()).isEqualTo(2);
    assertThat(Ractor.start(_ -> Fiber.get("id")).value()).isEqualTo(2);
    assertThat(Fiber.create(Map.of("other", 9), (_, _) -> Fiber.storage()).resume(null))
        .isEqualTo(Map.of("other", 9));
    Fiber.set("list", null);
    assertThat(Fiber.storage()).isEqualTo(Map.of("id", 2));
  }

  @Test
  void blocking_flag() {
    Fiber.Body<Object, Object> flag = (_, _) -> Fiber.isBlocking();
    steps.addAll(List.of(Fiber.isBlocking(), fiber(flag).resume(null)));
    Fiber.setScheduler(new EventLoop());
    Fiber.schedule(
        () ->
            steps.addAll(
                List.of(
                    fiber(flag).resume(null),
                    Fiber.blocking(() -> Fiber.isBlocking()),
                    Fiber.isBlocking())));
    assertThat(steps).containsExactly(true, true, false, true, false);

    steps.clear();
    Fiber.Body<Object, Object> own = (self, _) -> self.isBlockingFiber();
    steps.addAll(List.of(Fiber.current().isBlockingFiber(), fiber(own).resume(null)));
    Fiber.schedule(
        () ->
            steps.addAll(
                List.of(
                    Fiber.createBlocking(own).resume(null),
                    Fiber.createBlocking(flag).resume(null),
                    Fiber.blocking(() -> Fiber.current().isBlockingFiber()),
                    Fiber.current().isBlockingFiber())));
    assertThat(steps).containsExactly(true, false, true, true, true, false);
  }

  @Test
  void aSuspendedFiberHasABacktraceAndTakesARaiseWithoutAnException() {
    Fiber<Object, Object> fiber = fiber((_, _) -> Fiber.current().yield("out"));
    assertThat(fiber.backtrace()).isEmpty();
    assertThat(fiber.resume(null)).isEqualTo("out");
    assertThat(fiber.backtrace()).extracting(StackTraceElement::getMethodName).contains("yield");
    assertThatThrownBy(fiber::raise).isExactlyInstanceOf(RuntimeException.class);
    assertThat(fiber.backtrace()).isEmpty();
  }

  @Test
  void storageCanBeReplacedAsAWhole() {
    Fiber.set("old", 1);
    Map<String, Integer> given = new HashMap<>(Map.of("new", 2));
    Fiber.setStorage(given);
    given.clear();
    assertThat(Fiber.storage()).isEqualTo(Map.of("new", 2));
  }

  @Test
  void thread_interrupts_hit_the_running_fiber() throws Exception {
    Action<?> sleep = () -> new ThreadQueue<>().pop();
    Callable<Object> body =
        () -> guarded(() -> fiber((_, _) -> guarded(sleep.asComputation()::compute)).resume(null));
    AssertionError poke = new AssertionError("poke");
    RubyThread<Object> raised = parked(body);
    raised.raise(poke);
    assertThatThrownBy(raised::value).isSameAs(poke);
    RubyThread<Object> killed = parked(body);
    killed.kill();
    assertThat(killed.value()).isNull();
    assertThat(steps).isEqualTo(Collections.nCopies(4, "ensure ran"));
  }

  @Test
  void abandoned_fiber_never_runs_ensure() throws Exception {
    Fiber<Object, Object> abandoned =
        RubyThread.start(
                () -> {
                  Fiber<Object, Object> fiber = fiber((self, _) -> guarded(() -> self.yield(null)));
                  fiber.resume(null);
                  return fiber;
                })
            .value();
    System.gc();
    assertThat(abandoned.isAlive()).isTrue();
    assertRefused(() -> abandoned.resume(null), "belongs to");
    assertThat(steps).isEmpty();
  }
}
