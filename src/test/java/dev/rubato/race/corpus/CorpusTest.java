package dev.rubato.race.corpus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.race.RaceReport;
import dev.rubato.race.Races;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the corpus under the explorer's default settings. */
class CorpusTest {
  @ParameterizedTest
  @EnumSource
  void bugIsFoundAndItsTokenReplays(Bug bug) {
    RaceReport found = Races.explore(bug.body(false));
    assertShows(bug, found);

    RaceReport replayed = Races.replay(found.token(), bug.body(false));
    assertShows(bug, replayed);
    assertThat(replayed.failure()).hasToString(found.failure().toString());
  }

  @ParameterizedTest
  @EnumSource
  void twinPasses(Bug bug) {
    Races.check(bug.body(true));
  }

  private static void assertShows(Bug bug, RaceReport report) {
    assertThat(report.kind()).as("%s", report).isEqualTo(bug.kind);
    assertThat(report.failure().toString()).containsPattern(bug.evidence);
    assertThat(report.uncontrolled()).isEmpty();
  }
}
