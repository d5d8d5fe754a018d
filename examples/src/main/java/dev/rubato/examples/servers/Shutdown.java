package dev.rubato.examples.servers;

import dev.rubato.function.Action;
import dev.rubato.ractor.Ractor;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * A shareable request to stop.
 *
 * @param grace how long work that has begun may go on afterwards
 */
record Shutdown(Duration grace, CountDownLatch latch) {
  /** How often loops that wait for something else look for a shutdown. */
  static final Duration TICK = Duration.ofMillis(100);

  private static final Duration TIME_TO_UNWIND = Duration.ofSeconds(2);

  Shutdown(Duration grace) {
    this(grace, new CountDownLatch(1));
  }

  Shutdown(Flags flags) {
    this(Duration.ofSeconds(flags.number("--grace", 25, 0)));
  }

  void request() {
    latch.countDown();
  }

  boolean isRequested() {
    return latch.getCount() == 0;
  }

  /** Waits a tick at most, and returns whether a shutdown is requested. */
  boolean awaitTick() throws InterruptedException {
    return latch.await(TICK.toNanos(), TimeUnit.NANOSECONDS);
  }

  /** Runs a program that SIGTERM and Ctrl-C shut down. The JVM waits for it to return. */
  void onSignal(Action<?> program) throws Exception {
    Semaphore returned = new Semaphore(0);
    Runnable hook =
        () -> {
          request();
          returned.acquireUninterruptibly();
        };
    Runtime.getRuntime().addShutdownHook(new Thread(hook));
    try {
      program.run();
    } finally {
      returned.release();
    }
  }

  /** Waits for the request, or for a worker to end by itself, and then drains them all. */
  void oversee(Collection<? extends Ractor<?, ?>> workers) throws InterruptedException {
    try {
      boolean requested = false;
      while (!requested && workers.stream().allMatch(Ractor::isAlive)) {
        requested = awaitTick();
      }
    } finally {
      drain(workers);
    }
  }

  /** Gives the workers their grace and stops the rest. Throws if one of them has failed. */
  void drain(Collection<? extends Ractor<?, ?>> workers) throws InterruptedException {
    request();
    try {
      awaitEnds(workers, grace);
    } finally {
      workers.forEach(Ractor::stop);
    }
    awaitEnds(workers, TIME_TO_UNWIND);
    for (Ractor<?, ?> worker : workers) {
      worker.join(Duration.ZERO);
    }
  }

  private static void awaitEnds(Collection<? extends Ractor<?, ?>> workers, Duration limit)
      throws InterruptedException {
    long start = System.nanoTime();
    while (workers.stream().anyMatch(Ractor::isAlive)
        && System.nanoTime() - start < limit.toNanos()) {
      Thread.sleep(10);
    }
  }
}
