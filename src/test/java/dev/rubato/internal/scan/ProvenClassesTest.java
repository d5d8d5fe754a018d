package dev.rubato.internal.scan;

import static dev.rubato.internal.scan.Checks.assertPasses;
import static dev.rubato.internal.scan.Checks.assertReaches;
import static dev.rubato.internal.scan.Checks.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.error.IsolationException;
import dev.rubato.sharing.Sharing;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.SizedQueue;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.math.BigDecimal;
import java.text.SimpleDateFormat;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Classes that look mutable, and their look-alikes that are. */
class ProvenClassesTest {
  @Retention(RetentionPolicy.RUNTIME)
  @interface Inject {}

  @interface Service {}

  static final class Digest {
    private final byte[] bytes;
    private int hash;

    Digest(byte[] bytes) {
      this.bytes = bytes.clone();
    }

    byte[] bytes() {
      return bytes.clone();
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Digest digest && Arrays.equals(bytes, digest.bytes);
    }

    @Override
    public int hashCode() {
      if (hash == 0) {
        hash = Arrays.hashCode(bytes);
      }
      return hash;
    }
  }

  static final class Keeps {
    private final byte[] bytes;

    Keeps(byte[] bytes) {
      this.bytes = bytes;
    }

    int first() {
      return bytes[0];
    }
  }

  static final class Exposes {
    private final byte[] bytes = {1};

    byte[] bytes() {
      return bytes;
    }
  }

  static final class Roster<T> {
    private final List<T> members;

    Roster(List<T> members) {
      this.members = Collections.unmodifiableList(new ArrayList<>(members));
    }

    List<T> members() {
      return members;
    }
  }

  static final class Unfilled {
    private final List<String> loaded = new ArrayList<>();

    int size() {
      return loaded.size();
    }
  }

  static final class Once {
    private boolean used;

    boolean claim() {
      if (!used) {
        used = true;
        return true;
      }
      return false;
    }
  }

  static final class Timer {
    private long start;

    long start() {
      if (start == 0) {
        start = System.nanoTime();
      }
      return start;
    }
  }

  static final class Tally {
    private final Map<String, Integer> counts = new HashMap<>();
    private long total;

    synchronized void add(String key) {
      counts.merge(key, 1, Integer::sum);
      bump();
    }

    private void bump() {
      total++;
    }

    synchronized long total() {
      return total;
    }
  }

  static final class Locked {
    private final ReentrantLock lock = new ReentrantLock();
    private int count;

    int next() {
      lock.lock();
      try {
        return ++count;
      } finally {
        lock.unlock();
      }
    }
  }

  static final class HalfLocked {
    private int count;

    synchronized void add() {
      count++;
    }

    int count() {
      return count;
    }
  }

  static final class Account {
    private long balance;

    synchronized void pay(Account other, long amount) {
      balance -= amount;
      other.balance += amount;
    }

    synchronized long balance() {
      return balance;
    }
  }

  static final class ReadLocked {
    private final ReadWriteLock lock = new ReentrantReadWriteLock();
    private int count;

    int next() {
      lock.readLock().lock();
      try {
        return ++count;
      } finally {
        lock.readLock().unlock();
      }
    }
  }

  static final class Groups extends ConcurrentHashMap<String, List<String>> {}

  static final class Mailbox {
    private final List<StringBuilder> letters = new ArrayList<>();

    synchronized StringBuilder swap(StringBuilder letter) {
      letters.add(letter);
      return letters.removeFirst();
    }
  }

  static final class Flag {
    private volatile boolean raised;

    void raise() {
      raised = true;
    }

    boolean isRaised() {
      return raised;
    }
  }

  static final class Memo<V> {
    private final Map<String, V> known = new ConcurrentHashMap<>();

    V get(String key, Function<String, V> compute) {
      return known.computeIfAbsent(key, compute);
    }
  }

  static final class Rates {
    private final Map<String, BigDecimal> known = new ConcurrentHashMap<>();

    BigDecimal of(String currency) {
      return known.computeIfAbsent(currency, _ -> BigDecimal.ONE);
    }
  }

  @Service
  static class Pricing {
    @Inject Object collaborator;

    @SuppressWarnings("FieldCanBeFinal") // As beans are often written.
    private Rates rates;

