package dev.rubato.internal.engine;

import java.time.Duration;

/** Reads the system properties that give a time. */
final class Millis {
  private Millis() {}

  /**
   * Returns the time that a property gives, if it is set.
   *
   * @throws IllegalArgumentException if it is set to something unusable
   */
  static Duration property(String name, Duration usual) {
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
