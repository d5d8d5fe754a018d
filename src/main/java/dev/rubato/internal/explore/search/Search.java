package dev.rubato.internal.explore.search;

import dev.rubato.internal.explore.load.Subject;
import dev.rubato.internal.explore.load.Transplant;
import dev.rubato.internal.explore.load.WovenCode;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.Failure;
import dev.rubato.internal.explore.run.Settings;
import dev.rubato.internal.explore.run.Strategy;
import dev.rubato.internal.explore.run.Token;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Runs a subject under many schedules. The systematic search and the samplers take turns; the first
 * gets nearly all of them while it looks likely to finish within the budget, and few otherwise.
 */
public final class Search {
  private static final long DEFAULT_SCHEDULES = 30_000;
  private static final long DEFAULT_STEPS = 4_000_000;
  private static final long FEWEST_SCHEDULES = 10;

  /** A search this short is left to finish before anything is sampled. */
  private static final int HEAD_START = 1_000;

  /** The share of each is settled for this many schedules at a time. */
  private static final int ROUND = 32;

  /** After a data race, this many more schedules look for the harm that it does. */
  private static final int AFTER_RACE = 200;

  /** Schedules whose lengths differ by more than this factor suggest a livelock. */
  private static final int GROWTH = 10;

  /** Schedules that escape control may do real work, so only a few are run. */
  private static final int UNCONTROLLED_SCHEDULES = 100;

  private static final Duration UNCONTROLLED_TIME = Duration.ofSeconds(5);

  private final Subject subject;
  private final Settings settings;
  private final boolean keepsResults;
  private final Runner runner;
  private final WovenCode code;
  private final SplittableRandom seeds;
  private final long start = System.nanoTime();

  /** Results as the woven classes have them, to tell cheaply whether one is new. */
  private final Set<@Nullable Object> seen = new HashSet<>();

  private final Map<@Nullable Object, String> results = new LinkedHashMap<>();

  private long limit;
  private long schedules;
  private long sampled;
  private long spent;
  private int longest;
  private int shortest = Integer.MAX_VALUE;
  private int widest;
  private boolean isPromising = true;
  private boolean usesRandomness;
  private String caveat = "";

  Search(Subject subject, Runner runner, Settings settings, boolean keepsResults) {
    this.subject = subject;
    this.settings = settings;
    this.keepsResults = keepsResults;
    this.runner = runner;
    this.code = runner.code;
    this.seeds = new SplittableRandom(settings.seed);
    this.limit = settings.maxSchedules == 0 ? DEFAULT_SCHEDULES : settings.maxSchedules;
  }

  /** Searches until a schedule fails, none is left, or the budget is spent. */
  public static Findings explore(Subject subject, Settings settings, boolean keepsResults) {
    Search search = new Search(subject, new Runner(subject), settings, keepsResults);
    return Driver.run(search.runner, search::explore, search::unfinished);
  }

  /**
   * Runs the one schedule of a token.
   *
   * @throws IllegalArgumentException if it is mistyped, or does not fit the subject
   */
  public static Findings replay(
      Subject subject, Settings settings, String text, boolean keepsResult) {
    Token token = Token.parse(text);
    Search search =
        new Search(subject, new Runner(subject), settings.with(token::restore), keepsResult);
    return Driver.run(search.runner, () -> search.replay(token), search::unfinished);
  }