    Pricing(Rates rates, Object collaborator) {
      this.rates = rates;
      this.collaborator = collaborator;
    }

    BigDecimal price() {
      return rates.of("EUR");
    }
  }

  record Product(String name, List<String> tags) {
    Product {
      tags = List.copyOf(tags);
    }
  }

  record Draft(List<String> tags) {}

  static final class Statics {
    static final Memo<Integer> LENGTHS = new Memo<>();
    static final Memo<int[]> ARRAYS = new Memo<>();
    static final Map<String, Product> PRODUCTS = new ConcurrentHashMap<>();
    static final Map<String, Draft> DRAFTS = new ConcurrentHashMap<>();
    static final Map<String, ?> UNKNOWN = new ConcurrentHashMap<>();
    static final Map<Class<?>, Set<String>> NESTED = new ConcurrentHashMap<>();
    static final Set<String> SEEN = Collections.newSetFromMap(new ConcurrentHashMap<>());
    static final Set<String> KEYS = ConcurrentHashMap.newKeySet();
    static final AtomicReference<Optional<Instant>> LAST = new AtomicReference<>();
    static final Lock MUTEX = new Mutex();
    static final BlockingQueue<String> QUEUE = new SizedQueue<>(1);
    static final Map<String, String> BY_RANK =
        new ConcurrentSkipListMap<>(Comparator.comparingInt(Statics::rank));

    @SuppressWarnings("DateFormatConstant") // It is used under its lock.
    private static final SimpleDateFormat GUARDED = new SimpleDateFormat("yyyy", Locale.ROOT);

    private static final Map<String, String> MISGUARDED = new HashMap<>();
    private static final Map<String, Integer> RANKS = new HashMap<>();
    private static final Map<String, Integer> SIZES = new HashMap<>(Map.of("s", 1, "m", 2));
    static final Map<String, String> EVICTING =
        Collections.synchronizedMap(
            new LinkedHashMap<>() {
              @Override
              protected boolean removeEldestEntry(Map.Entry<String, String> eldest) {
                return ++calls > 1;
              }
            });
    static final Groups GROUPS = new Groups();
    static final ReadLocked READ_LOCKED = new ReadLocked();
    static final TimeZone ZONE = TimeZone.getTimeZone("UTC");
    static final Predicate<String> WORD = Pattern.compile("\\w+").asMatchPredicate();
    private static volatile Rates rates;
    private static volatile int hits;
    static int calls;

    static Rates rates() {
      if (rates == null) {
        synchronized (Statics.class) {
          if (rates == null) {
            rates = new Rates();
          }
        }
      }
      return rates;
    }

    static int hit() {
      int next = hits + 1;
      hits = next;
      return next;
    }

    static int rank(String word) {
      return ++calls;
    }

    static String year() {
      synchronized (GUARDED) {
        return GUARDED.format(0L);
      }
    }

    static synchronized int rankOf(String word) {
      return RANKS.computeIfAbsent(word, String::length);
    }

    synchronized String underItsOwnLock(String word) {
      return MISGUARDED.put(word, word);
    }

    static String largest() {
      return SIZES.entrySet().stream().max(Map.Entry.comparingByValue()).orElseThrow().getKey();
    }
  }

  static final class Leaky {
    private static final Map<String, Integer> SIZES = new HashMap<>(Map.of("s", 1));

    static Object entries() {
      return SIZES.entrySet().stream().toList();
    }
  }

  static final class Resetting {
    private static final Map<String, Integer> SIZES = new HashMap<>(Map.of("s", 1));

    static long reset() {
      return SIZES.entrySet().stream().filter(entry -> entry.setValue(0) > 0).count();
    }
  }

  static Stream<Object> safe() {
    return Stream.of(
        new Digest(new byte[1]),
        new Roster<>(List.of("a")),
        new Tally(),
        new Locked(),
        new Rates(),
        new Pricing(new Rates(), "none"));
  }

  static Stream<Object> mutable() {
    return Stream.of(
        new Keeps(new byte[1]),
        new Exposes(),
        new Roster<>(List.of(new int[1])),
        new Unfilled(),
        new Once(),
        new Timer());
  }

