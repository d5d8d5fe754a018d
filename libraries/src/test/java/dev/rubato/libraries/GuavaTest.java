package dev.rubato.libraries;

import static dev.rubato.libraries.Fixtures.FORMATTER;
import static dev.rubato.libraries.Fixtures.year;
import static dev.rubato.libraries.Rows.copies;
import static dev.rubato.libraries.Rows.gives;
import static dev.rubato.libraries.Rows.job;
import static dev.rubato.libraries.Rows.neverCopies;
import static dev.rubato.libraries.Rows.neverShares;
import static dev.rubato.libraries.Rows.refuses;
import static dev.rubato.libraries.Rows.row;
import static dev.rubato.libraries.Rows.shares;
import static dev.rubato.libraries.Rows.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CaseFormat;
import com.google.common.base.CharMatcher;
import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.ContiguousSet;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.ImmutableRangeMap;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.ImmutableTable;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.MapMaker;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Ordering;
import com.google.common.collect.Range;
import com.google.common.collect.Sets;
import com.google.common.collect.TreeRangeSet;
import com.google.common.eventbus.EventBus;
import com.google.common.eventbus.Subscribe;
import com.google.common.graph.GraphBuilder;
import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.common.html.HtmlEscapers;
import com.google.common.io.BaseEncoding;
import com.google.common.net.HostAndPort;
import com.google.common.net.InternetDomainName;
import com.google.common.net.MediaType;
import com.google.common.net.UrlEscapers;
import com.google.common.primitives.ImmutableIntArray;
import com.google.common.primitives.UnsignedLong;
import com.google.common.reflect.TypeToken;
import com.google.common.util.concurrent.AtomicDouble;
import com.google.common.util.concurrent.AtomicLongMap;
import com.google.common.util.concurrent.RateLimiter;
import com.google.common.util.concurrent.Striped;
import com.google.common.xml.XmlEscapers;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Supplier;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

class GuavaTest {
  @TestFactory
  List<DynamicNode> collections() {
    var buffer = new StringBuilder();
    return table(
        shares(
            ImmutableList.of(1, 2),
            ImmutableSet.of(1, 2),
            ImmutableMap.of(1, 2, 3, 4),
            ImmutableBiMap.of(1, 2),
            ImmutableSortedMap.of(1, 2),
            ImmutableSortedSet.of(1, 2),
            ImmutableListMultimap.of(1, 2),
            ImmutableSetMultimap.of(1, 2),
            ImmutableMultiset.of(1, 1),
            ImmutableTable.of(1, 2, 3),
            ImmutableRangeSet.of(Range.closed(1, 2)),
            ImmutableRangeMap.of(Range.closed(1, 2), "a"),
            Range.atLeast(1),
            Sets.immutableEnumSet(DayOfWeek.MONDAY, DayOfWeek.FRIDAY),
            ImmutableIntArray.of(1),
            Ordering.natural().reverse().nullsFirst(),
            GraphBuilder.directed().<Integer>immutable().putEdge(1, 2).build()),
        copies(
            HashMultiset.create(List.of(1)),
            ArrayListMultimap.create(ImmutableListMultimap.of(1, 2)),
            HashBiMap.create(Map.of(1, 2)),
            HashBasedTable.create(ImmutableTable.of(1, 2, 3)),
            TreeRangeSet.create(List.of(Range.closed(1, 2))),
            ImmutableMap.of(1, new ArrayList<>())),
        neverShares(
            ImmutableList.of(buffer),
            ImmutableListMultimap.of(1, buffer),
            ImmutableTable.of(1, 2, buffer),
            ImmutableRangeMap.of(Range.closed(1, 2), buffer),
            Range.atLeast(buffer),
            ImmutableList.builder(),
            com.google.common.base.Optional.of(buffer)),
        neverCopies(
            ConcurrentHashMultiset.create(),
            Multimaps.synchronizedMultimap(ArrayListMultimap.create())));
  }

