package dev.rubato.race.structures;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.race.RaceReport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks the structures under the default settings. */
class StructuresTest {
  @ParameterizedTest
  @EnumSource
  void brokenOneFailsAndItsTokenReplays(Structure structure) {
    RaceReport found = structure.check(false).explore();
    assertThat(found.kind()).as("%s", found).isIn(structure.symptoms());

    RaceReport replayed = structure.check(false).replay(found.token());
    assertThat(replayed.failure()).hasToString(found.failure().toString());
  }

  @ParameterizedTest
  @EnumSource
  void soundOnePasses(Structure structure) {
    structure.check(true).check();
  }
}
