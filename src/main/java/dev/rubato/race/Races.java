package dev.rubato.race;

import org.jspecify.annotations.Nullable;

/**
 * Runs a body under many thread schedules, to find the ones that go wrong. Ruby has no equivalent.
 *
 * <pre>{@code
 * Races.check(() -> {
 *   int[] counter = {0};
 *   Thread other = Thread.ofPlatform().start(() -> counter[0] += 1);
 *   counter[0] += 1;
 *   other.join();
 *   assertEquals(2, counter[0]);
 * });
 * }</pre>
 *
 * <p>The body runs in a rewritten copy of the application's classes. Each schedule starts with
 * fresh static fields and its own copy of what the body captures, so the caller sees no change to
 * either. These methods use the default settings; {@link #configure} offers others.
 */
public final class Races {
  private Races() {}

  /** Returns an explorer with the default settings, from which others can be derived. */
  public static Explorer configure() {
    return Explorer.withDefaults();
  }

  /** See {@link Explorer#check}. */
  public static void check(RaceAction body) {
    configure().check(body);
  }

  /** See {@link Explorer#explore}. */
  public static RaceReport explore(RaceAction body) {
    return configure().explore(body);
  }

  /** See {@link Explorer#outcomes}. */
  public static <T extends @Nullable Object> Outcomes<T> outcomes(RaceComputation<T> body) {
    return configure().outcomes(body);
  }

  /** See {@link Explorer#linearizability}. */
  public static <S> Linearizability<S> linearizability(RaceComputation<S> factory) {
    return configure().linearizability(factory);
  }

  /** See {@link Explorer#replay}. */
  public static RaceReport replay(String token, RaceAction body) {
    return configure().replay(token, body);
  }

  /** See {@link Explorer#replayValue}. */
  public static <T extends @Nullable Object> T replayValue(String token, RaceComputation<T> body) {
    return configure().replayValue(token, body);
  }
}
