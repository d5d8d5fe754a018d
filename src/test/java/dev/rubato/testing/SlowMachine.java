package dev.rubato.testing;

import java.util.logging.Logger;
import java.util.regex.Pattern;

/** For a JVM that must print no error, however long it is kept from running. */
public final class SlowMachine {
  private static final Logger RUBATO = Logger.getLogger("dev.rubato");
  private static final Pattern DELAY =
      Pattern.compile("A GlobalLock is stalled|A scheduled fiber has kept the others");

  private SlowMachine() {}

  /** Drops the warnings about a fiber or a thread that keeps others waiting. */
  public static void expectDelays() {
    RUBATO.setFilter(warning -> !DELAY.matcher(warning.getMessage()).lookingAt());
  }
}
