package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.copy.Shape.Kind;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.text.Format;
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
import java.util.DoubleSummaryStatistics;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.LongSummaryStatistics;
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
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** How each JDK class that isn't shareable is copied. One that is not listed here is refused. */
final class JdkShapes {
  private static final String COLLECTIONS = "java.util.Collections$";

  private JdkShapes() {}

  @SuppressWarnings("JdkObsolete") // Not our choice: the copy has the class of the original.
  static Shape of(Class<?> type) {
    CollectionShape.Factory factory =
        switch (type.getName()) {
          case "java.util.ArrayList" -> (original, _) -> new ArrayList<>(size(original));
          case "java.util.ArrayDeque" -> (original, _) -> new ArrayDeque<>(size(original));
          case "java.util.LinkedList" -> (_, _) -> new LinkedList<>();
          case "java.util.Vector" -> (_, _) -> new Vector<>();
          case "java.util.Stack" -> (_, _) -> new Stack<>();
          case "java.util.PriorityQueue" -> (_, order) -> new PriorityQueue<>(comparator(order));
          case "java.util.HashSet" ->
              (original, _) -> HashSet.newHashSet(JdkTypes.roomFor(size(original)));
          case "java.util.LinkedHashSet" ->
              (original, _) -> LinkedHashSet.newLinkedHashSet(size(original));
          case "java.util.TreeSet" -> (_, order) -> new TreeSet<>(comparator(order));
          case "java.util.HashMap" ->
              (original, _) -> HashMap.newHashMap(JdkTypes.roomFor(size(original)));
          case "java.util.TreeMap" -> (_, order) -> new TreeMap<>(comparator(order));
          case "java.util.IdentityHashMap" ->
              (original, _) -> new IdentityHashMap<>(size(original));
          case "java.util.Hashtable" -> (_, _) -> new Hashtable<>();
          case "java.util.Properties" -> (_, defaults) -> new Properties((Properties) defaults);
          // Only a clone learns whether the map is in access order, and the type of an enum key.
          case "java.util.LinkedHashMap" ->
              (original, _) -> emptied(((LinkedHashMap<?, ?>) original).clone());
          case "java.util.EnumMap" -> (original, _) -> emptied(((EnumMap<?, ?>) original).clone());
          default -> null;
        };
    return factory == null ? holder(type) : new CollectionShape(type, factory);
  }

  @SuppressWarnings("unchecked") // It orders the copies of what the original ordered.
  private static @Nullable Comparator<Object> comparator(@Nullable Object order) {
    return (Comparator<Object>) order;
  }

  static int size(Object container) {
    return container instanceof Map<?, ?> map ? map.size() : ((Collection<?>) container).size();
  }

  private static Object emptied(Object map) {
    ((Map<?, ?>) map).clear();
    return map;
  }

  private static Shape holder(Class<?> type) {
    return switch (type.getName()) {
      case "java.util.ImmutableCollections$List12",
          "java.util.ImmutableCollections$ListN",
          "java.util.ImmutableCollections$SubList" ->
          HolderShape.ofContents(type, JdkShapes::immutableList);
      case "java.util.ImmutableCollections$Set12", "java.util.ImmutableCollections$SetN" ->
          HolderShape.ofContents(type, (_, parts) -> Set.of(parts));
      case "java.util.ImmutableCollections$Map1", "java.util.ImmutableCollections$MapN" ->
          HolderShape.ofContents(type, (_, parts) -> immutableMap(parts));
      case COLLECTIONS + "SingletonList" ->
          HolderShape.ofContents(type, (_, parts) -> Collections.singletonList(parts[0]));
      case COLLECTIONS + "SingletonSet" ->
          HolderShape.ofContents(type, (_, parts) -> Collections.singleton(parts[0]));
      case COLLECTIONS + "SingletonMap" ->
          HolderShape.ofContents(type, (_, parts) -> Collections.singletonMap(parts[0], parts[1]));
      // One constant is its part, which shows the enum's class to whoever looks for classes.
      case "java.util.RegularEnumSet", "java.util.JumboEnumSet" ->
          HolderShape.of(
              Kind.MUTABLE,
              original ->
                  new Object[] {
                    ((EnumSet<?>) original).isEmpty()
                        ? null
                        : ((EnumSet<?>) original).iterator().next()
                  },
              (original, _) -> ((EnumSet<?>) original).clone(),
              "[0]");
      case "java.util.Optional" ->
          HolderShape.of(
              Kind.FROZEN,
              original -> new Object[] {((Optional<?>) original).orElse(null)},
              (_, parts) -> Optional.ofNullable(parts[0]),
              ".get()");
      case "java.util.KeyValueHolder" ->
          entry(Kind.FROZEN, (key, value) -> Map.entry(requireNonNull(key), requireNonNull(value)));
      case "java.util.AbstractMap$SimpleImmutableEntry",
          "jdk.internal.util.NullableKeyValueHolder" ->
          entry(Kind.FROZEN, AbstractMap.SimpleImmutableEntry::new);

      case "java.util.AbstractMap$SimpleEntry" -> new SerialShape(Kind.MUTABLE, type);
      case COLLECTIONS + "CopiesList",
          COLLECTIONS + "ReverseComparator2",
          "java.util.Comparators$NullComparator" ->
          new SerialShape(Kind.FROZEN, type);
      // An entry is tied to its map only while the map is being iterated.
      default ->
          Map.Entry.class.isAssignableFrom(type)
              ? entry(Kind.MUTABLE, AbstractMap.SimpleEntry::new)
              : wrapper(type);
    };
  }