  private Findings explore() {
    Dpor dpor = new Dpor(settings.seed);
    Execution raced = null;
    String divergence = null;
    boolean isComplete = false;
    while (hasBudget() && !(isComplete && caveat.isEmpty())) {
      boolean isSystematic =
          !isComplete && !dpor.hasGivenUp() && isSystematicTurn(dpor, raced != null);
      Execution run = isSystematic ? execute(dpor, settings.seed) : sample();
      Failure failure = run.failure();
      if (failure != null && failure.kind() != Failure.Kind.DATA_RACE) {
        return explain(run);
      }
      if (failure != null && raced == null) {
        raced = run;
        limit = Math.min(limit, schedules + AFTER_RACE);
      }
      if (run.outside.wasAbandoned) {
        break;
      }
      keepResult(run);
      if (schedules == 1 && !code.hasEscapes()) {
        divergence = run.history.differenceFrom(repeat(run, false).history);
      }
      if (isSystematic) {
        divergence = divergence != null ? divergence : dpor.divergence();
        isComplete = !dpor.hasGivenUp() && !dpor.advance();
        if (isComplete && !usesRandomness) {
          limit = Math.min(limit, schedules + HEAD_START); // Samples can add little now.
        }
      }
    }
    if (raced != null) {
      return explain(raced);
    }
    if (divergence != null && !code.hasEscapes()) {
      return findings(Failure.nondeterminism(divergence), null, "", false);
    }
    if (!isComplete && longest / GROWTH > shortest) {
      code.noteGap(
          "some schedules are far longer than others, so threads may be able to keep each other in a loop for ever");
    }
    caveat = isComplete ? caveat : "";
    return findings(null, null, "", isComplete && caveat.isEmpty() && !code.hasEscapes());
  }

  /**
   * Returns a failing execution from a short search, which begins systematically and samples only
   * if that does not finish. The subject may differ from one call to the next.
   */
  @Nullable Execution probe(int systematic, int samples) {
    Dpor dpor = new Dpor(settings.seed);
    longest = 0;
    for (int i = 0; i < systematic + samples && hasBudget(); i++) {
      boolean isSystematic = i < systematic && !dpor.hasGivenUp();
      Strategy strategy =
          isSystematic ? dpor : Sampler.forShortThreads(sampled++, seeds.nextLong(), longest);
      Execution run = execute(strategy, isSystematic ? settings.seed : seeds.nextInt(1 << 21));
      if (run.failure() != null) {
        return run;
      } else if (run.outside.wasAbandoned) {
        limit = 0;
      } else if (isSystematic && !dpor.hasGivenUp() && !dpor.advance()) {
        break;
      }
    }
    return null;
  }

  /** Returns a failing execution in which a thread is paused, trying each of its steps in turn. */
  @Nullable Execution sweep(String victim) {
    for (int steps = 1; hasBudget(); steps++) {
      Sampler.Pause pause = new Sampler.Pause(seeds.nextLong(), victim, steps);
      Execution run = execute(pause, seeds.nextInt(1 << 21));
      if (run.failure() != null) {
        return run;
      } else if (run.outside.wasAbandoned || !pause.hasPaused()) {
        break;
      }
    }
    return null;
  }

  /** Reports that no probe has failed, and why that is no proof. */
  Findings passed(String reason) {
    caveat = reason;
    return findings(null, null, "", false);
  }

  Findings replay(Token token) {
    Execution run = runner.run(settings, token.strategy(), token.seed(), true);
    schedules = 1;
    if (!run.token().equals(token) && !code.hasEscapes()) {
      throw new IllegalArgumentException(
          ("The token %s is stale: this code does not take the steps that it recorded. The code has changed,"
                  + " the token is another test's, or the body is not deterministic. Run the test without it.")
              .formatted(token));
    }
    keepResult(run);
    return findings(run.explainedFailure(), token.toString(), traceOf(run), false);
  }

  Findings unfinished() {
    return new Findings(
        null, null, "", schedules, sampled, false, "", code.escapes(), List.of(), Map.of());
  }

  boolean hasBudget() {
    if (code.hasEscapes() && !(settings.allowsUncontrolled && settings.maxSchedules != 0)) {
      limit = Math.min(limit, UNCONTROLLED_SCHEDULES);
      if (System.nanoTime() - start > UNCONTROLLED_TIME.toNanos()) {
        return false;
      }
    }
    return schedules < limit
        && (settings.maxSchedules != 0 || spent < DEFAULT_STEPS || schedules < FEWEST_SCHEDULES);
  }

