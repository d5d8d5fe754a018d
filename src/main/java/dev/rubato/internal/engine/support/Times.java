package dev.rubato.internal.engine.support;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Time limits, which the engine counts in nanoseconds. */
public final class Times {
  /** The time limit of a wait that has none. */
  public static final long FOREVER = Long.MAX_VALUE;

  private Times() {}

  /** Converts a time limit; one too long for a {@code long} becomes {@link #FOREVER}. */
  public static long nanos(Duration limit) {
    return TimeUnit.NANOSECONDS.convert(limit);
  }

  /**
   * Converts the length of a sleep.
   *
   * @throws IllegalArgumentException if it is negative
   */
  public static long sleepNanos(Duration duration) {
    if (duration.isNegative()) {
      throw new IllegalArgumentException(
          "cannot sleep for " + duration + ". Give a duration of zero or more.");
    }
    return nanos(duration);
  }

  /**
   * Returns the time that a property gives, if it is set.
   *
   * @throws IllegalArgumentException if it is set to something unusable
   */
  public static Duration property(String name, Duration usual) {
    String millis = System.getProperty(name);
    if (millis == null) {
      return usual;
    }
    if (!millis.matches("0*[1-9][0-9]{0,11}")) {
      throw new IllegalArgumentException(
          "-D%s=%s: give a positive whole number of milliseconds, such as 10"
              .formatted(name, millis));
    }
    return Duration.ofMillis(Long.parseLong(millis));
  }
}
