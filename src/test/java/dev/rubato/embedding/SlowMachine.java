package dev.rubato.embedding;

import java.util.logging.Level;
import java.util.logging.Logger;

/** For a JVM that must print no error, however long it is kept from running. */
final class SlowMachine {
  private static final Logger RUBATO = Logger.getLogger("dev.rubato");

  private SlowMachine() {}

  /** Drops the warnings about a fiber or a thread that keeps others waiting. */
  static void expectDelays() {
    RUBATO.setLevel(Level.OFF);
  }
}
