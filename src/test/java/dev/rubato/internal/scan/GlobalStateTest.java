package dev.rubato.internal.scan;

import static dev.rubato.internal.scan.Checks.assertPasses;
import static dev.rubato.internal.scan.Checks.assertReaches;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.function.Shareable;
import dev.rubato.internal.scan.Checks.Body;
import java.text.SimpleDateFormat;
import java.time.Duration;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

// The fixtures are the mistakes that the check is for.
@SuppressWarnings({
  "ImmutableEnumChecker",
  "NonFinalStaticField",
  "DateFormatConstant",
  "UnnecessaryLambda"
})
class GlobalStateTest {
  static final class Variables {
    static String setting = "a";
    static volatile boolean flag;
    @Shareable static volatile boolean stopping;
    private static int limit = 10;
    private static int tuned = 10;
    private static String lazy;

    static void tune() {
      tuned++;
    }

    static String lazy() {
      if (lazy == null) {
        lazy = "made";
      }
      return lazy;
    }
  }

  @Test
  void variablesMayBeNeitherReadNorWritten() {
    assertReaches("Variables.setting", () -> Variables.setting);
    assertReaches("Variables.setting", () -> Variables.setting = "b");
    assertReaches("Variables.flag", () -> Variables.flag);
    assertReaches("Variables.lazy", Variables::lazy);
  }

  @Test
  void privateFieldThatIsNeverReassignedIsAConstant() {
    assertPasses(() -> Variables.limit);
    assertReaches("Variables.tuned", () -> Variables.tuned);
  }

  static class Parent {
    static int inherited;
  }

  static final class Child extends Parent {
    static int read() {
      return inherited;
    }
  }

  @Test
  void inheritedFieldIsNamedByItsDeclaringClass() {
    assertReaches("Parent.inherited", Child::read);
  }

  record Limits(int most, List<String> names) {}

  static final class Constants {
    static final Pattern WORD = Pattern.compile("\\w+");
    static final Duration WAIT = Duration.ofSeconds(1);
    static final DateTimeFormatter DAY = DateTimeFormatter.ISO_DATE;
    static final System.Logger LOG = System.getLogger("test");
    static final AtomicLong IDS = new AtomicLong();
    static final Map<String, List<Integer>> SIZES = Map.of("s", List.of(1, 2));
    static final Limits FROZEN = new Limits(1, List.of("a"));
    static final Comparator<String> ORDER = Comparator.comparingInt(String::length).reversed();
    static final Object LOCK = new Object();
    static final byte[] NO_BYTES = {};
    static final Object NOTHING = System.getProperty("no such property");

    static final Map<String, String> CACHE = new HashMap<>();
    static final Map<String, String> CONCURRENT = new ConcurrentHashMap<>();
    static final Map<String, String> VIEW = Collections.unmodifiableMap(CACHE);
    static final SimpleDateFormat FORMAT = new SimpleDateFormat("yyyy");
    static final Limits THAWED = new Limits(1, new ArrayList<>());
    static final List<StringBuilder> BUILDERS = List.of(new StringBuilder());
    @Shareable static final Map<String, String> VOUCHED = new ConcurrentHashMap<>();
  }

  @Test
  void shareableConstantsPass() {
    assertPasses(
        () ->
            Arrays.asList(
                Constants.WORD,
                Constants.WAIT,
                Constants.DAY,
                Constants.LOG,
                Constants.IDS,
                Constants.SIZES,
                Constants.FROZEN,
                Constants.ORDER,
                Constants.LOCK,
                Constants.CONCURRENT,
                Constants.NO_BYTES,
                Constants.NOTHING));
  }

  @Test
  void unshareableConstantsAreRefusedWithThePathIntoTheirValue() {
    assertReaches("Constants.CACHE", () -> Constants.CACHE.get("a"))
        .hasMessageContaining("Constants.CACHE is a java.util.HashMap")
        .hasMessageContaining("Map.copyOf");
    assertReaches("Constants.THAWED", () -> Constants.THAWED)
        .hasMessageContaining("Constants.THAWED.names is a java.util.ArrayList");

    assertReaches("Constants.VIEW", () -> Constants.VIEW);
    assertReaches("Constants.FORMAT", () -> Constants.FORMAT);
    assertReaches("Constants.BUILDERS", () -> Constants.BUILDERS);
  }

  @Test
  void shareableOnAFieldExemptsIt() {
    assertPasses(() -> Constants.VOUCHED.get("a") + Variables.stopping);
  }

  interface Handler {
    Object handle();
  }

  record Reading() implements Handler {
    @Override
    public Object handle() {
      return Variables.setting;
    }
  }

  static final class Handlers {
    static final Handler DIRECT = new Reading();
    static final Map<String, Handler> BY_NAME = Map.copyOf(new HashMap<>(Map.of("r", DIRECT)));
    static final Supplier<Object> PURE = () -> 1;
    static final Supplier<Object> READING = () -> Variables.setting;
    static final Supplier<Object> LEAKING = new ArrayList<String>()::size;
  }

