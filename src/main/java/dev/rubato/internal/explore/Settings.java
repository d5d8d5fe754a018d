package dev.rubato.internal.explore;

import java.time.Duration;
import java.util.Set;

/**
 * The limits and options of a search.
 *
 * @param maxSchedules zero for the default budget, which also counts steps
 * @param benignFields the excused fields, each as its class's binary name, a dot and its own name
 * @param version the format of the tokens, and so the rules under which schedules run
 */
public record Settings(
    long maxSchedules,
    long maxSteps,
    long seed,
    Duration maxStall,
    boolean detectsRaces,
    boolean allowsUncontrolled,
    Set<String> benignFields,
    int version) {
  /** The format of new tokens. */
  public static final int VERSION = 2;

  /** Returns the settings under which the token's schedule was run. */
  Settings of(Token token) {
    return new Settings(
        maxSchedules,
        maxSteps,
        seed,
        Duration.ofMillis(token.stallMillis()),
        token.detectsRaces(),
        allowsUncontrolled,
        benignFields,
        token.version());
  }
}
