package dev.rubato.race;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.explore.load.BodySubject;
import dev.rubato.internal.explore.load.Subject;
import dev.rubato.internal.explore.run.Failure;
import dev.rubato.internal.explore.run.Settings;
import dev.rubato.internal.explore.search.Findings;
import dev.rubato.internal.explore.search.Search;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a search for races, and the methods that run one. It is immutable: each setting
 * returns a new explorer. Any number of searches can run at once. Ruby has no equivalent.
 *
 * <p>A search that is interrupted throws {@link java.util.concurrent.CancellationException}, and
 * leaves the interrupt flag set.
 */
public final class Explorer {
  private static final String SEED_PROPERTY = "rubato.race.seed";
  private static final String REPLAY = "Races.replay(\"%s\", body)";
  private static final String REPLAY_VALUE = "Races.replayValue(\"%s\", body)";
  private static final Duration LONGEST_STALL = Duration.ofDays(36_500);

  private final Settings settings;

  private Explorer(Settings settings) {
    this.settings = settings;
  }

  static Explorer withDefaults() {
    String seed = System.getProperty(SEED_PROPERTY, "0");
    try {
      return new Explorer(new Settings()).seed(Long.parseLong(seed));
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          SEED_PROPERTY + " must be a whole number, not \"" + seed + '"', e);
    }
  }

  /**
   * Runs at most this many schedules, however long they are. By default a search ends after 30,000
   * schedules or four million steps in all.
   */
  public Explorer maxSchedules(long schedules) {
    return with(changed -> changed.maxSchedules = positive(schedules, "maxSchedules"));
  }

  /** Reports a schedule as a livelock after this many steps. The default is ten million. */
  public Explorer maxSteps(long steps) {
    return with(changed -> changed.maxSteps = positive(steps, "maxSteps"));
  }

  /**
   * Chooses which schedules a search tries when it cannot try all, so that machines with different
   * seeds split the work. The default is the system property {@code rubato.race.seed}, or else
   * zero.
   */
  public Explorer seed(long seed) {
    return with(changed -> changed.seed = seed);
  }

  /**
   * Lets a thread that could run be held up for anything less than this, in whole milliseconds.
   * Shorter timeouts, and sleeps up to this long, therefore race with running threads, and others
   * end only when no thread can run. The default is one second.
   */
  public Explorer maxStall(Duration stall) {
    if (stall.isNegative()) {
      throw new IllegalArgumentException("maxStall must not be negative, but is " + stall);
    }
    Duration bounded = stall.compareTo(LONGEST_STALL) < 0 ? stall : LONGEST_STALL;
    return with(changed -> changed.maxStall = Duration.ofMillis(bounded.toMillis()));
  }

  /** Excuses data races on one field, as {@link BenignRace} does for a field that you can edit. */
  public Explorer allowRace(Class<?> owner, String field) {
    try {
      Set<String> fields = new HashSet<>(settings.benignFields);
      fields.add(owner.getName() + "." + owner.getDeclaredField(field).getName());
      return with(changed -> changed.benignFields = Set.copyOf(fields));
    } catch (NoSuchFieldException e) {
      throw new IllegalArgumentException(owner.getName() + " declares no field named " + field, e);
    }
  }

  /** Reports no data races, to see which outcomes a racy program has. */
  public Explorer ignoreDataRaces() {
    return with(changed -> changed.detectsRaces = false);
  }

  /** Lets a test pass although part of it was {@linkplain RaceReport#uncontrolled uncontrolled}. */
  public Explorer allowUncontrolled() {
    return with(changed -> changed.allowsUncontrolled = true);
  }

  /**
   * Searches for a schedule that fails.
   *
   * @throws AssertionError if there is one, with its steps and token in the message and the
   *     original failure as the cause; or if part of the body was uncontrolled
   * @throws IllegalArgumentException if the body captures something that cannot be copied
   */
  public void check(RaceAction body) {
    check(subjectOf(body), "", REPLAY);
  }

  /** Searches as {@link #check} does, but returns what it found instead of throwing. */
  public RaceReport explore(RaceAction body) {
    return new RaceReport(Search.explore(subjectOf(body), settings, false), false, REPLAY);
  }

  /**
   * Returns every result that the body gave under some schedule.
   *
   * @throws AssertionError as {@link #check} does
   * @throws IllegalArgumentException if a result cannot be copied, or does not define {@code
   *     equals}
   */
  public <T extends @Nullable Object> Outcomes<T> outcomes(RaceComputation<T> body) {
    Findings findings = Search.explore(subjectOf(body), settings, true);
    String advice =
        findings.failure() != null && findings.failure().kind() == Failure.Kind.DATA_RACE
            ? "\nTo list the outcomes of racy code, use Races.configure().ignoreDataRaces()."
            : "";
    new RaceReport(findings, false, REPLAY_VALUE + advice)
        .assertPassed(settings.allowsUncontrolled);
    return new Outcomes<>(findings);
  }

  /**
   * Runs the one schedule that a token names. The report shows its steps even if it passes.
   *
   * @throws IllegalArgumentException if the token is mistyped, or the code has changed since
   */
  public RaceReport replay(String token, RaceAction body) {
    return new RaceReport(Search.replay(subjectOf(body), settings, token, false), true, REPLAY);
  }

  /**
   * Returns the result of the one schedule that a token names.
   *
   * @throws AssertionError as {@link #check} does
   * @throws IllegalArgumentException as {@link #replay} does
   */
  public <T extends @Nullable Object> T replayValue(String token, RaceComputation<T> body) {
    Findings findings = Search.replay(subjectOf(body), settings, token, true);
    new RaceReport(findings, true, REPLAY_VALUE)
        .assertPassed(settings.allowsUncontrolled && !findings.results().isEmpty());
    return new Outcomes<T>(findings).iterator().next();
  }

  /**
   * Begins a check that the structures from a factory are linearizable. The budget is for all of
   * its scenarios together, and {@link #maxSteps} is 200,000 by default.
   */
  public <S> Linearizability<S> linearizability(RaceComputation<S> factory) {
    return new Linearizability<>(settings, subjectOf(factory), List.of());
  }

  /** Checks all schedules, or only the token's if it is not empty, and returns a passing report. */
  RaceReport check(Subject subject, String token, String usage) {
    Findings findings =
        token.isEmpty()
            ? Search.explore(subject, settings, false)
            : Search.replay(subject, settings, token, false);
    RaceReport report = new RaceReport(findings, !token.isEmpty(), usage);
    report.assertPassed(settings.allowsUncontrolled);
    return report;
  }

  private static Subject subjectOf(RaceAction body) {
    return new BodySubject(requireNonNull(body, "body"), twin -> () -> run((RaceAction) twin));
  }

  private static @Nullable Object run(RaceAction action) throws Exception {
    action.run();
    return null;
  }

  private static BodySubject subjectOf(RaceComputation<?> body) {
    return new BodySubject(
        requireNonNull(body, "body"), twin -> ((RaceComputation<?>) twin)::compute);
  }

  private static long positive(long value, String name) {
    if (value <= 0) {
      throw new IllegalArgumentException(name + " must be at least 1, but is " + value);
    }
    return value;
  }

  private Explorer with(Consumer<Settings> change) {
    return new Explorer(settings.with(change));
  }
}
