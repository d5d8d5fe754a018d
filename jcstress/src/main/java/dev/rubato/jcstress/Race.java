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

  /**
   * Left alone, one actor runs many samples ahead of the other. In one sample of so many it waits
   * for the other before either starts a thread, and their threads then spin for longer.
   */
  private static final int ABREAST_ONE_IN = 16;

  private static final long LONG_PATIENCE_NANOS = 1_000_000;

  /** 2^17 ns is well past the time for which a waiter spins before it parks. */
  private static final int MAX_DELAY_BITS = 17;

  final Threads threads = Threads.ofTheMoment();
  private final boolean abreast = ThreadLocalRandom.current().nextInt(ABREAST_ONE_IN) == 0;
  private final AtomicInteger actors = new AtomicInteger();
  private final AtomicInteger bodies = new AtomicInteger();

  /** Runs one actor's body, at the same moment as the other's if their threads allow it. */
  void run(Action<?> body) {
    HangGuard.noteProgress();
    if (abreast) {
      meet(actors, Long.MAX_VALUE);
    }
    try {
      threads.run(
          () -> {
            meet(bodies, abreast ? LONG_PATIENCE_NANOS : PATIENCE_NANOS);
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

  private static void meet(AtomicInteger arrived, long patience) {
    long start = System.nanoTime();
    arrived.incrementAndGet();
    while (arrived.get() < 2 && System.nanoTime() - start < patience) {
      Thread.onSpinWait();
    }
  }
}
