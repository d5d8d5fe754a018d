package dev.rubato.libraries;

import static dev.rubato.libraries.Fixtures.ADA;
import static dev.rubato.libraries.Fixtures.FORMATTER;
import static dev.rubato.libraries.Fixtures.year;
import static dev.rubato.libraries.Rows.copies;
import static dev.rubato.libraries.Rows.gives;
import static dev.rubato.libraries.Rows.neverCopies;
import static dev.rubato.libraries.Rows.neverShares;
import static dev.rubato.libraries.Rows.refuses;
import static dev.rubato.libraries.Rows.shares;
import static dev.rubato.libraries.Rows.table;

import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.rubato.libraries.Fixtures.Customer;
import dev.rubato.libraries.Fixtures.Person;
import io.vavr.Lazy;
import io.vavr.Tuple;
import io.vavr.collection.Array;
import io.vavr.collection.HashSet;
import io.vavr.collection.LinkedHashMap;
import io.vavr.collection.Queue;
import io.vavr.collection.Stream;
import io.vavr.collection.TreeMap;
import io.vavr.collection.Vector;
import io.vavr.control.Either;
import io.vavr.control.Option;
import io.vavr.control.Try;
import it.unimi.dsi.fastutil.ints.Int2IntMaps;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import it.unimi.dsi.fastutil.objects.ObjectList;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import kotlin.LazyKt;
import kotlin.LazyThreadSafetyMode;
import kotlin.Pair;
import kotlin.Unit;
import kotlin.collections.ArrayDeque;
import kotlin.collections.CollectionsKt;
import kotlin.collections.MapsKt;
import kotlin.collections.SetsKt;
import kotlin.ranges.IntRange;
import kotlin.text.Regex;
import org.eclipse.collections.api.factory.Bags;
import org.eclipse.collections.api.factory.BiMaps;
import org.eclipse.collections.api.factory.Lists;
import org.eclipse.collections.api.factory.Maps;
import org.eclipse.collections.api.factory.Sets;
import org.eclipse.collections.api.factory.SortedMaps;
import org.eclipse.collections.api.factory.SortedSets;
import org.eclipse.collections.api.factory.Stacks;
import org.eclipse.collections.api.factory.primitive.DoubleLists;
import org.eclipse.collections.api.factory.primitive.IntIntMaps;
import org.eclipse.collections.api.factory.primitive.IntLists;
import org.eclipse.collections.api.factory.primitive.IntObjectMaps;
import org.eclipse.collections.api.factory.primitive.IntSets;
import org.eclipse.collections.api.factory.primitive.LongLists;
import org.eclipse.collections.api.factory.primitive.ObjectIntMaps;
import org.eclipse.collections.impl.factory.Multimaps;
import org.eclipse.collections.impl.list.Interval;
import org.eclipse.collections.impl.tuple.Tuples;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import org.pcollections.ConsPStack;
import org.pcollections.HashTreePMap;
import org.pcollections.HashTreePSet;
import org.pcollections.TreePMap;
import org.pcollections.TreePVector;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64Bitmap;
import scala.jdk.javaapi.CollectionConverters;

class CollectionsTest {
  @TestFactory
  List<DynamicNode> caffeine() {
    interface Shared {
      LoadingCache<String, Integer> LENGTHS =
          Caffeine.newBuilder()
              .maximumSize(9)
              .expireAfterWrite(Duration.ofMinutes(1))
              .recordStats()
              .build(String::length);
      Cache<Integer, Person> PEOPLE = Caffeine.newBuilder().build();
      AsyncLoadingCache<String, Integer> LATER = Caffeine.newBuilder().buildAsync(String::length);
    }
    interface Wrong {
      Cache<String, Customer> BEANS = Caffeine.newBuilder().build();
      LoadingCache<String, String> YEARS = Caffeine.newBuilder().build(_ -> year());
      Cache<String, String> HEARD =
          Caffeine.newBuilder().maximumSize(9).evictionListener((_, _, _) -> year()).build();
    }
    return table(
        gives("loads", 5, _ -> Shared.LENGTHS.get("tempo")),
        gives("holds records", ADA, _ -> Shared.PEOPLE.get(1, _ -> ADA)),
        gives("loads later", 5, _ -> Shared.LATER.get("tempo").get()),
        neverCopies(Shared.PEOPLE, Wrong.BEANS),
        refuses("BEANS", _ -> Wrong.BEANS.get("a", _ -> new Customer()).getName()),
        refuses(FORMATTER, _ -> Wrong.YEARS.get("a")),
        refuses(FORMATTER, _ -> Wrong.HEARD.get("a", key -> key)));
  }

