package dev.rubato.race;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** Tokens that release 0.1.0 recorded, one for each outcome of each program. */
class Version1Test {
  @ParameterizedTest
  @CsvFileSource(resources = "version-1-tokens.tsv", delimiter = '\t')
  void tokenGivesTheOutcomeThatItRecorded(String program, String outcome, String token) {
    RaceAction body =
        () -> {
          if (InterruptedPrograms.run(program).equals(outcome)) {
            throw new AssertionError(outcome);
          }
        };
    assertThat(Races.configure().allowUncontrolled().replay(token, body).failure())
        .hasMessage(outcome);
  }
}
