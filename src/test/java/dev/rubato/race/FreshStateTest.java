package dev.rubato.race;

import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.together;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.function.Action;
import dev.rubato.race.Threads.Counter;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What each schedule starts with, and what crosses between the caller and the body. */
class FreshStateTest {
  private static class Base {
    static final List<String> LOG = new ArrayList<>();
    static int made = 10;
  }

  private static final class Derived extends Base {
    static {
      LOG.add("derived");
    }

    Derived() {
      made++;
    }
  }

  private enum Singleton {
    INSTANCE;

    @SuppressWarnings("ImmutableEnumChecker") // Its state is the subject.
    final AtomicInteger uses = new AtomicInteger();
  }

  private interface Constants {
    Counter SHARED = new Counter();
  }

  private static final class Holder {
    static final Counter INSTANCE = create();

    static Counter create() {
      Counter counter = new Counter();
      counter.value = 5;
      return counter;
    }
  }

  private static final class Pool {
    static final ExecutorService INSTANCE = Executors.newFixedThreadPool(2);
  }

  private record Pair(Counter counter, Set<TimeUnit> units, Optional<Singleton> singleton) {}

  private record Sum(int value, List<Singleton> tags) {}

  /** Makes the search run more than one schedule. */
  private static void race() throws InterruptedException {
    AtomicInteger counter = new AtomicInteger();
    together(counter::incrementAndGet, counter::incrementAndGet);
  }

  @Test
  void staticsAreInitialisedAgainAtTheirFirstUse() {
    assertOutcomes(
        () -> {
          race();
          Base.LOG.add("before");
          Object _ = new Derived();
          return Base.LOG + " " + Base.made;
        },
        "[before, derived] 11");
  }

  @Test
  void stateInEnumsAndInterfacesIsFreshToo() {
    assertOutcomes(
        () -> {
          race();
          return Singleton.INSTANCE.uses.incrementAndGet();
        },
        1);
    assertOutcomes(
        () -> {
          race();
          return ++Constants.SHARED.value;
        },
        1);
  }

  interface Cached {
    Map<String, Integer> SEEN = new ConcurrentHashMap<>();
  }

  enum Registered {
    ONLY;

    Registered() {
      Cached.SEEN.put("registered", 1);
    }
  }

  @Test
  void mapOfAnInterfaceIsEmptyAgainButKeepsWhatAnEnumPutsThere() {
    assertOutcomes(
        () -> {
          together(
              () -> Cached.SEEN.merge("key", 1, Integer::sum),
              () -> Cached.SEEN.merge("key", 1, Integer::sum));
          return Cached.SEEN.get("key");
        },
        2);
    assertOutcomes(
        () -> {
          assertThat(Registered.values()).hasSize(1);
          together(() -> Cached.SEEN.put("key", 1), () -> Cached.SEEN.put("key", 2));
          return Cached.SEEN.size();
        },
        2);
  }

  @Test
  void classInitialisationPublishes() {
    assertProven(
        () -> {
          Action<?> read = () -> assertThat(Holder.INSTANCE.value).isEqualTo(5);
          together(read, read);
        });
  }

  @Test
  void poolInAStaticFieldIsControlled() {
    assertOutcomes(
        () -> {
          race();
          return Pool.INSTANCE.submit(() -> 1).get();
        },
        1);
  }

  @Test
  void eachScheduleGetsItsOwnCopyOfTheCaptures() {
    Counter counter = new Counter();
    AtomicInteger atomic = new AtomicInteger(10);
    Map<String, List<Object>> map = new HashMap<>(Map.of("k", new ArrayList<>(List.of(counter))));
    Pair pair = new Pair(counter, EnumSet.of(SECONDS), Optional.of(Singleton.INSTANCE));
    assertOutcomes(
        () -> {
          race();
          counter.value++;
          map.get("k").add("more");
          assertThat(map.get("k")).containsExactly(pair.counter(), "more");
          return new Sum(
              counter.value + atomic.incrementAndGet() + pair.units().size(),
              List.of(pair.singleton().orElseThrow()));
        },
        new Sum(13, List.of(Singleton.INSTANCE)));
    assertThat(counter.value).isZero();
  }

  private static final class Overdrawn extends Exception {
    final int amount;

    Overdrawn(int amount) {
      super("overdrawn", new ArithmeticException());
      this.amount = amount;
    }
  }

  @Test
  void failureComesBackAsTheCallersOwnClass() {
    assertThat(
            Races.explore(
                    () -> {
                      throw new Overdrawn(5);
                    })
                .failure())
        .hasMessage("overdrawn")
        .hasCauseInstanceOf(ArithmeticException.class)
        .hasStackTraceContaining("FreshStateTest.lambda")
        .isInstanceOfSatisfying(
            Overdrawn.class, overdrawn -> assertThat(overdrawn.amount).isEqualTo(5));
  }

  @Test
  void captureThatCannotBeCopiedIsRefused() {
    Runnable plain = () -> {};
    assertThatThrownBy(() -> Races.check(plain::run))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("a lambda of", "Create it inside the body");
  }

  @Test
  void resultWithoutEqualsIsRefused() {
    assertThatThrownBy(
            () ->
                Races.outcomes(
                    () -> {
                      race();
                      return new int[1];
                    }))
        .hasMessageContaining("int[] does not define");
  }

  @Test
  void hashOrderOfPlainObjectsRepeats() {
    Outcomes<List<Integer>> orders =
        Races.outcomes(
            () -> {
              race();
              Set<Counter> set = new HashSet<>();
              for (int i = 0; i < 10; i++) {
                Counter counter = new Counter();
                counter.value = i;
                set.add(counter);
              }
              return set.stream().map(counter -> counter.value).toList();
            });
    assertThat(orders).hasSize(1);
  }

  @Test
  void searchesRunSideBySide() throws InterruptedException {
    List<Set<Integer>> results = new CopyOnWriteArrayList<>();
    Action<?> search =
        () ->
            results.add(
                Races.outcomes(
                    () -> {
                      race();
                      return ++Base.made;
                    }));
    together(search, search, search);
    assertThat(results).containsExactly(Set.of(11), Set.of(11), Set.of(11));
  }
}
