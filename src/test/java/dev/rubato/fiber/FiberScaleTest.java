package dev.rubato.fiber;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.GlobalLock;
import dev.rubato.testing.Caller;
import dev.rubato.testing.ChildJvm;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FiberScaleTest {
  private static final int MILLION = 1_000_000;
  private static final int CONNECTIONS = 10_000;

  private static long liveBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  static final class Parked {
    static void main() throws Exception {
      GlobalLock.create()
          .run(
              () -> {
                List<Fiber<Void, Void>> fibers = new ArrayList<>(MILLION);
                long before = liveBytes();
                for (int i = 0; i < MILLION; i++) {
                  fibers.add(Fiber.create((self, _) -> self.yield(null)));
                  fibers.getLast().resume(null);
                }
                System.out.println((liveBytes() - before) / MILLION);
                assertThat(fibers.stream().allMatch(Fiber::isAlive)).isTrue();
              });
    }
  }

  /**
   * A parked stack keeps its frames, and {@code -Xbatch} makes sure that they are compiled ones.
   */
  @Test
  void aMillionParkedFibersTakeUnderAKilobyteEach() throws Exception {
    long bytes =
        Long.parseLong(ChildJvm.run(Parked.class, "-Xms2g", "-Xmx2g", "-Xbatch").cleanOutput());
    System.out.println("bytes per parked fiber: " + bytes);
    assertThat(bytes).isLessThan(1_000);
  }

  static final class Dropped {
    static void main() throws Exception {
      long sum =
          GlobalLock.create()
              .call(
                  () ->
                      IntStream.range(0, MILLION)
                          .map(_ -> Generator.<Integer>of(out -> out.yield(1)).next())
                          .sum());
      System.out.println(sum);
    }
  }

  @Test
  void aMillionGeneratorsThatAreReadOnceAndDroppedFitInASmallHeap() throws Exception {
    assertThat(ChildJvm.run(Dropped.class, "-Xmx32m").cleanOutput()).isEqualTo("1000000");
  }

  /** Opens all its connections before it uses any. Its own JVM has its own file descriptors. */
  static final class Clients {
    static void main() throws IOException {
      List<Socket> clients = new ArrayList<>();
      while (clients.size() < CONNECTIONS) {
        clients.add(new Socket(InetAddress.getLoopbackAddress(), Integer.getInteger("port")));
      }
      int replies = 0;
      for (Socket client : clients.reversed()) {
        try (client) {
          client.getOutputStream().write(1);
          replies += client.getInputStream().read();
        }
      }
      System.out.println(replies);
    }
  }

  @Test
  void oneThreadServesTenThousandIdleConnections() throws Exception {
    try (ServerSocket server = new ServerSocket(0, CONNECTIONS, InetAddress.getLoopbackAddress())) {
      Future<ChildJvm> clients =
          Caller.PLATFORM_THREAD.start(
              () -> ChildJvm.run(Clients.class, "-Dport=" + server.getLocalPort()));
      Async.run(
          task -> {
            for (int i = 0; i < CONNECTIONS; i++) {
              Socket peer = server.accept();
              task.spawn(() -> echoOnce(peer));
            }
          });
      assertThat(clients.get().cleanOutput()).isEqualTo("" + CONNECTIONS);
    }
  }

  private static void echoOnce(Socket peer) throws IOException {
    try (peer) {
      peer.getOutputStream().write(peer.getInputStream().read());
    }
  }
}
