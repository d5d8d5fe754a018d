package dev.rubato.agent;

import static dev.rubato.testing.Waits.LONG;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.function.Action;
import dev.rubato.testing.Warnings;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Waits in the operating system, for which the JDK does not unmount a thread. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "it needs cat")
class SystemWaitTest {
  /** A wait that only the second action ends. */
  private record Pair(Action<?> waits, Action<?> frees) {}

  private static Pair pair(String call) throws Exception {
    return switch (call) {
      case "FileInputStream.read" -> {
        Process cat = new ProcessBuilder("cat").start();
        yield new Pair(cat.getInputStream()::read, cat.getOutputStream()::close);
      }
      case "FileOutputStream.write" -> {
        Process cat = new ProcessBuilder("cat").start();
        Action<?> feed =
            () -> {
              try (OutputStream in = cat.getOutputStream()) {
                in.write(new byte[1 << 21]);
              }
            };
        yield new Pair(feed, cat.getInputStream()::readAllBytes);
      }
      default -> onASocket(call);
    };
  }

  private static Pair onASocket(String call) throws Exception {
    try (ServerSocketChannel server = ServerSocketChannel.open()) {
      server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      SocketChannel out = SocketChannel.open(server.getLocalAddress());
      SocketChannel in = server.accept();
      Action<?> drain =
          () -> {
            try (in) {
              Channels.newInputStream(in).transferTo(OutputStream.nullOutputStream());
            }
          };
      if (call.equals("transferTo")) {
        return new Pair(() -> sendAFile(out), drain);
      }
      out.configureBlocking(false);
      for (int rounds = 0; rounds < 3; Thread.sleep(50)) { // The kernel's buffers grow meanwhile.
        rounds = out.write(ByteBuffer.allocate(1 << 22)) > 0 ? 0 : rounds + 1;
      }
      out.configureBlocking(true);
      out.socket().setSoLinger(true, (int) LONG.toSeconds());
      return new Pair(out::close, drain);
    }
  }

  private static void sendAFile(SocketChannel out) throws IOException {
    try (out;
        FileChannel file =
            FileChannel.open(Files.createTempFile("big", ""), READ, WRITE, DELETE_ON_CLOSE)) {
      file.write(ByteBuffer.allocate(1), 1 << 25);
      for (long sent = 0; sent < file.size(); ) {
        sent += file.transferTo(sent, file.size() - sent, out);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"FileInputStream.read", "FileOutputStream.write", "close", "transferTo"})
  void theAgentReleasesTheLock(String call) throws Exception {
    assertThat(
            AgentJvm.run(SystemWaitTest.class, "overlap", AgentJvm.FLAG, "-Dcall=" + call)
                .cleanOutput())
        .isEqualTo("both ended");
  }

  static Object overlap() throws Exception {
    Pair pair = pair(System.getProperty("call"));
    GlobalLock lock = GlobalLock.create(LONG);
    RubyThread.values(List.of(lock.start(pair.waits), lock.start(pair.frees)));
    return "both ended";
  }

  @ParameterizedTest
  @ValueSource(strings = {"FileInputStream.read", "FileOutputStream.write", "close", "transferTo"})
  void withoutItTheLockIsKeptAndTheCallIsReported(String call) throws Exception {
    Pair pair = pair(call);
    AtomicBoolean secondRan = new AtomicBoolean();
    try (Warnings warnings = new Warnings();
        GlobalLock lock = GlobalLock.create(LONG)) {
      lock.start(
          () -> {
            RubyThread.start(() -> secondRan.set(true));
            pair.waits.run();
          });
      assertThat(warnings.about("is stalled")).contains(call, "GlobalLock.without", "agent");
      assertThat(secondRan).isFalse();
      pair.frees.run();
    }
  }

  @Test
  void virtualThreadsThatAThreadStartsCanAllWaitInTheSystem() throws Exception {
    List<Future<Integer>> reads = new ArrayList<>();
    GlobalLock.create()
        .run(
            () -> {
              List<Process> cats = new ArrayList<>();
              try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
                for (int i = 0; i <= Runtime.getRuntime().availableProcessors(); i++) {
                  Process cat = new ProcessBuilder("cat").start();
                  cats.add(cat);
                  reads.add(executor.submit(() -> cat.getInputStream().read()));
                }
                executor.submit(() -> closeInputs(cats)).get();
              }
            });
    assertThat(reads).extracting(Future::resultNow).containsOnly(-1);
  }

  private static Void closeInputs(List<Process> processes) throws IOException {
    for (Process process : processes) {
      process.getOutputStream().close();
    }
    return null;
  }
}
