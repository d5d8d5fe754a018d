package dev.rubato.sharing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.text.DecimalFormat;
import java.text.SimpleDateFormat;
import java.time.DayOfWeek;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Set;
import java.util.Stack;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The copy of each JDK type in the table of docs/sharing.md. */
@SuppressWarnings({"JdkObsolete", "JavaUtilDate", "UnnecessaryStringBuilder"}) // People send these.
class JdkCopyTest {
  private static final BitSet FIRST = BitSet.valueOf(new long[] {1});
  private static final BitSet SECOND = BitSet.valueOf(new long[] {2});
  private static final Comparator<BitSet> DESCENDING =
      Comparator.comparingInt(BitSet::length).reversed();

  static final class Recent extends LinkedHashMap<String, BitSet> {
    final int limit;

    Recent(int limit) {
      super(4, 0.75f, true);
      this.limit = limit;
    }

    @Override
    protected boolean removeEldestEntry(Map.Entry<String, BitSet> eldest) {
      return size() > limit;
    }
  }

  static final class Ranking extends TreeSet<BitSet> {
    Ranking() {
      super(DESCENDING);
    }
  }

  private static <C extends Collection<BitSet>> C filled(C collection) {
    Collections.addAll(collection, FIRST, SECOND);
    return collection;
  }

  private static <M extends Map<? super BitSet, ? super BitSet>> M filled(M map) {
    map.put(FIRST, SECOND);
    return map;
  }

  static Stream<Object> containers() {
    return Stream.of(
        filled(new ArrayList<>()),
        filled(new LinkedList<>()),
        filled(new Vector<>()),
        filled(new Stack<>()),
        filled(new ArrayDeque<>()),
        filled(new PriorityQueue<>(DESCENDING)),
        filled(new HashSet<>()),
        filled(new LinkedHashSet<>()),
        filled(new TreeSet<>(DESCENDING)),
        filled(new Ranking()),
        filled(Collections.newSetFromMap(new LinkedHashMap<>())),
        filled(Collections.asLifoQueue(new ArrayDeque<>())),
        filled(Collections.checkedList(new ArrayList<>(), BitSet.class)),
        filled(new HashMap<BitSet, BitSet>()),
        filled(new LinkedHashMap<BitSet, BitSet>()),
        filled(new TreeMap<BitSet, BitSet>(DESCENDING)),
        filled(new IdentityHashMap<BitSet, BitSet>()),
        filled(new Hashtable<BitSet, BitSet>()),
        filled(new Properties()),
        new EnumMap<>(Map.of(DayOfWeek.MONDAY, FIRST)),
        List.of(FIRST),
        List.of(FIRST, SECOND, FIRST),
        Stream.of(FIRST, null).toList(),
        Set.of(FIRST),
        Map.of(FIRST, SECOND),
        Arrays.asList(FIRST, SECOND),
        Collections.nCopies(2, FIRST),
        Collections.singleton(FIRST),
        Collections.singletonMap(FIRST, SECOND),
        Collections.unmodifiableCollection(filled(new ArrayDeque<>())),
        Collections.unmodifiableList(filled(new ArrayList<>())),
        Collections.unmodifiableNavigableSet(filled(new TreeSet<>(DESCENDING))),
        Collections.unmodifiableMap(filled(new HashMap<BitSet, BitSet>())),
        ImmutableList.of(FIRST, SECOND),
        ImmutableSet.of(FIRST, SECOND),
        ImmutableMap.of(FIRST, SECOND, SECOND, FIRST));
  }

  private static List<Object> contents(Object container) {
    List<Object> contents = new ArrayList<>();
    if (container instanceof Map<?, ?> map) {
      map.forEach((key, value) -> Collections.addAll(contents, key, value));
    } else {
      contents.addAll((Collection<?>) container);
    }
    return contents;
  }

  @ParameterizedTest
  @MethodSource("containers")
  void aContainerKeepsItsClassAndOrderAndHoldsCopies(Object original) {
    Object copy = Sharing.copy(original);

    assertThat(copy).hasSameClassAs(original).isNotSameAs(original);
    assertThat(contents(copy))
        .isEqualTo(contents(original))
        .noneMatch(e -> e == FIRST || e == SECOND);
  }

  static Stream<Object> values() {
    return Stream.of(
        FIRST,
        new Date(5),
        new java.sql.Timestamp(5),
        new GregorianCalendar(2020, Calendar.MAY, 1),
        TimeZone.getTimeZone("Europe/Paris"),
        new SimpleDateFormat("yyyy", Locale.ROOT),
        new DecimalFormat("0.0"),
        EnumSet.of(DayOfWeek.MONDAY),
        EnumSet.noneOf(Character.UnicodeScript.class),
        new EnumMap<DayOfWeek, String>(DayOfWeek.class),
        Optional.of(FIRST),
        Map.entry("k", FIRST),
        new AbstractMap.SimpleEntry<>("k", FIRST),
        new AbstractMap.SimpleImmutableEntry<>(null, FIRST),
        new boolean[] {true},
        new byte[] {1},
        new char[] {'a'},
        new short[] {1},
        new long[] {1},
        new float[] {1},
        new double[][] {{1}, {2}},
        new String[] {"a"},
        new BitSet[] {FIRST, null});
  }

