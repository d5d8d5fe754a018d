package dev.rubato.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.internal.proof.Rules;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The lines of a rules file that say how to copy. */
@SuppressWarnings("UnusedVariable") // The fixtures are there to be copied.
class CopyRulesTest {
  public static final class Cursor {
    final Thread owner = Thread.currentThread();
    int forks;

    public Cursor fork() {
      var fork = new Cursor();
      fork.forks = forks + 1;
      return fork;
    }
  }

  static final class Source {
    final Thread reader = Thread.currentThread();
    final List<String> header = new ArrayList<>(List.of("name"));
  }

  static final class Row {
    final Source source = new Source();
    long opened = 5;
  }

  static final class Secret {
    int value;
  }

  static final class Misspelt {
    int value;
  }

  @BeforeAll
  static void loadTheRules(@TempDir Path folder) throws IOException {
    Path file = folder.resolve(Rules.RESOURCE);
    Files.createDirectories(file.getParent());
    Files.write(
        file,
        List.of(
            "copy " + Cursor.class.getName() + " by fork",
            "copy " + Row.class.getName() + " without opened,reader",
            "refuse " + Secret.class.getName(),
            "copy " + Misspelt.class.getName() + " without valeu"));
    try (var loader = new URLClassLoader(new URL[] {folder.toUri().toURL()}, null)) {
      Rules.load(loader);
    }
  }

  @Test
  void aMethodMakesTheCopy() {
    assertThat(Shipment.copy(new Cursor()).forks).isOne();
  }

  @Test
  void fieldsAreLeftOutOfTheObjectAndOfWhatItHolds() {
    Row row = new Row();
    for (int i = 0; i <= Shape.USES_BEFORE_COMPILING; i++) {
      Row copy = Shipment.copy(row);
      assertThat(copy.opened).isZero();
      assertThat(copy.source.reader).isNull();
      assertThat(copy.source.header).isNotSameAs(row.source.header).containsExactly("name");
    }
    assertThatThrownBy(() -> Shipment.copy(row.source)).hasMessageContaining("Source.reader");
  }

  @Test
  void aRefusalGivesTheLineOfItsRule() {
    assertThatThrownBy(() -> Shipment.copy(new Secret())).hasMessageContaining("rules, line 3");
    assertThatThrownBy(() -> Shipment.copy(new Misspelt()))
        .hasMessageContainingAll("no field `valeu`", "rules, line 4");
  }
}