  @TestFactory
  List<DynamicNode> eclipseCollections() {
    var buffer = new StringBuilder();
    return table(
        shares(
            Lists.immutable.of(1),
            Lists.immutable.ofAll(Interval.oneTo(20)),
            Sets.immutable.ofAll(Interval.oneTo(20)),
            Maps.immutable.ofAll(Map.of(1, 1, 2, 2, 3, 3, 4, 4, 5, 5)),
            Bags.immutable.ofAll(Interval.oneTo(30)),
            SortedSets.immutable.of(1, 2),
            SortedMaps.immutable.of(1, 2),
            BiMaps.immutable.of(1, 2),
            Stacks.immutable.of(1, 2),
            Multimaps.immutable.list.of(1, 2),
            IntLists.immutable.of(1, 2),
            LongLists.immutable.of(1, 2),
            DoubleLists.immutable.of(1, 2),
            IntSets.immutable.of(1, 99),
            IntObjectMaps.mutable.of(1, "a", 2, "b").toImmutable(),
            ObjectIntMaps.mutable.of("a", 1, "b", 2).toImmutable(),
            IntIntMaps.mutable.of(1, 2, 3, 4).toImmutable(),
            Tuples.pair(1, 2),
            Interval.oneTo(3)),
        copies(
            Lists.mutable.of(1),
            Sets.mutable.of(1),
            Maps.mutable.of(1, 2),
            Bags.mutable.of(1),
            IntLists.mutable.of(1),
            Lists.immutable.of(new ArrayList<>())),
        neverShares(
            Maps.immutable.of(buffer, 1),
            Maps.immutable.of(1, buffer),
            Multimaps.immutable.list.of(1, buffer),
            IntObjectMaps.immutable.of(1, buffer),
            ObjectIntMaps.immutable.of(buffer, 1),
            Tuples.pair(1, buffer),
            Lists.mutable.of(1).asUnmodifiable()),
        neverCopies(
            Lists.mutable.of(1).asSynchronized(),
            Lists.multiReader.of(1),
            org.eclipse.collections.impl.map.mutable.ConcurrentHashMap.newMap()));
  }

  @TestFactory
  List<DynamicNode> fastutil() {
    return table(
        shares(IntList.of(1, 2, 3), IntList.of(1), IntSet.of(1), ObjectList.of("a", "b")),
        copies(
            IntArrayList.of(1),
            IntOpenHashSet.of(1),
            new Int2ObjectOpenHashMap<>(Map.of(1, "a")),
            new Object2IntOpenHashMap<>(Map.of("a", 1))),
        neverShares(ObjectList.of(new ArrayList<>(), "b")),
        neverCopies(Int2IntMaps.synchronize(new Int2IntOpenHashMap())));
  }

  @TestFactory
  List<DynamicNode> vavr() {
    interface Shared {
      Lazy<String> NAME = Lazy.of(() -> "tempo");
      Lazy<StringBuilder> BUFFER = Lazy.of(StringBuilder::new);
    }
    var buffer = new StringBuilder();
    return table(
        gives("a lazy string", "tempo", _ -> Shared.NAME.get()),
        shares(
            io.vavr.collection.List.of(1, 2),
            Vector.of(1, 2),
            Array.of(1),
            Queue.of(1),
            io.vavr.collection.HashMap.of(1, 2, 3, 4),
            LinkedHashMap.of(1, 2),
            HashSet.of(1, 2),
            TreeMap.of(1, 2),
            Option.of(1),
            Option.none(),
            Either.right(1),
            Try.success(1),
            Tuple.of(1, "a")),
        copies(Vector.of(new ArrayList<>()), io.vavr.collection.HashMap.of(1, new ArrayList<>())),
        neverShares(
            io.vavr.collection.List.of(buffer),
            Option.of(buffer),
            Either.left(buffer),
            Tuple.of(1, buffer),
            Stream.continually(buffer)),
        refuses("BUFFER", _ -> Shared.BUFFER.get().append(1).length()));
  }

