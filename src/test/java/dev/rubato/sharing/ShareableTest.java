package dev.rubato.sharing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.rubato.error.IsolationException;
import dev.rubato.function.Shareable;
import dev.rubato.internal.copy.Shareability;
import dev.rubato.internal.copy.TypeRules;
import dev.rubato.ractor.Port;
import dev.rubato.sync.Mutex;
import dev.rubato.testing.Waits;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Clock;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

class ShareableTest {
  record Point(int x, int y) {}

  record Box(Object held) {}

  sealed interface Expression {}

  record Literal(double value) implements Expression {}

  record Sum(Expression left, Expression right) implements Expression {}

  static class Open {
    final String name = "open";
  }

  static final class Counter extends Open {
    int count;
  }

  static final class Ring {
    final Object held;
    final Supplier<Ring> self = () -> this;

    Ring(Object held) {
      this.held = held;
    }
  }

  @Shareable
  interface Registry {}

  static final class MutableRegistry implements Registry {
    int size;
  }

  @Test
  void immutableAndTrustedValuesAreShareableAndAreTheirOwnCopies() {
    for (Object value :
        Arrays.asList(
            null,
            "a",
            1,
            'c',
            BigDecimal.TEN,
            UUID.randomUUID(),
            DayOfWeek.MONDAY,
            String.class,
            Instant.EPOCH,
            ZonedDateTime.now(ZoneId.of("Europe/Paris")),
            Period.ZERO,
            Duration.ZERO,
            ZoneId.of("Europe/Paris"),
            Clock.systemUTC(),
            DateTimeFormatter.ISO_DATE,
            Locale.ROOT,
            Path.of("a"),
            URI.create("a"),
            StandardCharsets.UTF_8,
            Pattern.compile("a"),
            OptionalInt.of(1),
            Optional.empty(),
            Optional.of("a"),
            List.of(),
            Collections.emptyMap(),
            List.of(1, Set.of(2), Map.of(3, new Box(new Point(1, 2)))),
            List.of(1, 2, 3).subList(1, 2),
            ImmutableList.of(1, 2),
            ImmutableMap.of(1, 2),
            new Open(),
            new Ring("a"),
            Function.identity(),
            Comparator.comparingInt(Point::x).thenComparingInt(Point::y).reversed(),
            String.CASE_INSENSITIVE_ORDER,
            new AtomicLong(),
            new LongAdder(),
            new CountDownLatch(1),
            System.out,
            System.getLogger("a"),
            LoggerFactory.getLogger("a"),
            new MutableRegistry(),
            Trusted.of(new ArrayList<>()),
            new Port<>())) {
      assertThat(Sharing.whyNotShareable(value)).isEmpty();
      assertThat(Sharing.isShareable(value)).isTrue();
      assertThat(Sharing.copy(value)).isSameAs(value);
    }
  }

  @Test
  void whatLeadsToAnythingMutableIsNotShareable() {
    int[] captured = {1};
    for (Object value :
        List.of(
            new int[0],
            new ArrayList<>(),
            new BitSet(),
            new Counter(),
            new Exception(),
            new Box(new Counter()),
            new Ring(captured),
            List.of(List.of(captured)),
            Optional.of(captured),
            ImmutableList.of(captured),
            Arrays.asList(1, 2),
            Collections.unmodifiableList(new ArrayList<>()),
            (IntSupplier) () -> captured[0],
            new AtomicReference<>(),
            new PrintStream(OutputStream.nullOutputStream(), true, StandardCharsets.UTF_8),
            new BigDecimal(1) {},
            Owned.adopt("a"))) {
      assertThat(Sharing.isShareable(value)).as(value.getClass().getName()).isFalse();
    }
  }

  @Test
  void theReasonNamesThePathAndTheField() {
    assertThat(Sharing.whyNotShareable(new Box(new HashMap<>())))
        .hasValue("value.held is a java.util.HashMap");
    assertThat(Sharing.whyNotShareable(Map.of(1, new Counter())))
        .hasValue(
            "value[1] is a " + Counter.class.getName() + ", whose field `count` is not final");
  }

  @Test
  void declaredTypesSettleItOnlyIfNoSubclassCouldDiffer() {
    assertThat(
            List.of(
                int.class,
                String.class,
                Point.class,
                Expression.class,
                Registry.class,
                DayOfWeek.class,
                LocalDate.class,
                ZoneId.class))
        .allMatch(TypeRules::coversSubtypes);
    assertThat(
            List.of(
                Object.class,
                Open.class,
                Box.class,
                List.class,
                int[].class,
                BigDecimal.class,
                Owned.class,
                Mutex.class))
        .noneMatch(TypeRules::coversSubtypes);
    assertThat(Shareability.isShareableByClass(new Sum(new Literal(1), new Literal(2)))).isTrue();
    assertThat(Shareability.isShareableByClass(new Box("a"))).isFalse();
  }

