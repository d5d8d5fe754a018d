package dev.rubato.internal.explore;

import java.time.Duration;
import java.util.Set;

/**
 * The limits and options of a search.
 *
 * @param maxSchedules zero for the default budget, which also counts steps
 * @param benignFields the excused fields, each as its class's binary name, a dot and its own name
 */
public record Settings(
    long maxSchedules,
    long maxSteps,
    long seed,
    Duration maxStall,
    boolean detectsRaces,
    boolean allowsUncontrolled,
    Set<String> benignFields) {
  /** Returns the settings under which the token's schedule was run. */
  Settings of(Token token) {
    return new Settings(
        maxSchedules,
        maxSteps,
        seed,
        Duration.ofMillis(token.stallMillis()),
        token.detectsRaces(),
        allowsUncontrolled,
        benignFields);
  }
}
