package dev.rubato.internal.scan;

import static dev.rubato.internal.scan.Checks.assertPasses;
import static dev.rubato.internal.scan.Checks.assertReaches;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The usual ways to fill a table, and the near misses of each. */
class TableIdiomsTest {
  static final class Filled {
    private static final Map<String, Integer> BY_HELPER = new HashMap<>();
    private static final Map<String, Integer> BY_LAMBDA = new HashMap<>();
    private static final List<String> BY_BULK = new ArrayList<>();
    private static final Map<String, Integer> BY_CAPTURE;

    static {
      register("a");
      Stream.of("b").forEach(Filled::register);
      Stream.of("a").forEach(key -> BY_LAMBDA.put(key, 1));
      Collections.addAll(BY_BULK, "a");
      Map<String, Integer> local = new HashMap<>();
      Stream.of("a").forEach(key -> local.put(key, 1));
      BY_CAPTURE = local;
    }

    private static void register(String key) {
      BY_HELPER.put(key, 1);
    }
  }

  @Test
  void aTableMayBeFilledByCodeThatOnlyTheInitialiserRuns() {
    assertPasses(() -> Filled.BY_HELPER.get("a"));
    assertPasses(() -> Filled.BY_LAMBDA.get("a"));
    assertPasses(() -> Filled.BY_BULK.get(0));
    assertPasses(() -> Filled.BY_CAPTURE.get("a"));
  }

  static final class Changed {
    private static final List<String> IN_BULK = new ArrayList<>();
    private static final List<String> BY_HELPER = new ArrayList<>();
    private static final List<String> BY_KEPT_LAMBDA = new ArrayList<>();
    private static final List<String> BY_KEPT_CAPTURE;
    private static final List<String> BY_LATER_CAPTURE = new ArrayList<>();
    static final Consumer<String> KEPT = word -> BY_KEPT_LAMBDA.add(word);
    static final Consumer<String> CAPTURING;

    static {
      register("a");
      List<String> local = new ArrayList<>();
      CAPTURING = word -> local.add(word);
      BY_KEPT_CAPTURE = local;
    }

    private static void register(String word) {
      BY_HELPER.add(word);
    }

    static void later(String... words) {
      Collections.addAll(IN_BULK, words);
      Stream.of(words).forEach(Changed::register);
      List<String> alias = BY_LATER_CAPTURE;
      Stream.of(words).forEach(word -> alias.add(word));
    }
  }

  @Test
  void collectionsAddAllIsAWrite() {
    assertReaches("Changed.IN_BULK", () -> Changed.IN_BULK.size());
  }

  @Test
  void codeThatMayAlsoRunLaterIsNoPartOfTheInitialiser() {
    assertReaches("Changed.BY_HELPER", () -> Changed.BY_HELPER.size());
    assertReaches("Changed.BY_KEPT_LAMBDA", () -> Changed.BY_KEPT_LAMBDA.size());
    assertReaches("Changed.BY_KEPT_CAPTURE", () -> Changed.BY_KEPT_CAPTURE.size());
    assertReaches("Changed.BY_LATER_CAPTURE", () -> Changed.BY_LATER_CAPTURE.size());
  }

  static final class Views {
    static final List<String> WORDS = Collections.unmodifiableList(Arrays.asList("a", "b"));
    static final Map<String, Integer> CODES;

    static final List<String> BACKING = new ArrayList<>();
    static final List<String> LIVE = Collections.unmodifiableList(BACKING);
    static final List<int[]> ROWS = Collections.unmodifiableList(Arrays.asList(new int[1], null));
    static final Map<String, Integer> RECENT =
        Collections.unmodifiableMap(new LinkedHashMap<>(16, 0.75f, true));

    static {
      Map<String, Integer> codes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      codes.put("a", 1);
      CODES = Collections.unmodifiableMap(codes);
    }
  }

  @Test
  void theOnlyViewOfATableMayBePublicAndPassedAround() {
    assertPasses(() -> Views.WORDS);
    assertPasses(() -> Views.CODES.entrySet().stream().count());
  }

  @Test
  void aViewOfWhatCanChangeIsRefused() {
    assertReaches("Views.LIVE", () -> Views.LIVE.size());
    assertReaches("Views.ROWS", () -> Views.ROWS.size());
    assertReaches("Views.RECENT", () -> Views.RECENT.get("a"));
  }
}
