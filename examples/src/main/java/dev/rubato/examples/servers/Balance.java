package dev.rubato.examples.servers;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Spreads connections over workers that accept from one listener. Without it, the first worker to
 * wake takes a whole burst of clients and keeps them, while other cores stand idle. Ruby's Puma has
 * {@code wait_for_less_busy_worker}.
 *
 * @param open counts the connections of all workers
 */
record Balance(int workers, AtomicInteger open) {
  /** It is a pause and not a turn, so a worker that is stuck only slows the others' accepting. */
  private static final Duration HEAD_START = Duration.ofMillis(1);

  Balance(int workers) {
    this(workers, new AtomicInteger());
  }

  boolean isOverShare(int connections) {
    return connections > Math.ceilDiv(open.get(), workers);
  }

  /** Gives the other workers a head start, if one with so many connections has over its share. */
  void giveWay(int connections) throws InterruptedException {
    if (isOverShare(connections)) {
      Thread.sleep(HEAD_START);
    }
  }
}