  private boolean isSystematicTurn(Dpor dpor, boolean hasRaced) {
    if (schedules > 0 && schedules % ROUND == 0) {
      long affordable =
          settings.maxSchedules != 0 ? limit : Math.min(limit, DEFAULT_STEPS * schedules / spent);
      isPromising = (schedules - sampled) / dpor.progress() <= affordable;
    }
    if (hasRaced) {
      return schedules % 2 == 0;
    }
    if (!isPromising) {
      return schedules % (ROUND / 2) == 0;
    }
    return schedules < HEAD_START || schedules % (ROUND / 4) != 0;
  }

  private Execution sample() {
    return execute(
        Sampler.forTurn(sampled++, seeds.nextLong(), longest, widest), seeds.nextInt(1 << 21));
  }

  private Execution execute(Strategy strategy, long seed) {
    Execution run = runner.run(settings, strategy, seed, false);
    schedules++;
    spent += run.cost();
    longest = Math.max(longest, run.history.choices.size());
    shortest = Math.min(shortest, run.history.choices.size());
    widest = Math.max(widest, run.threads.size());
    usesRandomness |= run.usedRandomness;

    if (usesRandomness) {
      caveat = "the test uses random numbers";
    } else if (run.isInexact) {
      caveat = "some steps could not be reordered";
    } else if (code.hasGaps()) {
      caveat = "part of the test is beyond the model";
    }
    return run;
  }

  private Execution repeat(Execution run, boolean traced) {
    return runner.run(settings, run.token().strategy(), run.seed, traced);
  }

  Findings explain(Execution found) {
    Execution simplest =
        code.hasEscapes()
            ? found
            : Shrinker.shrink(found, strategy -> runner.run(settings, strategy, found.seed, false));
    Execution traced = repeat(simplest, true);
    String difference = simplest.history.differenceFrom(traced.history);
    if (traced.signature().equals(found.signature()) && (difference == null || code.hasEscapes())) {
      return findings(traced.explainedFailure(), traced.token().toString(), traceOf(traced), false);
    }
    Failure failure = Objects.requireNonNull(found.failure());
    if (failure.thrown() instanceof VirtualMachineError) {
      return findings(failure, found.token().toString(), "", false); // It strikes where it will.
    }
    String warning =
        Failure.nondeterminism(difference == null ? "it did not fail again" : difference).summary();
    return findings(failure.withNote(warning), found.token().toString(), "", false);
  }

  private void keepResult(Execution run) {
    Object result = run.result;
    if (keepsResults && run.hasResult && seen.add(result)) {
      results.putIfAbsent(
          new Transplant(subject.origin().getClassLoader()).copy(result), run.token().toString());
      if (schedules > 1 && result != null && !definesEquals(result.getClass())) {
        throw new IllegalArgumentException(
            "Outcomes are told apart by equals(), which "
                + result.getClass().getTypeName()
                + " does not define. Return a record, a List or a String.");
      }
    }
  }

  private static boolean definesEquals(Class<?> type) {
    try {
      return type.getMethod("equals", Object.class).getDeclaringClass() != Object.class;
    } catch (NoSuchMethodException impossible) {
      throw new AssertionError(impossible);
    }
  }

  private static String traceOf(Execution run) {
    Failure failure = run.failure();
    return TracePrinter.print(
        run.trace, run.memory.race, failure == null ? Set.of() : failure.culprits());
  }

  private Findings findings(
      @Nullable Failure failure, @Nullable String token, String trace, boolean exhaustive) {
    return new Findings(
        failure == null ? null : failure.transplanted(subject.origin().getClassLoader()),
        token,
        trace,
        schedules,
        sampled,
        exhaustive,
        caveat,
        code.escapes(),
        code.remarks(),
        results);
  }
}
