package dev.rubato.race;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.function.Action;
import java.util.ArrayList;
import java.util.List;

/** What the tests of the explorer share. */
final class Threads {
  static final class Counter {
    int value;
  }

  private Threads() {}

  static Thread start(Action<?> action) {
    Thread thread = new Thread(unchecked(action));
    thread.start();
    return thread;
  }

  /** Runs each action on a thread of its own, and waits for them all. */
  static void together(Action<?>... actions) throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (Action<?> action : actions) {
      threads.add(start(action));
    }
    for (Thread thread : threads) {
      thread.join();
    }
  }

  static Runnable unchecked(Action<?> action) {
    return () -> {
      try {
        action.run();
      } catch (RuntimeException e) {
        throw e;
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    };
  }

  /** Asserts that the body passes under every schedule. */
  static void assertProven(RaceAction body) {
    RaceReport report = Races.explore(body);
    assertThat(report.exhaustive()).as("%s", report).isTrue();
  }

  /** Asserts that a short search, with nothing uncontrolled, finds no failure. */
  static RaceReport assertPasses(RaceAction body) {
    RaceReport report = Races.configure().maxSchedules(300).explore(body);
    assertThat(report.failed()).as("%s", report).isFalse();
    assertThat(report.uncontrolled()).isEmpty();
    return report;
  }

  static RaceReport assertFails(RaceReport.Kind kind, RaceAction body) {
    RaceReport report = Races.explore(body);
    assertThat(report.kind()).as("%s", report).isEqualTo(kind);
    assertThat(report.exhaustive()).isFalse();
    assertThat(report.uncontrolled()).isEmpty();
    return report;
  }

  /** Asserts that the body passes, and that the report names what keeps it from being a proof. */
  static void assertGap(String gap, RaceAction body) {
    RaceReport report = Races.configure().maxSchedules(40).explore(body);
    assertThat(report.failed() || report.exhaustive()).as("%s", report).isFalse();
    assertThat(report.toString()).contains("Beyond the explorer's model", gap);
  }

  /** Asserts that these are all the results that the body can have. */
  static void assertOutcomes(RaceComputation<?> body, Object... expected) {
    Outcomes<?> outcomes = Races.outcomes(body);
    assertThat(new ArrayList<Object>(outcomes)).containsExactlyInAnyOrder(expected);
    assertThat(outcomes.exhaustive()).as("exhaustive after %d", outcomes.schedules()).isTrue();
  }

  /** Asserts that two increments can give 1 as well as 2. */
  static void assertLosesUpdate(RaceComputation<? extends Number> body) {
    Outcomes<? extends Number> outcomes = Races.configure().ignoreDataRaces().outcomes(body);
    assertThat(outcomes.stream().map(Number::intValue)).containsExactlyInAnyOrder(1, 2);
    assertThat(outcomes.exhaustive()).isTrue();
  }
}
