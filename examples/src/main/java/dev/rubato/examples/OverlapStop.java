package dev.rubato.examples;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;

/** The threads of one lock compute in turn, but wait together. */
record OverlapStop(int requests, Duration waiting, Duration computing) implements Tour.Stop {
  /** So long that even a slow machine starts all threads before it runs the first. */
  private static final Duration TIMESLICE = Duration.ofHours(1);

  /** Its fields are plain, because only the threads of one lock touch them. */
  final class Server {
    int accepted;
    int served;
    int waitingNow;
    int mostWaiting;

    void serveAll() throws InterruptedException {
      while (accepted < requests) {
        accepted += 1;
        mostWaiting = Math.max(mostWaiting, ++waitingNow);
        Thread.sleep(waiting); // Releases the lock, as a socket or a JDBC call would.
        waitingNow -= 1;
        compute();
        served += 1;
      }
    }

    private void compute() {
      long start = System.nanoTime();
      while (System.nanoTime() - start < computing.toNanos()) {
        Thread.onSpinWait();
      }
    }
  }

  @Override
  public String title() {
    return "%d requests under one global lock: each waits %d ms, then computes for %d ms"
        .formatted(requests, waiting.toMillis(), computing.toMillis());
  }

  @Override
  public void run(PrintStream out) throws InterruptedException {
    // The slowest row is nearly all sleep, so it runs beside the others, on a lock of its own.
    RubyThread<Timed<Server>> alone = RubyThread.start(() -> Timed.of(() -> serve(1)));
    for (int threads : List.of(100, 16, 5)) {
      row(out, threads + " threads", Timed.of(() -> serve(threads)));
    }
    row(out, "1 thread", alone.value());
  }

  private static void row(PrintStream out, String label, Timed<Server> run) {
    out.printf(
        "   %-24s %7.2f s   served %d, up to %d at once%n",
        label, run.seconds(), run.value().served, run.value().mostWaiting);
  }

  Server serve(int threads) throws InterruptedException {
    Server server = new Server();
    try (GlobalLock lock = GlobalLock.create(TIMESLICE)) {
      lock.run(
          () -> {
            for (int i = 0; i < threads; i++) {
              RubyThread.start(server::serveAll);
            }
          });
    }
    return server;
  }
}
