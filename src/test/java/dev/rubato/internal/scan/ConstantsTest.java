package dev.rubato.internal.scan;

import static dev.rubato.internal.scan.Checks.assertPasses;
import static dev.rubato.internal.scan.Checks.assertReaches;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which initialisers prove a constant shareable, and the near misses that must not. */
@SuppressWarnings("NonFinalStaticField") // The fixtures are the mistakes that the check is for.
class ConstantsTest {
  private static final AtomicBoolean INITIALISED = new AtomicBoolean();

  static class Point {
    final int x = 1;
  }

  static class Cursor {
    int position;
  }

  static class Buffer {
    final StringBuilder text = new StringBuilder();
  }

  static final class Proven {
    static final Object POINT = new Point();
    static final Object ALIAS = POINT;
    static final Object MADE = make();
    static final Object TEXT = String.valueOf(1);
    static final List<String> LISTED = Stream.of("a").toList();
    static final Set<String> COLLECTED = Stream.of("a").collect(Collectors.toUnmodifiableSet());
    static final List<String> FOREIGN = ImmutableList.of("a");
    static final List<Object> VARARGS = List.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, "eleven");

    static {
      INITIALISED.set(true);
    }

    private static Object make() {
      return new Point();
    }
  }

  @Test
  void provenConstantsPassWithoutInitialisingTheirClass() {
    assertPasses(
        () ->
            Arrays.asList(
                Proven.POINT,
                Proven.ALIAS,
                Proven.MADE,
                Proven.TEXT,
                Proven.LISTED,
                Proven.COLLECTED,
                Proven.FOREIGN,
                Proven.VARARGS));
    assertThat(INITIALISED).isFalse();
  }

  static final class Mutable {
    static Object variable = new Cursor();
    static final Object CURSOR = new Cursor();
    static final Object BUFFER = new Buffer();
    static final Object ALIAS = CURSOR;
    static final Object SNAPSHOT = variable;
    static final Object FIELD = new Buffer().text;
    static final Object CLONE = new ArrayList<>().clone();
    static final List<String> COLLECTED =
        Stream.of("a").collect(Collectors.toCollection(ArrayList::new));
    static final Object LISTED = Stream.of(new Cursor()).toList();
    static final List<Object> SECOND = List.of("first", new Cursor());
    static final List<Object> VARARGS = List.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, new Cursor());
    static final List<Object> SPREAD = List.of(Stream.of(new Cursor()).toArray());
  }

  @Test
  void initialisersThatOnlyResembleThoseAreRefused() {
    assertReaches("Mutable.CURSOR", () -> Mutable.CURSOR);
    assertReaches("Mutable.BUFFER", () -> Mutable.BUFFER);
    assertReaches("Mutable.ALIAS", () -> Mutable.ALIAS);
    assertReaches("Mutable.SNAPSHOT", () -> Mutable.SNAPSHOT);
    assertReaches("Mutable.FIELD", () -> Mutable.FIELD);
    assertReaches("Mutable.CLONE", () -> Mutable.CLONE);
    assertReaches("Mutable.COLLECTED", () -> Mutable.COLLECTED);
    assertReaches("Mutable.LISTED", () -> Mutable.LISTED);
    assertReaches("Mutable.SECOND", () -> Mutable.SECOND);
    assertReaches("Mutable.VARARGS", () -> Mutable.VARARGS);
    assertReaches("Mutable.SPREAD", () -> Mutable.SPREAD);
  }

  static final class Exposed {
    static int limit = 10;
    static final int[] TABLE = {1};
  }

  private static final class Hidden {
    static int limit = 10;
    static final int[] TABLE = {1};
  }

  @Test
  void aFieldThatNobodyChangesIsAConstantOnlyIfNoOtherClassCould() {
    assertPasses(() -> Hidden.limit + Hidden.TABLE[0]);
    assertReaches("Exposed.limit", () -> Exposed.limit);
    assertReaches("Exposed.TABLE", () -> Exposed.TABLE[0]);
  }

  @SuppressWarnings("UnusedMethod") // That they could be called is enough.
  private static final class Written {
    static final int[] IN_A_LATER_ROUND = {1};
    static final long[] IN_AN_EXPRESSION = {1};

    static void rotate() {
      int[] target = new int[1];
      int[] next = new int[1];
      for (int round = 0; round < 3; round++) {
        target[0] = round;
        target = next;
        next = IN_A_LATER_ROUND;
      }
    }

    static long count() {
      return IN_AN_EXPRESSION[0]++;
    }
  }

  @Test
  void aTableIsRefusedHoweverRoundaboutTheWriteIs() {
    assertReaches("Written.IN_A_LATER_ROUND", () -> Written.IN_A_LATER_ROUND[0]);
    assertReaches("Written.IN_AN_EXPRESSION", () -> Written.IN_AN_EXPRESSION[0]);
  }

  @SuppressWarnings("UnusedMethod") // That they could be called is enough.
  private static final class Aliased {
    static final List<String> OVER_A_KEPT_ARRAY = Arrays.asList(Outside.NAMES);
    static final List<String> FROM_THE_JDK = Objects.requireNonNull(Outside.LIST);
    static final int[][] ROWS_COPIED = {{1}};
    static final String[] READ_THROUGH_A_VIEW = {"a"};
    static final String[] SET_THROUGH_A_VIEW = {"a"};
    static final int[] SET_IN_A_HANDLER = {1};

    static void write() {
      Arrays.copyOf(ROWS_COPIED, 1)[0][0] = 2;
      Arrays.asList(SET_THROUGH_A_VIEW).set(0, "b");
    }

    static void recover(Runnable attempt) {
      int[] target = new int[1];
      try {
        target = SET_IN_A_HANDLER;
        attempt.run();
      } catch (RuntimeException e) {
        target[0] = 2;
      }
    }
  }

  static final class Outside {
    static final String[] NAMES = {"a"};
    static final List<String> LIST = new ArrayList<>();
  }

  @Test
  void aTableIsRefusedIfItCanBeChangedUnderAnotherName() {
    assertPasses(() -> Arrays.asList(Aliased.READ_THROUGH_A_VIEW).contains("a"));
    assertReaches("Aliased.OVER_A_KEPT_ARRAY", () -> Aliased.OVER_A_KEPT_ARRAY.size());
    assertReaches("Aliased.FROM_THE_JDK", () -> Aliased.FROM_THE_JDK.size());
    assertReaches("Aliased.ROWS_COPIED", () -> Aliased.ROWS_COPIED[0][0]);
    assertReaches("Aliased.SET_THROUGH_A_VIEW", () -> Aliased.SET_THROUGH_A_VIEW[0]);
    assertReaches("Aliased.SET_IN_A_HANDLER", () -> Aliased.SET_IN_A_HANDLER[0]);
  }

  static final class Composed {
    static final Comparator<String> REVERSED = byPlaceIn(new ArrayList<>()).reversed();

    private static Comparator<String> byPlaceIn(List<String> order) {
      return Comparator.comparingInt(order::indexOf);
    }
  }

  @Test
  void aCombinatorIsNoMoreShareableThanItsReceiver() {
    assertReaches("Composed.REVERSED", () -> Composed.REVERSED);
  }
}
