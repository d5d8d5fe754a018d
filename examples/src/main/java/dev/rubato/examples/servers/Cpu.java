package dev.rubato.examples.servers;

import dev.rubato.GlobalLock;
import java.time.Duration;

/**
 * CPU work of a given size. It counts rounds, since a loop that watched the clock would also
 * advance while it had no core.
 */
record Cpu(double roundsPerMilli) {
  private static final int SAMPLE_ROUNDS = 20_000;
  private static final Duration CALIBRATION = Duration.ofMillis(300);

  /** Times the work on this machine. The best sample is one that ran compiled and undisturbed. */
  static Cpu calibrate() {
    long bestNanos = Long.MAX_VALUE;
    long state = 1;
    long end = System.nanoTime() + CALIBRATION.toNanos();
    // A state is never zero, but the compiler does not know that and so must keep the work.
    for (long start = System.nanoTime(); start < end && state != 0; start = System.nanoTime()) {
      state = scramble(state, SAMPLE_ROUNDS);
      bestNanos = Math.min(bestNanos, System.nanoTime() - start);
    }
    return new Cpu(SAMPLE_ROUNDS * 1e6 / bestNanos);
  }

  /** Returns a checksum of the work. */
  long work(double millis) {
    long state = 1;
    for (long left = Math.round(millis * roundsPerMilli); left > 0; left -= SAMPLE_ROUNDS) {
      state = scramble(state, (int) Math.min(left, SAMPLE_ROUNDS));
      GlobalLock.checkpoint();
    }
    return state;
  }

  private static long scramble(long state, int rounds) {
    for (int i = 0; i < rounds; i++) {
      state ^= state << 13;
      state ^= state >>> 7;
      state ^= state << 17;
    }
    return state;
  }
}
