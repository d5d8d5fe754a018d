package dev.rubato.race.corpus;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReference;

/** One step must come before another, and usually does, but nothing makes it. */
final class Ordering {
  private Ordering() {}

  /** A thread starts before what it needs is set. Only that thread sees the exception. */
  static final class StartedTooSoon extends Program {
    private volatile String greeting;
    private volatile int length;

    StartedTooSoon(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      Thread worker =
          new Thread() {
            @Override
            public void run() {
              length = greeting.length();
            }
          };
      if (fixed) {
        greeting = "hello";
      }
      worker.start();
      greeting = "hello";
      worker.join();
      check(length == 5, "the worker gave no result");
    }
  }

  /** A worker counts down, then stores its result. */
  static final class EarlyCountDown extends Program {
    private final CountDownLatch done = new CountDownLatch(2);
    private final AtomicInteger total = new AtomicInteger();

    EarlyCountDown(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      List<Thread> workers = List.of(start(() -> report(3)), start(() -> report(4)));
      done.await();
      int seen = total.get();
      for (Thread worker : workers) {
        worker.join();
      }
      check(seen == 7, "a result is missing");
    }

    private void report(int result) {
      if (!fixed) {
        done.countDown();
      }
      total.addAndGet(result);
      if (fixed) {
        done.countDown();
      }
    }
  }

  /** {@code shutdown} does not wait, so the log is closed under a task that still writes to it. */
  static final class ShutdownWithoutWaiting extends Program {
    private volatile boolean logIsOpen = true;

    ShutdownWithoutWaiting(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      try (ExecutorService pool = Executors.newFixedThreadPool(2)) {
        Future<Boolean> wrote = pool.submit(() -> logIsOpen);
        if (fixed) {
          pool.close();
        } else {
          pool.shutdown();
        }
        logIsOpen = false;
        check(wrote.get(), "a task wrote to the closed log");
      }
    }
  }

  /** A sleep stands in for a join. */
  static final class SleepInsteadOfJoin extends Program {
    private volatile boolean loaded;

    SleepInsteadOfJoin(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      Thread loader = start(() -> loaded = true);
      if (fixed) {
        loader.join();
      } else {
        Thread.sleep(10);
      }
      boolean seen = loaded;
      loader.join();
      check(seen, "the loader had not finished");
    }
  }

  /** A listener that is added just as the event fires is called by neither side. */
  static final class LateListener extends Program {
    private final Queue<Runnable> listeners = new ConcurrentLinkedQueue<>();
    private final AtomicInteger calls = new AtomicInteger();
    private volatile boolean fired;

    LateListener(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      inParallel(() -> listen(calls::incrementAndGet), this::fire);
      check(calls.get() == 1, "the listener was not called once");
    }

    private void listen(Runnable listener) {
      boolean firedBefore = fired;
      listeners.add(listener);
      if (fixed ? fired : firedBefore) {
        fire();
      }
    }

    private void fire() {
      fired = true;
      for (Runnable next = listeners.poll(); next != null; next = listeners.poll()) {
        next.run();
      }
    }
  }

  /** The caller joins a future, and counts on a stage that depends on it. */
  static final class WrongStageJoined extends Program {
    private volatile int cached;

    WrongStageJoined(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      try (ExecutorService pool = Executors.newSingleThreadExecutor()) {
        CompletableFuture<Integer> price = CompletableFuture.supplyAsync(() -> 42, pool);
        CompletableFuture<Void> stored = price.thenAccept(value -> cached = value);
        (fixed ? stored : price).join();
        check(cached == 42, "the price was not cached yet");
      }
    }
  }

  /** Two stages on the common pool each extend the route that they saw. */
  static final class AsyncAppend extends Program {
    private final AtomicReference<String> route = new AtomicReference<>("");

    AsyncAppend(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      CompletableFuture<String> north = CompletableFuture.supplyAsync(() -> "N");
      CompletableFuture<String> east = CompletableFuture.supplyAsync(() -> "E");
      CompletableFuture.allOf(
              north.thenAcceptAsync(this::append), east.thenAcceptAsync(this::append))
          .join();
      check(route.get().length() == 2, "a leg of the route was lost");
    }

    private void append(String leg) {
      if (fixed) {
        route.accumulateAndGet(leg, String::concat);
      } else {
        route.set(route.get() + leg);
      }
    }
  }

  /** A round needs two barriers: one after the writes, and one after the reads. */
  static final class MissingBarrier extends Program {
    private final CyclicBarrier barrier = new CyclicBarrier(2);
    private final AtomicIntegerArray cells = new AtomicIntegerArray(2);
    private volatile boolean mixedRounds;

    MissingBarrier(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      inParallel(() -> simulate(0), () -> simulate(1));
      check(!mixedRounds, "a neighbour was a round ahead");
    }

    private void simulate(int self) throws InterruptedException, BrokenBarrierException {
      for (int round = 1; round <= 2; round++) {
        cells.set(self, round);
        barrier.await();
        if (cells.get(1 - self) != round) {
          mixedRounds = true;
        }
        if (fixed) {
          barrier.await();
        }
      }
    }
  }

  /** The reply to a request that timed out is taken for the reply to the next. */
  static final class StaleReply extends Program {
    private final BlockingQueue<Integer> requests = new LinkedBlockingQueue<>();
    private final BlockingQueue<Integer> replies = new LinkedBlockingQueue<>();

    StaleReply(boolean fixed) {
      super(fixed);
    }

    @Override
    void run() throws Exception {
      Thread echo =
          start(
              () -> {
                replies.put(requests.take());
                replies.put(requests.take());
              });
      requests.put(1);
      Integer _ = replies.poll(50, TimeUnit.MILLISECONDS);
      requests.put(2);
      int reply = replies.take();
      while (fixed && reply != 2) {
        reply = replies.take();
      }
      echo.join();
      check(reply == 2, "the reply is to an earlier request");
    }
  }
}
