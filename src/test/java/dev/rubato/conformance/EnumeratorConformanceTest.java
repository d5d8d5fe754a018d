package dev.rubato.conformance;

import static dev.rubato.testing.Waits.quiet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.error.FiberException;
import dev.rubato.fiber.Fiber;
import dev.rubato.fiber.Generator;
import dev.rubato.testing.OnRubyThread;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What CRuby's Enumerator does. */
@ExtendWith(OnRubyThread.class)
class EnumeratorConformanceTest {
  private final List<Object> steps = new ArrayList<>();

  @Test
  void next_peek_and_end() {
    Generator<Integer> numbers =
        Generator.returning(
            out -> {
              for (int i = 1; i <= 2; i++) {
                steps.add("producing " + i);
                out.yield(i);
              }
              return "finished";
            });
    steps.add("created");
    steps.add(numbers.peek());
    steps.add(numbers.peek());
    steps.add(numbers.next());
    steps.add(numbers.next());
    assertThat(steps).containsExactly("created", "producing 1", 1, 1, 1, "producing 2", 2);
    assertThatThrownBy(numbers::next).isInstanceOf(NoSuchElementException.class);
    assertThatThrownBy(numbers::peek).isInstanceOf(NoSuchElementException.class);
    assertThat(numbers.result()).isEqualTo("finished");
  }

  @Test
  void aFedValueIsWhatTheNextYieldReturns() {
    Generator<Integer> numbers =
        Generator.of(out -> List.of(1, 2, 3, 4).forEach(n -> steps.add(out.yield(n))));
    numbers.feed("early");
    assertThat(numbers.next()).isEqualTo(1);
    assertThatIllegalStateException().isThrownBy(() -> numbers.feed("second"));
    assertThat(numbers.peek()).isEqualTo(2);
    numbers.feed("peeked");
    assertThat(List.of(numbers.next(), numbers.next(), numbers.next())).containsExactly(2, 3, 4);
    numbers.feed(null);
    assertThatIllegalStateException().isThrownBy(() -> numbers.feed("second"));
    assertThat(numbers.hasNext()).isFalse();
    assertThat(steps).containsExactly("early", "peeked", null, null);

    steps.clear();
    numbers.feed("forgotten");
    numbers.rewind();
    numbers.next();
    numbers.next();
    numbers.feed("not for other runs");
    numbers.forEach(_ -> {});
    assertThat(steps).hasSize(5).containsOnlyNulls();
  }

  @Test
  void rewind_restarts_without_ensure() {
    AtomicInteger runs = new AtomicInteger();
    Generator<String> generator =
        Generator.of(
            out -> {
              int run = runs.incrementAndGet();
              try {
                out.yield(run + "a");
                out.yield(run + "b");
              } finally {
                steps.add(run);
              }
            });
    assertThat(generator.next()).isEqualTo("1a");
    generator.rewind();
    assertThat(generator.next()).isEqualTo("2a");
    assertThat(generator.stream().toList()).containsExactly("3a", "3b");
    assertThat(generator.next()).isEqualTo("2b");
    assertThat(steps).as("unlike Ruby's, rewind unwinds the old run").containsExactly(1, 3);
  }

  @Test
  void producer_error_restarts_the_sequence() {
    Generator<String> generator =
        Generator.of(
            out -> {
              out.yield("first");
              throw new IOException("producer broke");
            });
    assertThat(generator.next()).isEqualTo("first");
    assertThatThrownBy(generator::next).hasCauseInstanceOf(IOException.class);
    assertThat(generator.hasNext()).as("unlike Ruby's, it restarts only when told to").isFalse();
    generator.rewind();
    assertThat(generator.next()).isEqualTo("first");
  }

  @Test
  void external_iteration_is_tied_to_a_thread() throws Exception {
    Generator<Integer> numbers = Generator.of(out -> List.of(1, 2, 3).forEach(out::yield));
    assertThat(numbers.next()).isEqualTo(1);
    assertThatThrownBy(quiet(numbers::next)::value).isInstanceOf(FiberException.class);
    assertThat(Fiber.create((_, _) -> numbers.next()).resume(null)).isEqualTo(2);
    quiet(Executors.callable(numbers::rewind)).join();
    assertThat(quiet(numbers::next).value()).isEqualTo(1);
  }
}