  @Test
  void trustCoversSubtypesAndHoldersThatWereSeenBefore() {
    interface Pool {}
    record Config(Pool pool) {}
    record Impl(BitSet state) implements Pool {}
    var config = new Config(new Impl(new BitSet()));
    Set<Integer> frozen = Sharing.makeShareable(new HashSet<>(Set.of(1)));
    assertThat(Sharing.copy(config)).isNotSameAs(config);

    Sharing.trust(Pool.class);

    assertThat(Sharing.copy(config)).isSameAs(config);
    assertThat(Sharing.copy(frozen)).isSameAs(frozen);
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        Object.class,
        Map.class,
        HashMap.class,
        Serializable.class,
        int[].class,
        Owned.class
      })
  void aTypeThatWouldSwitchOffTheChecksCannotBeTrusted(Class<?> type) {
    assertThatThrownBy(() -> Sharing.trust(type)).isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void aBigFrozenStructureIsWalkedOnlyOnce() throws Exception {
    var last = new Ring("frozen");
    List<Object> checked =
        Stream.<Object>concat(Stream.generate(() -> "a").limit(1000), Stream.of(last)).toList();
    List<Object> sent = List.copyOf(checked);
    assertThat(Sharing.isShareable(new Box(checked))).isTrue();
    assertThat(Sharing.copy(new Box(sent)).held).isSameAs(sent);

    // Only a second walk could notice this.
    Field held = Ring.class.getDeclaredField("held");
    held.setAccessible(true);
    held.set(last, new int[1]);

    assertThat(Sharing.isShareable(last)).isFalse();
    for (List<Object> list : List.of(checked, sent)) {
      assertThat(Sharing.isShareable(new Box(list))).isTrue();
      assertThat(Sharing.copy(new Object[] {list})[0]).isSameAs(list);
    }
  }

  @Test
  void rememberingAStructureDoesNotKeepItAlive() {
    var reference = new WeakReference<>(Sharing.makeShareable(new HashMap<>(Map.of(1, 2))));
    Waits.until(
        () -> {
          System.gc();
          return reference.refersTo(null);
        });
  }

  @Test
  void makeShareableKeepsOrderNullsComparatorsAndAliases() {
    List<String> names = new ArrayList<>(Arrays.asList("b", null));
    var sorted = new TreeSet<String>(Comparator.reverseOrder());
    Collections.addAll(sorted, "x", "y");
    Map<String, Object> map = new LinkedHashMap<>();
    map.put("z", names);
    map.put(null, names);
    map.put("a", new Box(sorted));

    Map<String, Object> frozen = Sharing.makeShareable(map);

    assertThat(frozen).containsExactlyEntriesOf(map);
    assertThat(Sharing.isShareable(frozen)).isTrue();
    assertThat(Sharing.makeShareable(frozen)).isSameAs(frozen);
    assertThat(frozen.get("z")).isSameAs(frozen.get(null));
    assertThat(Sharing.makeShareable(sorted).first()).isEqualTo("y");
    names.clear();
    sorted.clear();
    assertThat(frozen).hasToString("{z=[b, null], null=[b, null], a=Box[held=[y, x]]}");
    assertThatThrownBy(() -> frozen.entrySet().iterator().next().setValue(1))
        .isInstanceOf(UnsupportedOperationException.class);
  }

  @Test
  void makeShareableSnapshotsViewsAndConcurrentMaps() {
    var map = new ConcurrentHashMap<>(Map.of(1, 2));
    Map<Integer, Integer> frozen = Sharing.makeShareable(map);
    Set<Integer> keys = Sharing.makeShareable(map.keySet());
    map.clear();

    assertThat(frozen).isEqualTo(Map.of(1, 2));
    assertThat(keys).containsExactly(1);
  }

  @Test
  void makeShareableRefusesWhatItCannotFreezeWithThePath() {
    record Concrete(ArrayDeque<String> queue, LinkedHashSet<String> names) {}
    record Thawing(List<String> names) {
      Thawing {
        names = new ArrayList<>(names);
      }
    }
    List<Object> cycle = new ArrayList<>();
    cycle.add(cycle);

    assertThatThrownBy(() -> Sharing.makeShareable(List.of(new Counter())))
        .isInstanceOf(IsolationException.class)
        .hasMessageContainingAll("value[0] is a", "`count` is not final");
    assertThatThrownBy(() -> Sharing.makeShareable(new Box(new int[1])))
        .hasMessageContaining("FrozenArray");
    assertThatThrownBy(() -> Sharing.makeShareable(new Concrete(null, new LinkedHashSet<>())))
        .hasMessageContaining("`names` is declared as java.util.LinkedHashSet");
    assertThatThrownBy(() -> Sharing.makeShareable(new Thawing(List.of())))
        .hasMessageContaining("undoes the freezing");
    assertThatThrownBy(() -> Sharing.makeShareable(new HashSet<>(Set.of(new Thawing(List.of())))))
        .hasMessageContaining("undoes the freezing");
    assertThatThrownBy(() -> Sharing.makeShareable(cycle)).hasMessageContaining("contains itself");
  }

  @Test
  void aFrozenArrayIsCutOffFromItsSourceAndItsCopies() {
    int[] source = {1, 2, 3};
    FrozenArray.OfInt frozen = Sharing.makeShareable(source);
    source[0] = 9;
    frozen.toArray()[1] = 9;
    frozen.copyTo(1, source, 0, 2);

    assertThat(frozen.stream()).containsExactly(1, 2, 3);
    assertThat(source).containsExactly(2, 3, 3);
    assertThat(frozen.length()).isEqualTo(3);
    assertThat(Sharing.copy(frozen)).isSameAs(frozen).hasToString("[1, 2, 3]");
    assertThat(frozen)
        .isEqualTo(Sharing.makeShareable(new int[] {1, 2, 3}))
        .hasSameHashCodeAs(Sharing.makeShareable(frozen.toArray()));
    assertThat(Sharing.makeShareable(new byte[] {1}).asByteBuffer().isReadOnly()).isTrue();
    assertThat(Sharing.makeShareable(new double[] {0.5}).get(0)).isEqualTo(0.5);
  }
}
