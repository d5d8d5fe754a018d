package dev.rubato.jcstress;

import java.time.Duration;

/**
 * Ends a fork in which an actor waits for ever, which is how a lost wake-up shows. jcstress has a
 * time limit of its own, but not for the thousands of samples with which it calibrates a case.
 */
final class HangGuard {
  private static final Duration LIMIT = Duration.ofSeconds(15);

  private static volatile boolean progressed = true;

  static {
    Thread.ofPlatform().daemon().name("hang-guard").start(HangGuard::watch);
  }

  private HangGuard() {}

  static void noteProgress() {
    progressed = true;
  }

  private static void watch() {
    try {
      while (progressed) {
        progressed = false;
        Thread.sleep(LIMIT);
      }
    } catch (InterruptedException e) {
      throw new AssertionError("nothing interrupts the guard", e);
    }
    System.err.println("No new sample for " + LIMIT.toSeconds() + " s: an actor was not woken.");
    Runtime.getRuntime().halt(1);
  }
}
