package dev.rubato.embedding;

import dev.rubato.GlobalLock;
import dev.rubato.Rubato;
import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Generator;
import dev.rubato.fiber.Task;
import dev.rubato.race.Races;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.RactorPool;
import dev.rubato.sharing.Owned;
import dev.rubato.sharing.Sharing;
import dev.rubato.sync.Monitor;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.SizedQueue;
import dev.rubato.trace.Recording;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/** What {@link UnloadTest} deploys. It uses every feature, and tidies nothing up. */
public final class Application implements Callable<String>, AutoCloseable {
  private static final Duration HOUR = Duration.ofHours(1);

  private record Order(List<String> lines, Map<String, int[]> counts, TreeSet<LocalDate> days) {}

  private static final class Badge {}

  @SuppressWarnings("UnusedVariable") // Only the copier reads them.
  private static final class Basket {
    final List<StringBuilder> notes = new ArrayList<>(List.of(new StringBuilder("note")));
    final BitSet flags = new BitSet();
  }

  private final List<Object> results = new ArrayList<>();

  @Override
  public String call() throws Exception {
    Recording recording = Recording.start();
    threads();
    fibers();
    ractors();
    races();
    results.add(recording.trace().locks().isEmpty());
    return results.toString();
  }

  private void threads() throws Exception {
    SizedQueue<Integer> queue = new SizedQueue<>(1);
    Mutex mutex = new Mutex();
    GlobalLock.create().start(() -> mutex.synchronize(() -> queue.push(1)));
    results.add(queue.pop());
    results.add(mutex.synchronize(() -> new Monitor().synchronize(() -> 2)));
    results.add(Timeouts.call(HOUR, () -> 3));
    CompletableFuture<Integer> child = new CompletableFuture<>();
    GlobalLock.none().run(() -> Thread.startVirtualThread(() -> child.complete(4)).join());
    results.add(child.get());
    CountDownLatch waiting = new CountDownLatch(1);
    RubyThread.start(
        () ->
            Timeouts.run(
                HOUR,
                () -> {
                  waiting.countDown();
                  Thread.sleep(HOUR);
                }));
    RubyThread.start(() -> queue.pop(HOUR));
    waiting.await();
  }

  private void fibers() throws Exception {
    for (int i = 0; i < 100; i++) {
      Generator.of(out -> out.yield("abandoned")).next();
    }
    results.add(Generator.of(out -> Timeouts.run(HOUR, () -> out.yield(5))).next());
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket server = new ServerSocket(0, 1, loopback)) {
      int received =
          Async.call(
              task -> {
                Task<Integer> reader =
                    task.async(
                        _ -> {
                          try (Socket peer = server.accept()) {
                            return peer.getInputStream().read();
                          }
                        });
                try (Socket client = new Socket(loopback, server.getLocalPort())) {
                  client.getOutputStream().write(6);
                  return reader.value();
                }
              });
      results.add(received);
    }
  }

  private void ractors() throws Exception {
    Port<Object> replies = new Port<>();
    Ractor<Object, Void> echo =
        Ractor.builder()
            .restartOnFailure(1)
            .spawn(
                inbox -> {
                  RubyThread.start(() -> RubyThread.stop());
                  for (Object message : inbox) {
                    replies.send(message);
                  }
                });
    Sharing.trust(Badge.class);
    // Enough of them for the copier to compile its shortcuts.
    for (int i = 0; i < 2_000; i++) {
      Map<String, int[]> counts = new HashMap<>(Map.of("tea", new int[] {i}));
      echo.send(new Order(new ArrayList<>(), counts, new TreeSet<>(List.of(LocalDate.EPOCH))));
      replies.receive();
      echo.send(new Basket());
      replies.receive();
    }
    echo.send(new IllegalStateException("a message"));
    replies.receive();
    echo.send(Owned.create(() -> new int[] {7}));
    results.add(((int[]) ((Owned<?>) replies.receive()).take())[0]);
    RactorPool pool = RactorPool.create(2);
    results.addAll(pool.map(List.of(4), n -> 2 * n));
    results.add(pool.submit(3, n -> n * n).get());
    List<Integer> table = List.of(10);
    results.add(Ractor.start(_ -> table.getFirst()).value());
  }

  private void races() {
    boolean found =
        Races.explore(
                () -> {
                  int[] count = {0};
                  Thread other = Thread.ofPlatform().start(() -> count[0]++);
                  RubyThread.start(() -> RubyThread.stop());
                  count[0]++;
                  other.join();
                })
            .failed();
    results.add(found);
  }

  @Override
  public void close() {
    try {
      Rubato.shutdown(Duration.ofSeconds(30));
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
