package dev.rubato.internal.explore.run;

import java.time.Instant;
import java.util.concurrent.TimeUnit;

/**
 * The time of one execution, in nanoseconds from its start.
 *
 * <p>Steps take no time, but a thread that could run may be held up for anything less than the
 * stall. So a short timeout races the work that it waits for, while a long one passes only when
 * nobody can run, as its author meant.
 */
public final class VirtualClock {
  public static final long NEVER = Long.MAX_VALUE;

  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  /** Readings beyond this many move the clock, so that a loop which runs for a time can end. */
  private static final int FREE_READS = 100;

  private static final long TICK = 10_000;

  /** This many yields with no write in between are taken for a wait until some timer fires. */
  private static final int IDLE_YIELDS = 20_000;

  private final long stall;
  private long now;

  /** When everybody was last waiting. Hold-ups since then add up to less than the stall. */
  private long lastIdle;

  private long reads;

  // Since the last write or timer.
  private int idleReads;
  private int idleYields;

  VirtualClock(long stall) {
    this.stall = stall;
  }

  public long now() {
    return now;
  }

  public Instant instant() {
    return START.plusNanos(now);
  }

  /** Returns the time after a delay, which is {@link #NEVER} if that is out of range. */
  public long after(long nanos) {
    return nanos >= NEVER - now ? NEVER : now + Math.max(0, nanos);
  }

  public long nanosUntil(long epochMillis) {
    return TimeUnit.MILLISECONDS.toNanos(Math.max(0, epochMillis) - instant().toEpochMilli());
  }

  /** A sleep of just the stall races too: a second is what people write to wait for a thread. */
  public boolean isDue(Wait wait) {
    return isDue(wait.deadline)
        || (wait.verb.equals(Wait.SLEEPS) && wait.deadline - lastIdle == stall);
  }

  public boolean isDue(long deadline) {
    return deadline != NEVER && (deadline <= now || deadline - lastIdle < stall);
  }

  /** Tells whether readings have moved the clock further than a thread may be held up. */
  boolean isPastStall() {
    return now - lastIdle > stall;
  }

  public boolean isShort(long nanos) {
    return nanos <= stall;
  }

  /** Lets a timer fire. */
  void reach(long deadline) {
    now = Math.max(now, deadline);
    reads = 0;
    noteProgress();
  }

  public void noteProgress() {
    idleReads = 0;
    idleYields = 0;
  }

  void countYield() {
    idleYields++;
  }

  /** Tells whether the threads that can run seem only to be waiting for time to pass. */
  boolean isAwaited() {
    return idleYields > IDLE_YIELDS;
  }

  /** Skips to the time when the first sleeper wakes. */
  void idleUntil(long deadline) {
    reach(deadline);
    lastIdle = now;
  }

  /** Counts a reading, and returns true if it moved the clock to let a busy wait end. */
  public boolean tick() {
    if (++reads <= FREE_READS) {
      return false;
    }
    now += TICK * Math.max(1, ++idleReads - FREE_READS); // Ever faster, if nothing else happens.
    return true;
  }
}
