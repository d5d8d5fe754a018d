package dev.rubato.ractor;

/** The pauses between the lives of one Ractor, which use it in turn. */
final class Backoff {
  /** A pause is up to this much longer than its base, so that Ractors do not retry in step. */
  private static final double JITTER = 0.25;

  private final long minNanos;
  private final long maxNanos;
  private long baseNanos;

  Backoff(long minNanos, long maxNanos) {
    this.minNanos = minNanos;
    this.maxNanos = maxNanos;
  }

  /**
   * Returns the pause after a life that ran for so long. One that outlasted the longest pause
   * starts the doubling afresh.
   *
   * @param chance from zero up to one
   */
  long next(long livedNanos, double chance) {
    long doubled = livedNanos > maxNanos ? 0 : (long) (2.0 * baseNanos);
    long highest = Math.max(minNanos, (long) (maxNanos / (1 + JITTER)));
    baseNanos = Math.clamp(doubled, minNanos, highest);
    return Math.clamp((long) (baseNanos * (1 + JITTER * chance)), minNanos, maxNanos);
  }
}