  static Stream<Object> meantToBeShared() {
    return Stream.of(
        new HalfLocked(), new Account(), new Mailbox(), new Flag(), new Memo<String>());
  }

  @ParameterizedTest
  @MethodSource("safe")
  void whatBytecodeShowsToBeSafeIsShared(Object value) {
    assertThat(Sharing.whyNotShareable(value)).isEmpty();
    assertThat(Sharing.copy(value)).isSameAs(value);
    assertPasses(() -> value);
  }

  @ParameterizedTest
  @MethodSource("mutable")
  void whatMayChangeIsCopied(Object value) {
    assertThat(Sharing.copy(value)).isNotSameAs(value);
    assertRefused(() -> value);
  }

  @ParameterizedTest
  @MethodSource("meantToBeShared")
  void whatSynchronisesItselfButIsNotProvedSafeIsNeverCopied(Object value) {
    assertThatThrownBy(() -> Sharing.copy(List.of(value)))
        .isInstanceOf(IsolationException.class)
        .hasMessageContainingAll(value.getClass().getName(), "silently", "Sharing.copyWith");
  }

  @Test
  void aBeanIsAsShareableAsItsCollaborators() {
    Pricing bean = new Pricing(new Rates(), new Once());
    assertRefused(bean::price)
        .hasMessageContaining("Pricing.collaborator is a")
        .hasMessageContaining("`used` is not final");
  }

  @Test
  void aThreadSafeContainerPassesIfAllThatItCanHoldIsShareable() {
    assertPasses(
        () -> List.of(Statics.LENGTHS, Statics.PRODUCTS, Statics.SEEN, Statics.KEYS, Statics.LAST));
    assertReaches("Statics.ARRAYS", () -> Statics.ARRAYS);
    assertReaches("Statics.DRAFTS", () -> Statics.DRAFTS)
        .hasMessageContaining("may hold what is not shareable");
    assertReaches("Statics.UNKNOWN", () -> Statics.UNKNOWN);
    assertReaches("Statics.NESTED", () -> Statics.NESTED);
    assertReaches("Statics.GROUPS", () -> Statics.GROUPS);
    assertReaches("Statics.calls", () -> Statics.BY_RANK.get("a"));
    assertReaches("Statics.calls", () -> Statics.EVICTING.put("a", "b"));
  }

  @Test
  void aConstantOfTheJdkPassesUnlessTheBodyChangesIt() {
    assertPasses(() -> Statics.WORD.test(Statics.ZONE.getID()));
    assertRefused(
            () -> {
              Statics.ZONE.setRawOffset(1);
              return null;
            })
        .hasMessageContaining("calls TimeZone.setRawOffset");
    assertThat(Sharing.copy(Statics.ZONE)).isNotSameAs(Statics.ZONE);
  }

  @Test
  void rubatosOwnLocksAndQueuesStayInTheirRactor() {
    assertReaches("Statics.MUTEX", () -> Statics.MUTEX);
    assertReaches("Statics.QUEUE", () -> Statics.QUEUE);
  }

  @Test
  void aStaticThatIsOnlyUsedUnderAStaticLockPasses() {
    assertPasses(() -> Statics.year() + Statics.rankOf("a") + Statics.rates().of("EUR"));
    assertReaches("Statics.hits", Statics::hit);
    assertReaches("Statics.READ_LOCKED", () -> Statics.READ_LOCKED.next());
    assertReaches("Statics.MISGUARDED", () -> new Statics().underItsOwnLock("a"));
  }

  @Test
  void theEntriesOfATableMayBeStreamedButNotChangedOrHandedOut() {
    assertPasses(Statics::largest);
    assertReaches("Leaky.SIZES", Leaky::entries);
    assertReaches("Resetting.SIZES", Resetting::reset);
  }

  static final class Functions {
    static int calls;

    static Supplier<Integer> counting() {
      return () -> ++calls;
    }

    static Supplier<Integer> constant() {
      return () -> 1;
    }
  }

  @Test
  void aCapturedLambdaIsToldFromItsSiblingsByWhereItComesFrom() {
    Supplier<Integer> constant = Functions.constant();
    Supplier<Integer> counting = Functions.counting();
    assertPasses(() -> constant.get());
    assertReaches("Functions.calls", () -> counting.get());
  }
}