  /** {@code Stream.toList} makes the same class as {@code List.of}, but one that accepts null. */
  private static List<?> immutableList(Object original, @Nullable Object[] parts) {
    boolean acceptsNull =
        Arrays.asList(parts).contains(null) || List.copyOf((List<?>) original) != original;
    return acceptsNull ? Arrays.stream(parts).toList() : List.of(parts);
  }

  private static Map<?, ?> immutableMap(@Nullable Object[] parts) {
    Map.Entry<?, ?>[] entries = new Map.Entry<?, ?>[parts.length / 2];
    for (int i = 0; i < entries.length; i++) {
      entries[i] = Map.entry(requireNonNull(parts[2 * i]), requireNonNull(parts[2 * i + 1]));
    }
    return Map.ofEntries(entries);
  }

  private static Shape entry(
      Kind kind, BiFunction<@Nullable Object, @Nullable Object, Object> rebuild) {
    return HolderShape.of(
        kind,
        original -> {
          var entry = (Map.Entry<?, ?>) original;
          return new Object[] {entry.getKey(), entry.getValue()};
        },
        (_, parts) -> rebuild.apply(parts[0], parts[1]),
        ".getKey()",
        ".getValue()");
  }

  /** A wrapper is copied along with what it wraps, so that the two stay connected. */
  private static Shape wrapper(Class<?> type) {
    String name = type.getName();
    boolean wraps =
        name.startsWith(COLLECTIONS + "Unmodifiable")
            || name.startsWith(COLLECTIONS + "Checked")
            || name.equals(COLLECTIONS + "AsLIFOQueue")
            || name.equals("java.util.Arrays$ArrayList");
    return wraps && Serializable.class.isAssignableFrom(type)
        ? new SerialShape(Kind.MUTABLE, type)
        : leaf(type);
  }

  // Not our choice: the copy has the class of the original.
  @SuppressWarnings({"JdkObsolete", "JavaUtilDate", "UnnecessaryStringBuilder"})
  private static Shape leaf(Class<?> type) {
    if (ByteBuffer.class.isAssignableFrom(type)) {
      return new ByteBufferShape();
    }
    UnaryOperator<Object> duplicate =
        switch (type.getName()) {
          case "java.lang.StringBuilder" -> original -> new StringBuilder((CharSequence) original);
          case "java.lang.StringBuffer" -> original -> new StringBuffer((CharSequence) original);
          case "java.util.BitSet" -> original -> ((BitSet) original).clone();

          case "java.util.Date", "java.sql.Date", "java.sql.Time", "java.sql.Timestamp" ->
              original -> ((Date) original).clone();
          case "java.util.GregorianCalendar" -> original -> ((Calendar) original).clone();
          case "java.util.SimpleTimeZone", "sun.util.calendar.ZoneInfo" ->
              original -> ((TimeZone) original).clone();
          case "java.text.SimpleDateFormat", "java.text.DecimalFormat" ->
              original -> ((Format) original).clone();
          case "java.util.IntSummaryStatistics",
              "java.util.LongSummaryStatistics",
              "java.util.DoubleSummaryStatistics" ->
              JdkShapes::statistics;
          default -> null;
        };
    return duplicate == null ? refusal(type) : new LeafShape(duplicate);
  }

  private static Object statistics(Object original) {
    return switch (original) {
      case IntSummaryStatistics s ->
          new IntSummaryStatistics(s.getCount(), s.getMin(), s.getMax(), s.getSum());
      case LongSummaryStatistics s ->
          new LongSummaryStatistics(s.getCount(), s.getMin(), s.getMax(), s.getSum());
      default -> {
        var copy = new DoubleSummaryStatistics();
        copy.combine((DoubleSummaryStatistics) original);
        yield copy;
      }
    };
  }

  static Shape refusal(Class<?> type) {
    String name = type.getName();
    if (name.startsWith("java.util.concurrent.locks.")) {
      return RefusedShape.RESOURCE;
    }
    if (name.startsWith("java.util.concurrent.") || name.startsWith(COLLECTIONS + "Synchronized")) {
      return RefusedShape.CONCURRENT;
    }
    boolean container = Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
    return container && (name.contains("$") || name.startsWith("java.util.Reverse"))
        ? RefusedShape.VIEW
        : RefusedShape.RESOURCE;
  }
}