  @Test
  void aMutableValueIsCopiedToItsEqual() {
    values()
        .forEach(
            original ->
                assertThat(Sharing.copy(original))
                    .hasSameClassAs(original)
                    .isEqualTo(original)
                    .isNotSameAs(original));
  }

  @Test
  void buildersAndStatisticsKeepTheirState() {
    for (Object original :
        List.of(
            new StringBuilder("a"),
            new StringBuffer("b"),
            IntStream.of(1, 5).summaryStatistics(),
            LongStream.empty().summaryStatistics(),
            DoubleStream.of(0.5, 2).summaryStatistics())) {
      assertThat(Sharing.copy(original)).hasToString(original.toString()).isNotSameAs(original);
    }
  }

  @Test
  void anImmutableListKeepsItsAttitudeToNull() {
    assertThat(Sharing.copy(Stream.of(FIRST).toList()).contains(null)).isFalse();
    assertThatThrownBy(() -> Sharing.copy(List.of(FIRST, FIRST, FIRST)).contains(null))
        .isInstanceOf(NullPointerException.class);
  }

  @Test
  void anAccessOrderedMapStaysSo() {
    for (LinkedHashMap<String, BitSet> map :
        List.of(new LinkedHashMap<String, BitSet>(4, 0.75f, true), new Recent(2))) {
      map.put("a", FIRST);
      map.put("b", SECOND);
      LinkedHashMap<String, BitSet> copy = Sharing.copy(map);

      assertThat(copy.get("a")).isEqualTo(FIRST);
      assertThat(copy.keySet()).containsExactly("b", "a");
      assertThat(map.keySet()).containsExactly("a", "b");
      copy.put("c", FIRST);
      assertThat(copy).hasSize(map instanceof Recent ? 2 : 3);
    }
  }

  @Test
  void aSubclassThatInterceptsInsertionIsFilledPastItsOverrides() {
    var list = new Doubling();
    list.add(1);
    Doubling copy = Sharing.copy(list);
    copy.add(2);
    assertThat(copy).containsExactly(2, 4);
  }

  static final class Doubling extends ArrayList<Integer> {
    @Override
    public boolean add(Integer value) {
      return super.add(2 * value);
    }
  }

  @Test
  void identityContainersFindTheCopiedKeys() {
    record Index(BitSet key, IdentityHashMap<BitSet, BitSet> map, Set<BitSet> set) {}
    Index copy =
        Sharing.copy(
            new Index(
                FIRST,
                filled(new IdentityHashMap<BitSet, BitSet>()),
                filled(Collections.<BitSet>newSetFromMap(new IdentityHashMap<>()))));

    assertThat(copy.map.containsKey(copy.key) && copy.set.contains(copy.key)).isTrue();
    assertThat(copy.map.containsKey(FIRST) || copy.set.contains(FIRST)).isFalse();
  }

  @Test
  void propertiesKeepTheirDefaults() {
    var defaults = new Properties();
    defaults.setProperty("a", "1");
    Properties copy = Sharing.copy(new Properties(defaults));
    defaults.clear();

    assertThat(copy.getProperty("a")).isEqualTo("1");
  }

  @Test
  void aWrapperStaysConnectedToWhatItWraps() {
    record Both(List<String> list, List<String> view) {}
    List<String> list = new ArrayList<>();
    Both copy = Sharing.copy(new Both(list, Collections.unmodifiableList(list)));
    copy.list.add("a");

    assertThat(copy.view).containsExactly("a");
    assertThat(list).isEmpty();
    assertThatThrownBy(copy.view::clear).isInstanceOf(UnsupportedOperationException.class);
  }

  @Test
  void entriesCollectedFromAMapAreCopied() {
    var entries = new HashMap<>(Map.of("a", FIRST)).entrySet().stream().toList();
    assertThat(Sharing.copy(entries)).isEqualTo(entries);
    assertThat(Sharing.copy(entries).getFirst().getValue()).isNotSameAs(FIRST);
  }

  @Test
  void aByteBufferKeepsItsIndicesOrderAndKind() {
    for (ByteBuffer buffer :
        List.of(
            ByteBuffer.allocate(8),
            ByteBuffer.allocate(12).slice(4, 8),
            ByteBuffer.allocateDirect(8))) {
      buffer.putLong(0x0102030405060708L);
      for (ByteBuffer original : List.of(buffer.asReadOnlyBuffer(), buffer)) {
        original.order(ByteOrder.LITTLE_ENDIAN).position(1).mark().position(2).limit(6);
        ByteBuffer copy = Sharing.copy(original);

        assertThat(copy).isEqualTo(original).hasToString(original.toString());
        assertThat(copy.order()).isEqualTo(ByteOrder.LITTLE_ENDIAN);
        assertThat(copy.reset().position()).isOne();
        buffer.put(0, (byte) 9);
        assertThat(copy.clear().get(0)).isOne();
        assertThat(copy.get(7)).isEqualTo((byte) 8);
        buffer.put(0, (byte) 1);
      }
    }
  }
}
