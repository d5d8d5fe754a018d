package dev.rubato.internal.engine.carrier;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.SizedQueue;
import dev.rubato.testing.ChildJvm;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** What depends on JVM flags, or on being the first to do something. */
class FreshJvmTest {
  private static final String NO_FACTORY = "-Ddev.rubato.reflectionFactory=false";

  static final class Hello {
    static void main() throws Exception {
      SizedQueue<String> queue = new SizedQueue<>(1);
      new Mutex().synchronize(() -> queue.push("sync works"));
      System.out.println(queue.pop());
      RubyThread.start(() -> Thread.sleep(LONG));
      System.out.println(GlobalLock.create().call(() -> "engine works"));
    }
  }

  @Test
  void needsNoFlagPrintsNoWarningAndLetsTheJvmExit() throws Exception {
    assertThat(ChildJvm.run(Hello.class).cleanOutput()).endsWith("engine works");
  }

  @Test
  void worksOnOneProcessor() throws Exception {
    assertThat(ChildJvm.run(Hello.class, "-XX:ActiveProcessorCount=1").cleanOutput())
        .endsWith("engine works");
  }

  @Test
  void anOpenedPackageReplacesTheReflectionFactory() throws Exception {
    ChildJvm jvm =
        ChildJvm.run(Hello.class, NO_FACTORY, "--add-opens=java.base/java.lang=ALL-UNNAMED");
    assertThat(jvm.cleanOutput()).endsWith("engine works");
  }

  @Test
  void withNeitherTheErrorNamesTheJdkAndTheFlagAndSyncStillWorks() throws Exception {
    ChildJvm jvm = ChildJvm.run(Hello.class, NO_FACTORY);
    assertThat(jvm.out().strip()).isEqualTo("sync works");
    assertThat(jvm.err())
        .contains("JDK " + Runtime.version(), "--add-opens java.base/java.lang=ALL-UNNAMED");
  }

  static final class StrandPollsFirst {
    static void main() throws Exception {
      InetAddress loopback = InetAddress.getLoopbackAddress();
      try (ServerSocket server = new ServerSocket(0, 1, loopback)) {
        GlobalLock lock = GlobalLock.create();
        RubyThread<Socket> first = lock.start(server::accept);
        until(() -> first.status() == RubyThread.Status.SLEEPING);
        try (Socket client = new Socket(loopback, server.getLocalPort());
            Socket peer = first.value()) {
          AtomicBoolean read = new AtomicBoolean();
          Thread reader = Thread.startVirtualThread(() -> read.set(readsAByte(peer)));
          until(() -> reader.getState() == Thread.State.WAITING);
          lock.run(
              () -> {
                client.getOutputStream().write(1);
                while (!read.get()) {
                  Thread.onSpinWait(); // Keeps the lock that inherited pollers would need.
                }
              });
        }
      }
      // Pollers that had inherited our scheduler would have started the outside pool.
      System.out.println(threadsNamed("ForkJoinPool-2").size());
    }

    private static boolean readsAByte(Socket socket) {
      try {
        return socket.getInputStream().read() == 1;
      } catch (IOException e) {
        throw new AssertionError(e);
      }
    }
  }

  @Test
  void theJvmsPollersDoNotInheritOurScheduler() throws Exception {
    assertThat(ChildJvm.run(StrandPollsFirst.class).cleanOutput()).isEqualTo("0");
  }

  static final class Idle {
    static void main() throws Exception {
      RubyThread.start(() -> new SizedQueue<>(1).pop());
      GlobalLock.create().run(() -> Thread.sleep(5));
      Thread watchdog = threadsNamed("rubato-watchdog").getFirst();
      until(() -> watchdog.getState() == Thread.State.WAITING);
      // A thread's state changes before it stops running, so the quiet begins some time after.
      until(Idle::staysQuiet);
      System.out.println("quiet");
    }

    private static boolean staysQuiet() {
      long before = cpuTime();
      for (long end = System.nanoTime() + 300_000_000; end - System.nanoTime() > 0; ) {
        LockSupport.parkNanos(end - System.nanoTime());
      }
      return cpuTime() == before;
    }

    private static long cpuTime() {
      return threadsNamed("rubato-").stream()
          .mapToLong(t -> ManagementFactory.getThreadMXBean().getThreadCpuTime(t.threadId()))
          .sum();
    }
  }

  @Test
  void anIdleRuntimeUsesNoProcessorTime() throws Exception {
    assertThat(ChildJvm.run(Idle.class).cleanOutput()).isEqualTo("quiet");
  }

  static final class UnjoinedFailure {
    static void main() {
      try (GlobalLock lock = GlobalLock.create()) {
        lock.start(() -> Integer.parseInt("nobody joins this"));
      }
    }
  }

  @Test
  void aFailureThatNobodyJoinsIsPrinted() throws Exception {
    assertThat(ChildJvm.run(UnjoinedFailure.class).err())
        .contains("rubato-thread-1", "NumberFormatException", "nobody joins this");
  }

  private static List<Thread> threadsNamed(String prefix) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith(prefix))
        .toList();
  }
}
