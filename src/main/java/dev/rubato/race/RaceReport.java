package dev.rubato.race;

import dev.rubato.internal.explore.run.Failure;
import dev.rubato.internal.explore.search.Findings;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * What a search or a replay found. {@link #toString} tells the whole story. Ruby has no equivalent.
 */
public final class RaceReport {
  /** The ways in which a schedule can fail. Ruby has no equivalent. */
  public enum Kind {
    /**
     * An assertion failed, a thread ended with an exception that nobody took, or results are not
     * linearizable.
     */
    EXCEPTION,
    /** Threads wait for something that can never happen. */
    DEADLOCK,
    /** Threads keep running, and never finish. */
    LIVELOCK,
    /** Two threads use a variable or an unsynchronised object in no order, and one changes it. */
    DATA_RACE,
    /** The body took different steps under the same schedule. */
    NONDETERMINISM
  }

  private final Findings findings;
  private final boolean isReplay;
  private final String usage;
  private final @Nullable Throwable failure;

  /** Makes a report that says how to use its token, by a format with {@code %s} in its place. */
  RaceReport(Findings findings, boolean isReplay, String usage) {
    this.usage = usage;
    this.findings = findings;
    this.isReplay = isReplay;
    this.failure = findings.failure() == null ? null : findings.failure().cause();
  }

  /** Tells whether a schedule failed. If none did, see also {@link #uncontrolled}. */
  public boolean failed() {
    return failure != null;
  }

  /**
   * Returns what the body threw, or a {@link dev.rubato.error.DeadlockException}, or an {@link
   * AssertionError} for the other kinds; null if nothing failed.
   */
  public @Nullable Throwable failure() {
    return failure;
  }

  /** Returns how the schedule failed, or null if none did. */
  public @Nullable Kind kind() {
    Failure found = findings.failure();
    return found == null ? null : Kind.valueOf(found.kind().name());
  }

  /** Returns the token that replays the failing or replayed schedule, or null if there is none. */
  public @Nullable String token() {
    return findings.token();
  }

  /** Returns how many schedules were run, not counting those that simplified a failure. */
  public long schedules() {
    return findings.schedules();
  }

  /** Tells whether no schedule failed, and every one that could behave differently was run. */
  public boolean exhaustive() {
    return findings.exhaustive();
  }

  /**
   * Lists what the explorer could not control, such as real I/O or an outside thread, each with its
   * place in the code. A race in those parts may have been missed.
   */
  public List<String> uncontrolled() {
    return findings.uncontrolled();
  }

  void assertPassed(boolean allowsUncontrolled) {
    if (failed()) {
      // Some consoles show only the first line.
      String hint = token() == null ? "" : " [token " + token() + "]";
      throw new AssertionError(toString().replaceFirst(" *(?=\\R|$)", hint), failure);
    }
    if (!uncontrolled().isEmpty() && !allowsUncontrolled) {
      throw new AssertionError(
          this
              + "\nMove that out of the test, or replace it with a fake. To accept the gap, set allowUncontrolled.");
    }
  }

  @Override
  public String toString() {
    StringJoiner text = new StringJoiner("\n\n");
    Failure found = findings.failure();
    text.add(found == null ? passed() : found.summary().strip());
    if (!findings.trace().isEmpty()) {
      text.add(findings.trace().stripTrailing());
    }
    if (found != null && token() != null) {
      String how = isReplay ? "Replayed" : "Found after " + searched() + ".\nReplay it";
      text.add(how + " with " + usage.formatted(token()));
    }
    if (!uncontrolled().isEmpty()) {
      text.add("Not under the explorer's control:\n  " + String.join("\n  ", uncontrolled()));
    }
    findings.remarks().forEach(text::add);
    return text.toString();
  }

  private String passed() {
    if (isReplay) {
      return "The schedule " + token() + " did not fail.";
    }
    String caveat = findings.caveat().isEmpty() ? "" : ", as " + findings.caveat();
    return (uncontrolled().isEmpty() ? "No failure in " : "No verdict after ")
        + searched()
        + (exhaustive()
            ? ". The search was exhaustive."
            : ". The search was not exhaustive" + caveat + ".");
  }

  private String searched() {
    String count =
        String.format(
            Locale.ROOT, "%,d %s", schedules(), schedules() == 1 ? "schedule" : "schedules");
    return findings.sampled() == 0
        ? count + " of a systematic search"
        : String.format(
            Locale.ROOT, "%s, %,d of them sampled at random", count, findings.sampled());
  }
}
