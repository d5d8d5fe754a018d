package dev.rubato.sharing;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.error.IsolationException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** A refusal spells each kind of step on the way to its culprit. */
class RefusalPathTest {
  /** What can be neither shared nor copied. */
  private static final Thread CULPRIT = new Thread(() -> {});

  static final class Labelled extends ArrayList<Object> {
    Object first = "label";
    Object second = "label";
  }

  static final class Failed extends RuntimeException {
    Object first = "detail";
    Object second = "detail";
  }

  static final class Outer {
    final Object held = CULPRIT;

    final class Inner {
      Object held() {
        return held;
      }
    }
  }

  private static Map<Object, Object> mapEndingIn(Object key, Object value) {
    Map<Object, Object> map = new LinkedHashMap<>();
    map.put("first", 1);
    map.put("second", 2);
    map.put(key, value);
    return map;
  }

  private static void assertPath(Object message, String path) {
    assertThatThrownBy(() -> Sharing.copy(message))
        .isInstanceOf(IsolationException.class)
        .hasMessageContaining("\n  " + path + " is a java.lang.Thread\n");
  }

  @Test
  void aValueOfAMapIsNamedByItsKeyIfThatIsShortAndPlain() {
    assertPath(mapEndingIn(7, CULPRIT), "value[7]");
    assertPath(mapEndingIn(7L, CULPRIT), "value[7]");
    assertPath(mapEndingIn(TimeUnit.DAYS, CULPRIT), "value[DAYS]");
    assertPath(mapEndingIn("k".repeat(100), CULPRIT), "value.values()[2]");
    assertPath(mapEndingIn(List.of(7), CULPRIT), "value.values()[2]");
  }

  @Test
  void aKeyAndAnArrayElementAreNamedByTheirPlaces() {
    assertPath(mapEndingIn(CULPRIT, 3), "value.keySet()[2]");
    assertPath(new Object[] {1, CULPRIT}, "value[1]");
  }

  @Test
  void aComparatorAndDefaultsAreStepsApartFromTheContents() {
    Properties defaults = new Properties();
    defaults.putAll(Map.of("owner", CULPRIT));
    Thread captured = CULPRIT;
    Function<String, String> key = text -> text + captured.getName();

    assertPath(new Properties(defaults), "value.defaults[\"owner\"]");
    assertPath(new TreeMap<>(Map.of("a", 1, "b", CULPRIT)), "value[\"b\"]");
    assertPath(
        new TreeSet<>(Comparator.comparing(key)), "value.comparator().<capture 1>.<capture 1>");
  }

  @Test
  void anEnclosingInstanceIsCalledThat() {
    assertPath(new Outer().new Inner(), "Inner.<enclosing instance>.held");
  }

  @Test
  void aSubclassOfACollectionHasBothElementsAndFields() {
    Labelled list = new Labelled();
    list.add("element");
    list.second = CULPRIT;
    assertPath(list, "Labelled.second");
    list.first = CULPRIT;
    assertPath(list, "Labelled.first");
    list.add(CULPRIT);
    assertPath(list, "Labelled[1]");
  }

  @Test
  void anExceptionHasBothItsOwnFieldsAndItsCause() {
    Failed cause = new Failed();
    cause.second = CULPRIT;
    assertPath(new Failed().initCause(cause), "Failed.cause.second");
  }

  @Test
  void makeShareableGivesThePathThroughAMap() {
    assertThatThrownBy(() -> Sharing.makeShareable(mapEndingIn("third", CULPRIT)))
        .hasMessageContaining("value[\"third\"] is a java.lang.Thread");
  }

  @Test
  void aLambdaThatTheJdkComposedIsRefusedWithTheRemedy() {
    assertThatThrownBy(() -> Sharing.copy(Predicate.not(String::isEmpty)))
        .hasMessageContainingAll("a lambda of the JDK's", "a lambda of your own");
  }
}
