package dev.rubato.jcstress;

import java.time.Duration;

/**
 * Ends a fork in which an actor waits for ever, which is how a lost wake-up shows. jcstress has a
 * time limit of its own, but not for the thousands of samples with which it calibrates a case.
 */
final class HangGuard {
  /** One a second. Counting looks, not time, makes a pause of the whole JVM cost just one. */
  private static final int MOST_IDLE_LOOKS = 20;

  private static volatile boolean progressed;

  static {
    Thread.ofPlatform().daemon().name("hang-guard").start(HangGuard::watch);
  }

  private HangGuard() {}

  static void noteProgress() {
    if (!progressed) { // The actors would contend for the field if each always wrote it.
      progressed = true;
    }
  }

  private static void watch() {
    try {
      for (int idle = 0; idle < MOST_IDLE_LOOKS; idle = progressed ? 0 : idle + 1) {
        progressed = false;
        Thread.sleep(Duration.ofSeconds(1));
      }
    } catch (InterruptedException e) {
      throw new AssertionError("nothing interrupts the guard", e);
    }
    System.err.println("No new sample for " + MOST_IDLE_LOOKS + " s: an actor was not woken.");
    Runtime.getRuntime().halt(1);
  }
}
