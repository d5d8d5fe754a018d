package dev.rubato.internal.explore.search;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.explore.linear.CallHistory;
import dev.rubato.internal.explore.linear.Scenario;
import dev.rubato.internal.explore.linear.ScenarioSource;
import dev.rubato.internal.explore.linear.ScenarioSubject;
import dev.rubato.internal.explore.run.Candidates;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.ExploredThread;
import dev.rubato.internal.explore.run.History;
import dev.rubato.internal.explore.run.Settings;
import dev.rubato.internal.explore.run.Strategy;
import dev.rubato.internal.explore.run.Token;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Searches for a scenario and a schedule in which a structure is not linearizable. Most bugs show
 * in many schedules of the right scenario, so the budget goes to many scenarios, a little to each.
 */
public final class ScenarioSearch {
  /** With up to this many parallel calls, a scenario has a chance of being searched in full. */
  private static final int SMALL = 3;

  private static final int SYSTEMATIC_SCHEDULES = 40;
  private static final int SAMPLES = 20;

  /** A simpler scenario gets this many times the usual effort, since it is likely to fail too. */
  private static final int SHRINKING_EFFORT = 4;

  /** A few calls need nothing like a whole test's steps, and each endless wait uses them all. */
  private static final long DEFAULT_MAX_STEPS = 200_000;

  private final ScenarioSubject subject;
  private final Settings settings;
  private final ScenarioRunner runner;

  public ScenarioSearch(ScenarioSubject subject, Settings given) {
    this.subject = subject;
    this.settings =
        given.maxSteps == new Settings().maxSteps
            ? given.with(changed -> changed.maxSteps = DEFAULT_MAX_STEPS)
            : given;
    this.runner = new ScenarioRunner(subject, settings);
  }

  /** Searches until a scenario fails or the budget is spent. */
  public Findings explore() {
    Search search = new Search(subject, runner, settings, false);
    return Driver.run(runner, () -> explore(search), search::unfinished);
  }

  /**
   * Runs the one scenario and schedule of a token.
   *
   * @throws IllegalArgumentException if it is mistyped, or does not fit the subject
   */
  public Findings replay(String text) {
    Scenario.Scheduled parsed = Scenario.parse(text, subject.operations);
    Token token = Token.parse(parsed.schedule());
    Search search = new Search(subject, runner, settings.with(token::restore), false);
    runner.turnTo(parsed.scenario());
    Supplier<Findings> replay =
        () -> {
          Findings findings;
          int known;
          do { // A race that is excused only now may have hidden another.
            known = runner.racing.size();
            findings = search.replay(token);
          } while (runner.racing.size() > known);
          return findings.withToken(text.strip());
        };
    return Driver.run(runner, replay, search::unfinished);
  }

  private Findings explore(Search search) {
    ScenarioSource source = new ScenarioSource(subject.operations, settings.seed);
    int scenarios = 0;
    for (; search.hasBudget(); scenarios++) {
      Scenario scenario = source.next();
      Execution failed = probe(search, scenario, 1);
      if (failed != null) {
        return explain(search, scenario, failed);
      }
    }
    return search.passed(caveat(scenarios));
  }

  private @Nullable Execution probe(Search search, Scenario scenario, int effort) {
    runner.turnTo(scenario);
    if (scenario.isOneAgainstMany()) {
      Execution failed = search.sweep(CallHistory.threadName(1));
      if (failed != null || effort == 1) {
        return failed;
      }
    }
    int systematic = scenario.parallelCalls() <= SMALL ? effort * SYSTEMATIC_SCHEDULES : 1;
    return search.probe(systematic, effort * SAMPLES);
  }

  private Findings explain(Search search, Scenario found, Execution failed) {
    Search shrinking =
        new Search(subject, runner, settings.with(changed -> changed.maxSchedules = 0), false);
    Scenario simplest = found;
    Execution run = failed;
    Scenario before;
    do {
      before = simplest;
      List<Scenario> simpler = simplest.simplifications();
      for (int i = 0; i < simpler.size() && !runner.code.hasEscapes(); ) {
        runner.turnTo(simpler.get(i));
        Execution again = runner.run(settings, new Retracing(run.history), run.seed, false);
        again =
            again.failure() != null ? again : probe(shrinking, simpler.get(i), SHRINKING_EFFORT);
        if (again != null && again.signature().equals(failed.signature())) {
          simplest = simpler.get(i);
          simpler = simplest.simplifications();
          run = again;
        } else {
          i++;
        }
      }
    } while (simplest != before);
    runner.turnTo(simplest);
    Findings findings = search.explain(run);
    return findings.withToken(simplest.token(requireNonNull(findings.token()), subject.operations));
  }

  /** Follows a schedule of a larger scenario, without the steps that no thread is about to take. */
  private static final class Retracing implements Strategy {
    private final Iterator<History.Choice> choices;

    Retracing(History original) {
      choices = original.choices.iterator();
    }

    @Override
    public ExploredThread choose(Candidates candidates, ExploredThread usual) {
      while (choices.hasNext()) {
        History.Choice choice = choices.next();
        ExploredThread thread =
            ExploredThread.withId(choice.thread().id, candidates.enabled, usual);
        if (thread.id == choice.thread().id && thread.site == choice.site()) {
          return thread;
        }
      }
      return usual;
    }

    @Override
    public ExploredThread pick(List<ExploredThread> waiters) {
      return waiters.getFirst();
    }
  }

  private String caveat(int scenarios) {
    List<String> throwing = subject.alwaysThrowing();
    if (throwing.size() == subject.operations.size()) {
      throw new IllegalArgumentException(
          "Nothing was checked, as every call threw: "
              + String.join(", ", throwing)
              + ". Declare an operation that can succeed.");
    }
    return String.format(Locale.ROOT, "it tried only %,d scenarios", scenarios)
        + ", and took each call into the JDK as one step"
        + listed(
            "These data races changed no result, but a stale read was not tried", runner.racing)
        + listed("These operations threw at every call", throwing);
  }

  private static String listed(String heading, Collection<String> names) {
    return names.isEmpty() ? "" : ".\n" + heading + ": " + String.join(", ", names);
  }
}