  @TestFactory
  List<DynamicNode> text() {
    interface Shared {
      Splitter COMMAS = Splitter.on(',').trimResults().omitEmptyStrings();
      Joiner DASHES = Joiner.on('-').skipNulls();
      HashFunction HMAC = Hashing.hmacSha256(new byte[] {1});
    }
    return table(
        gives("splits and joins", "a-b", _ -> Shared.DASHES.join(Shared.COMMAS.split("a, ,b"))),
        gives("hashes", 256, _ -> Shared.HMAC.hashInt(1).bits()),
        shares(
            Splitter.onPattern("a+"),
            Splitter.on(";").withKeyValueSeparator('='),
            Joiner.on(',').withKeyValueSeparator('='),
            CharMatcher.anyOf("abc").or(CharMatcher.whitespace()).precomputed(),
            CharMatcher.inRange('a', 'z').negate().precomputed(),
            ContiguousSet.closed(1, Integer.MAX_VALUE),
            CaseFormat.LOWER_CAMEL.converterTo(CaseFormat.UPPER_CAMEL),
            Hashing.sha256(),
            Hashing.murmur3_128(),
            Hashing.crc32().hashInt(1),
            Hashing.sha256().hashInt(1),
            BaseEncoding.base16().lowerCase(),
            BaseEncoding.base64Url(),
            HtmlEscapers.htmlEscaper(),
            XmlEscapers.xmlAttributeEscaper(),
            UrlEscapers.urlPathSegmentEscaper(),
            MediaType.JSON_UTF_8,
            HostAndPort.fromParts("localhost", 80),
            InternetDomainName.from("example.com"),
            UnsignedLong.ONE,
            new TypeToken<List<String>>() {}),
        neverShares(Hashing.sha256().newHasher(), Stopwatch.createStarted()));
  }

  static final class Tally {
    int events;

    @Subscribe
    public void count(String event) {
      events += event.length();
    }
  }

  @TestFactory
  List<DynamicNode> concurrency() {
    class Shared {
      static final LoadingCache<String, Integer> LENGTHS =
          CacheBuilder.newBuilder().maximumSize(9).build(CacheLoader.from(String::length));
      static final Supplier<String> NAME = Suppliers.memoize(() -> "tempo");
      static final RateLimiter LIMITER = RateLimiter.create(0.001);
      static final BloomFilter<CharSequence> SEEN =
          BloomFilter.create(Funnels.stringFunnel(UTF_8), 100);
      static final AtomicLongMap<String> HITS = AtomicLongMap.create();
      static final Multiset<String> WORDS = ConcurrentHashMultiset.create();
      static final Interner<String> NAMES = Interners.newWeakInterner();
      static final ConcurrentMap<String, String> WEAK = new MapMaker().weakValues().makeMap();
    }
    class Wrong {
      static final Cache<String, StringBuilder> BUFFERS = CacheBuilder.newBuilder().build();
      static final LoadingCache<String, String> YEARS =
          CacheBuilder.newBuilder().build(CacheLoader.from(_ -> year()));
      static final Supplier<List<String>> LIST = Suppliers.memoize(ArrayList::new);
      static final EventBus BUS = new EventBus();

      static {
        BUS.register(new Tally());
      }
    }
    return table(
        gives("a cache", 5, _ -> Shared.LENGTHS.get("tempo")),
        gives("a memoised string", "tempo", _ -> Shared.NAME.get()),
        gives(
            "a Bloom filter",
            true,
            _ -> {
              Shared.SEEN.put("a");
              return Shared.SEEN.mightContain("a");
            }),
        gives("counters", true, _ -> Shared.HITS.incrementAndGet("a") > 0 && Shared.WORDS.add("a")),
        gives("an interner", "a", _ -> Shared.NAMES.intern("a")),
        gives("a map with weak values", "A", _ -> Shared.WEAK.computeIfAbsent("a", _ -> "A")),
        row(
            "one rate limit for all",
            () -> {
              boolean first = job(1, permits -> Shared.LIMITER.tryAcquire(permits));
              boolean second = job(Shared.LIMITER, limiter -> limiter.tryAcquire());
              assertThat(List.of(first, second)).containsExactly(true, false);
            }),
        shares(new AtomicDouble(), Striped.lock(2)),
        neverCopies(Shared.LENGTHS, Shared.HITS, Shared.SEEN, Wrong.BUS),
        refuses("BUFFERS", _ -> Wrong.BUFFERS.get("a", StringBuilder::new).length()),
        refuses(FORMATTER, _ -> Wrong.YEARS.get("a")),
        refuses("LIST", _ -> Wrong.LIST.get().add("a")),
        refuses(
            "BUS",
            _ -> {
              Wrong.BUS.post("a");
              return 0;
            }));
  }
}