  @TestFactory
  List<DynamicNode> pcollections() {
    return table(
        shares(
            TreePVector.from(List.of(1, 2)),
            HashTreePMap.singleton(1, 2),
            HashTreePSet.singleton(1),
            ConsPStack.singleton(1),
            TreePMap.singleton(1, 2)),
        copies(
            TreePVector.singleton(new ArrayList<>()),
            HashTreePMap.singleton(1, new ArrayList<>())));
  }

  @TestFactory
  List<DynamicNode> roaringBitmap() {
    return table(
        gives("a bitmap", 2, RoaringBitmap.bitmapOf(1, 100_000), RoaringBitmap::getCardinality),
        copies(RoaringBitmap.bitmapOf(1, 100_000), Roaring64Bitmap.bitmapOf(1L << 40)));
  }

  @TestFactory
  List<DynamicNode> kotlin() {
    interface Shared {
      List<String> UNITS = CollectionsKt.listOf("g", "kg");
      Set<String> SIZES = SetsKt.setOf("s", "m");
      Map<String, Integer> GRAMS = MapsKt.mapOf(new Pair<>("kg", 1000));
      kotlin.Lazy<String> NAME = LazyKt.lazy(() -> "tempo");
      kotlin.Lazy<String> PUBLISHED = LazyKt.lazy(LazyThreadSafetyMode.PUBLICATION, () -> "tempo");
      kotlin.Lazy<StringBuilder> BUFFER = LazyKt.lazy(StringBuilder::new);
      List<String> NAMES = CollectionsKt.mutableListOf("a");
    }
    return table(
        gives("listOf", "kg", _ -> Shared.UNITS.get(1)),
        gives("setOf", true, _ -> Shared.SIZES.contains("m")),
        gives("mapOf", 1000, _ -> Shared.GRAMS.get("kg")),
        gives("lazy", "tempotempo", _ -> Shared.NAME.getValue() + Shared.PUBLISHED.getValue()),
        shares(
            new Regex("a+"),
            new Pair<>(1, "a"),
            new IntRange(1, 2),
            Unit.INSTANCE,
            CollectionsKt.emptyList(),
            MapsKt.emptyMap(),
            kotlin.random.Random.Default,
            kotlin.jvm.JvmClassMappingKt.getKotlinClass(String.class),
            kotlin.enums.EnumEntriesKt.enumEntries(TimeUnit.values())),
        copies(new ArrayDeque<>(List.of(1)), new Pair<>(1, new ArrayList<>())),
        neverShares(kotlin.random.RandomKt.Random(1)),
        refuses("BUFFER", _ -> Shared.BUFFER.getValue().append(1).length()),
        refuses("NAMES", _ -> Shared.NAMES.add("b")));
  }

  @TestFactory
  List<DynamicNode> scala() {
    var numbers = CollectionConverters.asScala(List.of(1, 2, 3, 4, 5, 6));
    var table =
        scala.collection.immutable.Map.from(
            CollectionConverters.asScala(Map.of(1, 1, 2, 2, 3, 3, 4, 4, 5, 5)));
    return table(
        shares(
            numbers.toList(),
            numbers.toVector(),
            numbers.toSet(),
            table,
            scala.Option.apply(1),
            new scala.Tuple2<>(1, "a"),
            scala.math.BigDecimal.exact("1.5"),
            scala.math.BigInt.apply(5)),
        copies(
            CollectionConverters.asScala(List.of(new ArrayList<>())).toList(),
            scala.collection.mutable.ArrayBuffer.from(numbers)));
  }
}
