package dev.rubato.internal.scan;

import static dev.rubato.internal.scan.Checks.assertPasses;
import static dev.rubato.internal.scan.Checks.assertReaches;

import dev.rubato.sharing.Sharing;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** Code that a body never calls by name, but that the JDK runs for it. */
class HiddenCallbacksTest {
  static final class Ranks {
    static final Map<String, Integer> CACHE = new HashMap<>();

    static int of(String word) {
      return CACHE.computeIfAbsent(word, String::length);
    }
  }

  static final class Orders {
    static final Comparator<String> DESCENDING =
        Collections.reverseOrder(Comparator.comparingInt(Ranks::of));
    private static final Map<String, Integer> RANKED =
        new TreeMap<>(Comparator.comparingInt(Ranks::of));
    private static final Map<String, Integer> PLAIN =
        new TreeMap<>(Comparator.comparingInt(String::length));
  }

  @Test
  void aComparatorIsFollowedThroughTheJdksWrappers() {
    Comparator<String> reversed = Comparator.comparingInt(Ranks::of).reversed();
    Comparator<String> nullable = Comparator.nullsFirst(Comparator.comparingInt(Ranks::of));
    Comparator<String> plain = Comparator.nullsFirst(String.CASE_INSENSITIVE_ORDER.reversed());

    assertReaches("Ranks.CACHE", () -> reversed.compare("a", "b"));
    assertReaches("Ranks.CACHE", () -> nullable.compare("a", "b"));
    assertReaches("Ranks.CACHE", () -> Orders.DESCENDING.compare("a", "b"));
    assertPasses(() -> plain.compare("a", "b"));
  }

  @Test
  void aLookUpRunsTheComparatorOfASortedCollection() {
    Set<String> frozen = Sharing.makeShareable(new TreeSet<>(Comparator.comparingInt(Ranks::of)));

    assertReaches("Ranks.CACHE", () -> frozen.contains("a"));
    assertReaches("Ranks.CACHE", () -> Orders.RANKED.get("a"));
    assertPasses(() -> Orders.PLAIN.get("a"));
  }

  record Customer(String name) {
    @Override
    public String toString() {
      return name + Ranks.of(name);
    }
  }

  record Order(Customer customer) {}

  static final class Invoice {
    Customer customer;
  }

  private static Object message() {
    return List.of();
  }

  @Test
  void thePartsOfAMessageHaveCallbacksToo() {
    assertReaches("Ranks.CACHE", () -> ((Order) message()).toString());
    assertReaches("Ranks.CACHE", () -> "to " + ((Invoice) message()).customer);
  }

  static final class PerThread {
    static final ThreadLocal<Integer> NUMBERED =
        new ThreadLocal<>() {
          private int next;

          @Override
          protected Integer initialValue() {
            return next++;
          }
        };
    static final ThreadLocal<Object> COMMON = startingAs(new HashMap<>());
    static final ThreadLocal<Object> CONSTANT = startingAs("text");

    private static ThreadLocal<Object> startingAs(Object first) {
      return new ThreadLocal<>() {
        @Override
        protected Object initialValue() {
          return first;
        }
      };
    }
  }

  @Test
  void theFieldsOfAThreadLocalSubclassAreCommonToAllThreads() {
    assertReaches("PerThread.NUMBERED", () -> PerThread.NUMBERED.get())
        .hasMessageContaining("NUMBERED.next is not final");
    assertReaches("PerThread.COMMON", () -> PerThread.COMMON.get())
        .hasMessageContaining("COMMON.first is a java.util.HashMap");
    assertPasses(() -> PerThread.CONSTANT.get());
  }
}
