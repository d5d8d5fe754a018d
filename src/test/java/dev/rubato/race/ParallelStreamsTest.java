package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DATA_RACE;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertPasses;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.race.Threads.Counter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;

class ParallelStreamsTest {
  private static List<Object> results(boolean isParallel) {
    Supplier<Stream<String>> words =
        () -> StreamSupport.stream(List.of("fig", "date", "fig", "plum").spliterator(), isParallel);
    return List.of(
        words.get().map(String::toUpperCase).toList(),
        words.get().distinct().sorted().skip(1).collect(Collectors.joining(",")),
        words.get().collect(Collectors.groupingByConcurrent(String::length, Collectors.counting())),
        words
            .get()
            .collect(StringBuilder::new, StringBuilder::append, StringBuilder::append)
            .toString(),
        words.get().filter(word -> word.length() == 4).findFirst(),
        words.get().max(Comparator.comparingInt(String::length)),
        words.get().reduce(String::concat),
        words.get().reduce(0, (sum, word) -> sum + word.length(), Integer::sum),
        words.get().flatMapToInt(String::chars).limit(5).asLongStream().reduce(0, Long::sum),
        words.get().mapToDouble(String::length).average(),
        words.get().mapToInt(String::length).min(),
        words.get().filter("fig"::equals).count(),
        words.get().allMatch(word -> word.length() > 2),
        List.of(words.get().toArray(String[]::new)));
  }

  @Test
  void pureOperationsGiveWhatTheyGiveInSequence() {
    assertOutcomes(() -> results(true), results(false));
  }

  @Test
  void stagesOnEitherSideOfParallelRace() {
    assertFails(
        DATA_RACE,
        () -> {
          List<Integer> shared = new ArrayList<>();
          List.of(1, 2).parallelStream().forEach(shared::add);
        });
    assertFails(
        DATA_RACE,
        () -> {
          Counter counter = new Counter();
          assertThat(IntStream.of(1, 2).map(_ -> counter.value++).parallel().sorted().sum())
              .isNotNegative();
        });
    assertFails(
        DATA_RACE,
        () -> {
          List<Integer> shared = new ArrayList<>();
          assertThat(Stream.of(1, 2).parallel().collect(Collectors.toCollection(() -> shared)))
              .isNotNull();
        });
  }

  @Test
  void lastWordOnParallelismHoldsForTheWholePipeline() {
    assertOutcomes(
        () -> {
          Counter counter = new Counter();
          return IntStream.of(1, 2)
              .parallel()
              .map(_ -> counter.value++)
              .sorted()
              .sequential()
              .sum();
        },
        1);
  }

  @Test
  void unorderedOperationsShowEachOutcome() {
    assertOutcomes(() -> Stream.of(1, 2, 3).parallel().findAny().orElseThrow(), 1, 2, 3);
    assertOutcomes(() -> IntStream.of(1, 2).parallel().reduce(5, Integer::sum), 13);
    assertOutcomes(
        () -> {
          Queue<String> order = new ConcurrentLinkedQueue<>();
          Stream.of("a", "b").parallel().forEach(order::add);
          Stream.of("c", "d").parallel().forEachOrdered(order::add);
          return String.join("", order);
        },
        "abcd",
        "bacd");
  }

  @Test
  void streamStaysInThePoolThatRunsIt() {
    assertOutcomes(
        () -> {
          Counter counter = new Counter();
          new ForkJoinPool(1)
              .submit(() -> IntStream.range(0, 3).parallel().forEach(_ -> counter.value++))
              .get();
          return counter.value;
        },
        3);
  }

  @Test
  void machineHasFourProcessorsSoThatTokensWorkOnAny() {
    assertOutcomes(
        () ->
            List.of(
                Runtime.getRuntime().availableProcessors(),
                ForkJoinPool.getCommonPoolParallelism()),
        List.of(4, 4));
  }

  @Test
  void arraysAreFilledInParallel() {
    assertFails(
        DATA_RACE,
        () -> {
          int[] sums = new int[2];
          Arrays.parallelSetAll(sums, i -> i == 0 ? 1 : sums[i - 1] + 1);
        });
    assertOutcomes(
        () -> {
          Integer[] numbers = new Integer[3];
          Arrays.parallelSetAll(numbers, i -> 3 - i);
          Arrays.parallelSort(numbers);
          Arrays.parallelPrefix(numbers, Integer::sum);
          return List.of(numbers);
        },
        List.of(1, 3, 6));
  }

  @Test
  void whatIsNotTriedInEveryWayIsNamed() {
    assertNamed(
        "split only sixteen ways",
        () -> assertThat(IntStream.range(0, 100).parallel().sum()).isEqualTo(4_950));
    assertNamed(
        "limit() at ParallelStreamsTest.java",
        () ->
            assertThat(Stream.iterate(1, i -> i + 1).parallel().limit(2).toList())
                .containsExactly(1, 2));
    assertNamed(
        "follows a stateful stage",
        () -> assertThat(Stream.of(2, 1).sorted().parallel().toList()).containsExactly(1, 2));
    assertNamed(
        "parallelPrefix()",
        () -> {
          long[] ones = new long[50];
          Arrays.fill(ones, 1);
          Arrays.parallelPrefix(ones, Long::sum);
          assertThat(ones).containsExactly(LongStream.rangeClosed(1, 50).toArray());
        });
  }

  private static void assertNamed(String reason, RaceAction body) {
    RaceReport report = assertPasses(body);
    assertThat(report.exhaustive()).isFalse();
    assertThat(report.toString()).contains(reason);
  }
}
