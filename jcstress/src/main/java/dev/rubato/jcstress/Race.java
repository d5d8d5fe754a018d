package dev.rubato.jcstress;

import dev.rubato.function.Action;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The starting line of one sample.
 *
 * <p>Starting a thread takes a thousand times as long as {@code counter += 1}, so two bodies left
 * to themselves hardly ever overlap. Each therefore spins for a moment until the other is running
 * too. Under a lock that works, the first one spins in vain.
 */
final class Race {
  private static final long PATIENCE_NANOS = 50_000;

  /** For one sample in 64, so that some actors meet even where a thread is slow to start. */
  private static final long LONG_PATIENCE_NANOS = 2_000_000;

  /** 2^17 ns is well past the time for which a waiter spins before it parks. */
  private static final int MAX_DELAY_BITS = 17;

  final Threads threads = Threads.ofTheMoment();
  private final AtomicInteger arrived = new AtomicInteger();

  Race() {
    HangGuard.noteProgress();
  }

  /** Runs one actor's body, at the same moment as the other's if their threads allow it. */
  void run(Action<?> body) {
    try {
      threads.run(
          () -> {
            meet();
            body.run();
          });
    } catch (Exception e) {
      throw new AssertionError("an actor failed on " + threads + " threads", e);
    }
  }

  /**
   * Spins for a random time, in which every order of magnitude is as likely as the next. A wake-up
   * that follows meets the waiter at every stage: on its way in, spinning, parking and parked.
   */
  static void dawdle() {
    long nanos = (long) Math.pow(2, ThreadLocalRandom.current().nextDouble(MAX_DELAY_BITS));
    long start = System.nanoTime();
    while (System.nanoTime() - start < nanos) {
      Thread.onSpinWait();
    }
  }

  private void meet() {
    boolean insists = threads != Threads.PLAIN && ThreadLocalRandom.current().nextInt(64) == 0;
    long patience = insists ? LONG_PATIENCE_NANOS : PATIENCE_NANOS;
    long start = System.nanoTime();
    arrived.incrementAndGet();
    while (arrived.get() < 2 && System.nanoTime() - start < patience) {
      Thread.onSpinWait();
    }
  }
}