  @Test
  void codeHeldByAConstantIsFollowed() {
    assertReaches("Variables.setting", () -> Handlers.DIRECT.handle());
    assertReaches("Variables.setting", () -> Handlers.BY_NAME.get("r").handle());
    assertReaches("Variables.setting", () -> Handlers.READING.get());
    assertReaches("Handlers.LEAKING", () -> Handlers.LEAKING.get());
    assertPasses(() -> Handlers.PURE.get());
  }

  static final class Locals {
    static final ThreadLocal<StringBuilder> BUFFER = ThreadLocal.withInitial(StringBuilder::new);
    static final ScopedValue<List<String>> SCOPE = ScopedValue.newInstance();
    static final ThreadLocal<Object> LEAKING = ThreadLocal.withInitial(() -> Constants.CACHE);
    static final ThreadLocal<List<String>> INHERITED = new InheritableThreadLocal<>();
    static final ThreadLocal<List<String>> SUBCLASS =
        new ThreadLocal<>() {
          @Override
          protected List<String> initialValue() {
            return new ArrayList<>();
          }
        };
  }

  @Test
  void perThreadStatePassesUnlessItHandsOutSharedState() {
    assertPasses(() -> List.of(Locals.BUFFER.get(), Locals.SCOPE.get(), Locals.SUBCLASS.get()));
    assertReaches("Constants.CACHE", () -> Locals.LEAKING.get());
    assertReaches("Locals.INHERITED", () -> Locals.INHERITED.get());
  }

  enum Planet {
    EARTH(5.9, List.of("Moon"), 1, 2);

    private double mass;
    final List<String> moons;
    private final int[] rings;

    Planet(double mass, List<String> moons, int... rings) {
      this.mass = mass;
      this.moons = moons;
      this.rings = rings;
    }
  }

  enum Registry {
    INSTANCE;

    private final Map<String, String> entries = new HashMap<>();
    private int size;

    int grow() {
      return ++size;
    }
  }

  enum Operation implements Handler {
    READ {
      @Override
      public Object handle() {
        return Variables.setting;
      }
    }
  }

  @Test
  void enumsPassAsLongAsNoMutableFieldIsUsed() {
    assertPasses(() -> Planet.EARTH.mass + Planet.EARTH.moons.size() + Planet.EARTH.rings[0]);
    assertPasses(() -> Registry.INSTANCE.name());
  }

  @Test
  void enumSingletonsAreGlobalState() {
    Registry captured = Registry.INSTANCE;
    assertReaches("Registry.size", captured::grow);
    assertReaches("Registry.entries", () -> Registry.INSTANCE.entries.put("a", "b"));
  }

  @Test
  void bodiesOfEnumConstantsAreFollowed() {
    assertReaches("Variables.setting", () -> List.<Handler>of(Operation.READ).getFirst().handle());
    assertReaches("Variables.setting", () -> ((Handler) Operation.valueOf("READ")).handle());
  }

  @Test
  void whatTheCompilerAddsPasses() {
    assertPasses(
        () -> {
          assert Thread.State.values().length > Planet.values().length;
          return switch (Thread.currentThread().getState()) {
            case RUNNABLE -> "running on " + Planet.valueOf("EARTH");
            default -> new Limits(1, List.of()).toString();
          };
        });
  }

  private static final AtomicInteger HOLDERS_INITIALISED = new AtomicInteger();

  static final class Holder {
    static final Pattern PATTERN = Pattern.compile("a");
    static final List<String> WORDS = List.copyOf(load());
    private static final int[] SQUARES = {0, 1, 4};

    static List<String> load() {
      return Arrays.asList("loaded " + HOLDERS_INITIALISED.incrementAndGet());
    }
  }

  @Test
  void lazyHolderStaysUninitialisedIfItsCodeShowsEnough() {
    assertPasses(() -> List.of(Holder.PATTERN, Holder.WORDS, Holder.SQUARES[1]));
    assertThat(HOLDERS_INITIALISED).hasValue(0);
  }

  static final class Broken {
    static final Object VALUE = Optional.empty().orElseThrow();
  }

  @Test
  void classThatFailsToInitialiseFailsTheBodyAndNotTheCheck() {
    Body body = () -> Broken.VALUE;
    assertPasses(body);
    assertThatThrownBy(body::run).hasStackTraceContaining("NoSuchElementException");
  }

  static final class Eager {
    static final List<String> EARLY = new ArrayList<>();

    static {
      assertReaches("Eager.EARLY", () -> Eager.EARLY);
      assertReaches("Eager.LATE", () -> Eager.LATE).hasMessageContaining("has not assigned it yet");
      assertPasses(() -> Eager.LATE_CONSTANT);
    }

    static final List<String> LATE = new ArrayList<>();
    static final List<String> LATE_CONSTANT = List.of("a");
  }

  @Test
  void bodyStartedByAClassInitialiserIsCheckedAgainstFieldsYetToCome() {
    assertThat(Eager.LATE).isEmpty();
  }
}
