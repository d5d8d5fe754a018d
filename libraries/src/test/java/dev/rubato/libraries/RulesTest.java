package dev.rubato.libraries;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.rubato.sharing.Sharing;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SimpleTimeZone;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Checks each line of the rules that Rubato ships against the libraries that it names. */
class RulesTest {
  private static final String FILE = "/dev/rubato/internal/proof/libraries.rules";

  /** The types whose line also excepts the mutators of a subtype. */
  private static final Map<Class<?>, Class<?>> SUBTYPES =
      Map.of(TimeZone.class, SimpleTimeZone.class);

  /** A line's words, which are a verdict, a type and pairs of a keyword and names. */
  private record Line(List<String> words, String source) {
    static Line of(String text) {
      String[] parts = text.split("#", 2);
      return new Line(
          List.of(parts[0].strip().replaceAll("\\s*,\\s*", ",").split("\\s+", -1)),
          parts.length == 2 ? parts[1] : "");
    }

    /** A type has one verdict, and may bind besides. */
    String subject() {
      return (words.getFirst().equals("binds") ? "binds " : "") + words.get(1);
    }

    List<String> names(String keyword) {
      int at = words.indexOf(keyword);
      return at < 0 ? List.of() : List.of(words.get(at + 1).split(",", -1));
    }
  }

  @Test
  void noTypeHasTwoVerdicts() throws IOException {
    assertThat(lines()).extracting(Line::subject).isNotEmpty().doesNotHaveDuplicates();
  }

  @TestFactory
  Stream<DynamicTest> eachLineFitsItsClass() throws IOException {
    return lines().stream().map(line -> dynamicTest(line.subject(), () -> check(line)));
  }

  private static void check(Line line) throws ClassNotFoundException {
    Class<?> type = Class.forName(line.words().get(1), false, RulesTest.class.getClassLoader());
    assertThat(line.source()).as("the source for %s", type).isNotBlank();
    for (String name : line.names("except")) {
      assertThat(methods(SUBTYPES.getOrDefault(type, type)).map(Method::getName))
          .as("%s of %s", name, type)
          .anyMatch(method -> method.matches(name.replace("$", "\\$").replace("*", ".*")));
    }
    // The fields after `named` are in generated subclasses, so only a table can check them.
    for (String keyword : List.of("holds", "by", "if")) {
      for (String name : line.names(keyword)) {
        assertThat(
                methods(type)
                    .filter(method -> method.getParameterCount() == 0)
                    .map(Method::getName))
            .as("methods of %s without parameters", type)
            .contains(name);
      }
    }
    for (String name : line.names("without")) {
      assertThat(
              Stream.concat(fields(type), fields(type).flatMap(held -> fields(held.getType())))
                  .map(Field::getName))
          .as("fields of %s and of what it holds", type)
          .contains(name);
    }
  }

  private static Stream<Method> methods(Class<?> type) {
    return Arrays.stream(type.getMethods())
        .filter(method -> !Modifier.isStatic(method.getModifiers()));
  }

  private static Stream<Field> fields(Class<?> type) {
    return Stream.<Class<?>>iterate(type, each -> each != null, Class::getSuperclass)
        .flatMap(each -> Arrays.stream(each.getDeclaredFields()));
  }

  private static List<Line> lines() throws IOException {
    try (InputStream in = Sharing.class.getResourceAsStream(FILE)) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .filter(text -> !text.isBlank() && !text.strip().startsWith("#"))
          .map(Line::of)
          .toList();
    }
  }
}
