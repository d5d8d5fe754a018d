package dev.rubato.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The choice between one carrier and all, on made-up rates and without a clock. */
class TrialsTest {
  private static final int LONG_STORM = 10_000;

  private final Trials trials = new Trials();

  @Test
  void aStormThatIsFasterNarrowRunsNarrowExceptForTrials() {
    assertThat(narrowWindows(LONG_STORM, 2, 1)).isBetween(9_800, LONG_STORM - 30);
  }

  @Test
  void aStormThatIsFasterWideRunsWideExceptForTrials() {
    assertThat(narrowWindows(LONG_STORM, 1, 2)).isBetween(30, 300);
  }

  @Test
  void aTieStaysWide() {
    assertThat(narrowWindows(LONG_STORM, 1, 1)).isLessThan(300);
  }

  @Test
  void aShortStormFindsTheFasterWayToo() {
    assertThat(narrowWindows(40, 2, 1)).isGreaterThan(30);
  }

  @Test
  void aChangeInTheWorkIsFollowedWithinOneInterval() {
    int lag = Trials.LONGEST_INTERVAL + 2 * Trials.NARROWING_WINDOWS;
    narrowWindows(LONG_STORM, 20, 10);

    narrowWindows(lag, 1, 2);
    assertThat(narrowWindows(1_000, 1, 2)).isLessThan(100);

    narrowWindows(lag, 2, 1);
    assertThat(narrowWindows(1_000, 2, 1)).isGreaterThan(950);
  }

  @Test
  void coldCachesAfterAChangeAreNotHeldAgainstIt() {
    int narrow = 0;
    int narrowInARow = 0;
    for (int window = 0; window < 1_000; window++) {
      narrowInARow = trials.isNarrow() ? narrowInARow + 1 : 0;
      narrow += trials.isNarrow() ? 1 : 0;
      trials.noteStorm(narrowInARow == 0 ? 2 : narrowInARow <= Trials.NARROWING_WINDOWS ? 1 : 3);
    }
    assertThat(narrow).isGreaterThan(950);
  }

  @Test
  void otherWorkGetsEveryCarrierAtOnceAndTheNextStormStartsFromWhatWasLearnt() {
    narrowWindows(100, 2, 1);
    assertThat(trials.isNarrow()).isTrue();

    trials.noteCalm();
    assertThat(trials.isNarrow()).isFalse();

    trials.noteStorm(1);
    assertThat(trials.isNarrow()).isTrue();
  }

  @Test
  void stormsOfOneWindowNeverNarrow() {
    for (int i = 0; i < 100; i++) {
      trials.noteCalm();
      trials.noteStorm(1);
      assertThat(trials.isNarrow()).isFalse();
    }
  }

  /** Runs a storm that has one rate when narrow and another when wide. */
  private int narrowWindows(int windows, double narrowRate, double wideRate) {
    int narrow = 0;
    for (int window = 0; window < windows; window++) {
      narrow += trials.isNarrow() ? 1 : 0;
      trials.noteStorm(trials.isNarrow() ? narrowRate : wideRate);
    }
    return narrow;
  }
}
