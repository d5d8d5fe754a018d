package dev.rubato.libraries.races;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.race.RaceAction;
import dev.rubato.race.RaceReport;
import dev.rubato.race.Races;

/** What the race tests of libraries share. */
final class Verdicts {
  private static final int SCHEDULES = 40;

  /** Data that only the library under test can publish. */
  static final class Box {
    int value;
  }

  private Verdicts() {}

  static void both(RaceAction one, RaceAction other) throws Exception {
    Thread thread =
        Thread.ofPlatform()
            .start(
                () -> {
                  try {
                    one.run();
                  } catch (Exception e) {
                    throw new AssertionError(e);
                  }
                });
    other.run();
    thread.join();
  }

  static void twice(RaceAction action) throws Exception {
    both(action, action);
  }

  /** Returns the text of the report. */
  static String assertPasses(RaceAction body) {
    RaceReport report = Races.configure().maxSchedules(SCHEDULES).explore(body);
    assertThat(report.failed()).as("%s", report).isFalse();
    assertThat(report.uncontrolled()).isEmpty();
    return report.toString();
  }

  static void assertFailsAndReplays(RaceReport.Kind kind, RaceAction body) {
    RaceReport report = Races.configure().maxSchedules(SCHEDULES).explore(body);
    assertThat(report.kind()).as("%s", report).isEqualTo(kind);
    assertThat(Races.replay(report.token(), body).kind()).isEqualTo(kind);
  }
}
