package dev.rubato.examples.servers;

import dev.rubato.RubyThread;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.sharing.Trusted;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Workers that each serve one request at a time from a shared listener, and a supervisor that
 * replaces any that crashes or overruns the timeout.
 *
 * <p>The first worker to serve {@code reforkAfter} requests sends its app to the supervisor, which
 * replaces all workers with copies of that one. A copy shares whatever the app has frozen.
 */
public record Pitchfork(Size size, Duration timeout, int reforkAfter) implements Server {
  /** Serves the demo. A worker has one thread, so {@code --threads} only sizes the pool. */
  public static void main(String[] args) throws Exception {
    Flags flags = new Flags(args);
    Duration timeout = Duration.ofSeconds(flags.count("--timeout", 20));
    int reforkAfter = flags.count("--refork-after", 1000);
    Server.launch(flags, new Size(CORES, 1), size -> new Pitchfork(size, timeout, reforkAfter));
  }

  @Override
  public void serve(Listener listener, App app) throws InterruptedException {
    serve(listener, app, System::nanoTime);
  }

  /** Times requests by the given clock, which all workers read. */
  void serve(Listener listener, App app, LongSupplier nanoTime) throws InterruptedException {
    new Supervisor(listener, app, Trusted.of(nanoTime)).run();
  }

  /** What a worker and the supervisor both see. Pitchfork keeps it in shared memory. */
  private record Slot(
      int generation, Trusted<LongSupplier> clock, AtomicLong busySince, AtomicBoolean retired) {
    static final long IDLE = Long.MIN_VALUE;

    long now() {
      return clock.get().getAsLong();
    }

    boolean hasBeenBusyFor(Duration limit) {
      long now = now(); // First, or a pause here could condemn a request that ended in time.
      long since = busySince.get();
      return since != IDLE && now - since > limit.toNanos();
    }
  }

  private record Worker(Ractor<?, ?> ractor, Slot slot) {}

  private void work(Listener listener, App app, Slot slot, Port<App> warmed)
      throws IOException, InterruptedException {
    AtomicLong served = new AtomicLong();
    Clients clients = new Clients();
    RubyThread.start(
        () -> {
          listener.shutdown().latch().await();
          clients.finish(); // Or a silent client would use up the grace of those behind it.
        });
    listener.acceptWhile(
        () -> !slot.retired().get(),
        socket -> {
          slot.busySince().set(slot.now());
          clients.serve(new Connection(socket, app).once());
          slot.busySince().set(Slot.IDLE);
          if (served.incrementAndGet() == reforkAfter && slot.generation() == 1) {
            warmed.trySend(app);
          }
        });
  }

  private final class Supervisor {
    private final Listener listener;
    private final Trusted<LongSupplier> clock;
    private final Port<App> warmed = new Port<>();
    private final List<Worker> workers = new ArrayList<>();
    private App mold;
    private int generation = 1;

    Supervisor(Listener listener, App app, Trusted<LongSupplier> clock) {
      this.listener = listener;
      this.clock = clock;
      mold = app;
    }

    void run() throws InterruptedException {
      try {
        replenish();
        while (!listener.shutdown().isRequested()) {
          reforkIfWarmed();
          replenish(); // Last, so that the clients who wait at the shutdown have workers.
        }
      } finally {
        listener.shutdown().drain(workers.stream().map(Worker::ractor).toList());
      }
    }

    private void replenish() {
      workers.removeIf(this::isLost);
      while (workers.stream().filter(w -> !w.slot().retired().get()).count() < size.workers()) {
        workers.add(fork());
      }
    }

    private boolean isLost(Worker worker) {
      if (worker.slot().hasBeenBusyFor(timeout)) {
        System.err.println(worker.ractor() + " is stuck, and will be replaced");
        worker.ractor().stop();
        return true; // Without waiting: a loop with no checkpoint never ends.
      }
      return !worker.ractor().isAlive();
    }

    private void reforkIfWarmed() throws InterruptedException {
      try {
        App app = warmed.receive(Shutdown.TICK);
        if (generation == 1) {
          generation = 2;
          mold = app;
          workers.forEach(worker -> worker.slot().retired().set(true));
        }
      } catch (TimeoutExpiredException notYet) {
        // It is time to look at the workers again.
      }
    }

    private Worker fork() {
      // The body may capture only shareable values, and a supervisor is not one.
      Pitchfork config = Pitchfork.this;
      Listener shared = listener;
      Port<App> port = warmed;
      Slot slot = new Slot(generation, clock, new AtomicLong(Slot.IDLE), new AtomicBoolean());
      return new Worker(Ractor.spawn(mold, (app, _) -> config.work(shared, app, slot, port)), slot);
    }
  }
}
