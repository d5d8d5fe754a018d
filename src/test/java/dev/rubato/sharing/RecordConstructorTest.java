package dev.rubato.sharing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.error.IsolationException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A record is copied through its constructor, which may copy a component but not change it. */
class RecordConstructorTest {
  /** The array makes sure that the record has to be copied. */
  @SuppressWarnings("ArrayRecordComponent")
  record Made<T>(T value, UnaryOperator<T> step, int[] mutable) {
    Made {
      value = step.apply(value);
    }
  }

  static final class Header {
    int hops;
    final List<String> route;

    Header(int hops, List<String> route) {
      this.hops = hops;
      this.route = new ArrayList<>(route);
    }
  }

  private static <T> Made<T> made(T value, UnaryOperator<T> step) {
    return new Made<>(value, step, new int[0]);
  }

  private static Header cloned(Header header) {
    return new Header(header.hops, header.route);
  }

  static Stream<Made<?>> changes() {
    return Stream.of(
        made(List.of(1, 2), list -> list.stream().map(cents -> cents * 100).toList()),
        made(List.of("a", "b"), list -> List.copyOf(list.reversed())),
        made(new LinkedHashSet<>(List.of("a", "b")), set -> new LinkedHashSet<>(set.reversed())),
        made(Set.of("a"), set -> Set.of("/" + set.iterator().next())),
        made(Map.of("a", 1), map -> Map.of("a", map.get("a") + 1)),
        made(new int[] {1}, array -> Arrays.stream(array).map(n -> n + 1).toArray()),
        made(new int[][] {{1}}, rows -> new int[][] {{rows[0][0] + 1}}),
        made(new StringBuilder("a"), text -> new StringBuilder(text).append('!')),
        made(BitSet.valueOf(new long[] {4}), bits -> bits.get(1, 8)),
        made(Optional.of("a"), text -> text.map(it -> it + "!")),
        made(new Header(0, List.of()), header -> new Header(header.hops + 1, header.route)),
        made(
            new ArrayList<String>(),
            list -> {
              list.add("in place");
              return list;
            }),
        made(
            new double[] {1},
            array -> {
              array[0] *= 100;
              return array;
            }));
  }

  static Stream<Made<?>> defensiveCopies() {
    Header header = new Header(1, List.of("a"));
    return Stream.of(
        made(List.of("b", "a"), list -> new ArrayList<>(list.stream().sorted().toList())),
        made(List.of(header), list -> list.stream().map(RecordConstructorTest::cloned).toList()),
        made(
            Set.of(header),
            set -> set.stream().map(RecordConstructorTest::cloned).collect(Collectors.toSet())),
        made(Set.of("c", "d", "e"), HashSet::new),
        made(Map.of("a", header), map -> new HashMap<>(Map.of("a", cloned(map.get("a"))))),
        made(Map.of("b", 1, "a", 2), TreeMap::new),
        made(new int[][] {{1}}, rows -> new int[][] {rows[0].clone()}),
        made(new double[] {0.5}, double[]::clone),
        made(new StringBuilder("a"), StringBuilder::new),
        made(Optional.of(header), it -> it.map(RecordConstructorTest::cloned)),
        made(
            new ArrayList<>(List.of(" b", "a ")),
            list -> {
              list.replaceAll(String::strip);
              list.sort(null);
              return list;
            }));
  }

  @ParameterizedTest
  @MethodSource("changes")
  void aChangeThatKeepsTheSizeOrTheObjectIsRefused(Made<?> record) {
    assertThatThrownBy(() -> Sharing.copy(record))
        .isInstanceOf(IsolationException.class)
        .hasMessageContaining("whose constructor changes `value` each time it runs");
  }

  @Test
  void aChangeInPlaceIsNoticedHoweverDeepAndHoweverLate() {
    record Forwarded(List<Header> headers) {
      Forwarded {
        headers.forEach(header -> header.hops *= 2);
      }
    }
    List<Header> headers =
        new ArrayList<>(Stream.generate(() -> new Header(0, List.of())).limit(20).toList());
    var message = new Forwarded(headers);
    for (int i = 0; i < 5000; i++) {
      Sharing.copy(message);
    }
    headers.getLast().hops = 1;

    assertThatThrownBy(() -> Sharing.copy(message)).hasMessageContaining("changes `headers`");
  }

  @ParameterizedTest
  @MethodSource("defensiveCopies")
  void aDefensiveCopyPassesAtAnyDepth(Made<?> record) {
    assertThat(Sharing.copy(record).value())
        .isNotSameAs(record.value())
        .usingRecursiveComparison()
        .withComparatorForType(StringBuilder::compareTo, StringBuilder.class)
        .isEqualTo(record.value());
  }
}
