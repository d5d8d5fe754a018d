package dev.rubato.fiber;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.RubyThread;
import dev.rubato.error.FiberException;
import dev.rubato.testing.Caller;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class GeneratorTest {
  private final List<String> steps = new ArrayList<>();

  private Generator<Integer> naturals() {
    return Generator.of(
        out -> {
          try {
            for (int i = 0; ; i++) {
              steps.add("made " + i);
              out.yield(i);
            }
          } finally {
            steps.add("closed");
          }
        });
  }

  @ParameterizedTest
  @EnumSource
  void aStreamIsLazyAndClosingItUnwindsTheBlock(Caller caller) throws Throwable {
    caller.run(
        () -> {
          try (Stream<Integer> stream = naturals().stream()) {
            assertThat(stream.limit(2).toList()).containsExactly(0, 1);
          }
        });
    assertThat(steps).containsExactly("made 0", "made 1", "closed");
  }

  @Test
  void closeUnwindsALoopThatBrokeOff() {
    Generator<Integer> naturals = naturals();
    try (naturals) {
      for (int number : naturals) {
        if (number == 1) {
          break;
        }
      }
    }
    assertThat(steps).containsExactly("made 0", "made 1", "closed");
    assertThat(naturals.hasNext()).isFalse();
  }

  @Test
  void nullIsAnElementAndEachIterationStartsAfresh() {
    Generator<String> generator =
        Generator.of(out -> Arrays.asList("a", null, "c").forEach(out::yield));
    assertThat(generator.iterator().next()).isEqualTo("a");
    assertThat(generator).containsExactly("a", null, "c");
  }

  @Test
  void aBlockThatReadsItselfGetsAnError() {
    List<Generator<Integer>> self = new ArrayList<>();
    self.add(Generator.of(out -> out.yield(self.getFirst().next())));
    assertThatThrownBy(self.getFirst()::next).isInstanceOf(FiberException.class);
  }

  @Test
  void aParallelStreamIsReadByItsCaller() {
    Generator<Integer> numbers = Generator.of(out -> IntStream.range(0, 5_000).forEach(out::yield));
    assertThat(numbers.stream().parallel().map(_ -> Thread.currentThread()).toList())
        .hasSize(5_000)
        .containsOnly(Thread.currentThread());
    assertThat(numbers.stream().parallel().limit(3).toList()).containsExactly(0, 1, 2);
  }

  @Test
  void aKillInOneRunsCleanUpIsNotHiddenByAnothersFailure() throws Exception {
    Deque<Runnable> cleanUps = new ArrayDeque<>();
    Generator<Integer> generator =
        Generator.of(
            out -> {
              try {
                out.yield(1);
              } finally {
                cleanUps.remove().run();
              }
            });
    AtomicBoolean wentOn = new AtomicBoolean();
    RubyThread.start(
            () -> {
              cleanUps.add(
                  () -> {
                    throw new IllegalStateException();
                  });
              cleanUps.add(RubyThread.current()::kill);
              assertThat(generator.iterator().next()).isEqualTo(generator.next());
              try {
                generator.close();
              } catch (IllegalStateException e) {
                wentOn.set(true);
              }
            })
        .join();
    assertThat(cleanUps).isEmpty();
    assertThat(wentOn).isFalse();
  }

  @Test
  void everyWayOfReadingToTheEndLeavesTheResult() {
    List<Consumer<Generator<Integer>>> ways =
        List.of(
            all -> all.forEach(_ -> {}),
            all -> assertThat(all.stream().toList()).hasSize(1),
            all -> all.iterator().forEachRemaining(_ -> {}),
            Generator::next);
    Generator<Integer> one =
        Generator.returning(
            out -> {
              out.yield(1);
              return "last";
            });
    for (Consumer<Generator<Integer>> way : ways) {
      assertThatThrownBy(one::result).isInstanceOf(IllegalStateException.class);
      way.accept(one);
      assertThat(one.result()).isEqualTo("last");
      one.rewind();
    }
  }

  @Test
  void aRunThatIsUnderWayOrWasCutShortHasNoResult() {
    Generator<Integer> naturals = naturals();
    assertThat(naturals.stream().findFirst()).hasValue(0);
    assertThatThrownBy(naturals::result).isInstanceOf(IllegalStateException.class);
    naturals.next();
    assertThatThrownBy(naturals::result).isInstanceOf(IllegalStateException.class);
    assertThat(naturals.next()).isEqualTo(1);
  }

  @Test
  void stagesThatNeedAllElementsMayPrecedeOnesThatStopEarly() {
    Generator<Integer> numbers = Generator.of(out -> List.of(3, 1, 2).forEach(out::yield));
    assertThat(numbers.stream().sorted().limit(2).toList()).containsExactly(1, 2);
    assertThat(numbers.stream().parallel().sorted().limit(2).toList()).containsExactly(1, 2);
    assertThat(numbers.stream().parallel().distinct().findFirst()).hasValue(3);
  }
}
