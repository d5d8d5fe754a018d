package dev.rubato.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.testing.Waits;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.FileReader;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Security;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Named pipes stand for slow files: a read blocks until another thread of the lock writes. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "it needs mkfifo")
class BlockingCallTest {
  private static final String NO_TIMESLICE = "-Ddev.rubato.timeslice=3600000";

  /** Every file and DNS call switches, and no field access does. */
  private static final String EVERY_CALL = AgentJvm.FLAG + "=stress,exclude=dev.rubato.agent";

  @TempDir Path directory;

  private String resultOf(String scenario, String agent) throws Exception {
    return AgentJvm.run(
            BlockingCallTest.class, scenario, agent, NO_TIMESLICE, "-Ddirectory=" + directory)
        .cleanOutput();
  }

  private static Path file(String name) {
    return Path.of(System.getProperty("directory"), name);
  }

  private static Path pipe() throws Exception {
    Path pipe = file("pipe");
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
    return pipe;
  }

  @Test
  void aReadThroughAnyWrapperReleasesTheLock() throws Exception {
    assertThat(resultOf("readers", AgentJvm.FLAG)).isEqualTo("[0, 1, 2, 3, 4, 5]");
  }

  static Object readers() throws Exception {
    Path pipe = pipe();
    List<Callable<String>> readers =
        List.of(
            () -> Files.readString(pipe),
            () -> {
              try (var reader = new BufferedReader(new FileReader(pipe.toFile(), UTF_8))) {
                return reader.readLine();
              }
            },
            () -> {
              try (var scanner = new Scanner(pipe, UTF_8)) {
                return scanner.next();
              }
            },
            () -> {
              try (var reader = Files.newBufferedReader(pipe)) {
                return reader.lines().findFirst().orElseThrow();
              }
            },
            () -> {
              try (var random = new RandomAccessFile(pipe.toFile(), "r")) {
                return random.readLine();
              }
            },
            () -> {
              try (var channel = FileChannel.open(pipe)) {
                ByteBuffer buffer = ByteBuffer.allocate(1);
                channel.read(buffer);
                return new String(buffer.array(), UTF_8);
              }
            });
    List<String> read = new ArrayList<>();
    for (Callable<String> reader : readers) {
      String text = String.valueOf(read.size());
      RubyThread<String> reading = RubyThread.start(reader);
      RubyThread.start(() -> writeLate(pipe, text)).join();
      read.add(reading.value());
    }
    return read;
  }

  /** Blocks the reader in opening the pipe, and then again in reading it. */
  private static void writeLate(Path pipe, String text) throws Exception {
    try (OutputStream out = new FileOutputStream(pipe.toFile())) {
      Thread.sleep(Waits.SHORT);
      out.write(text.getBytes(UTF_8));
    }
  }

  @Test
  void applicationCodeBetweenCallsAlwaysHasTheLock() throws Exception {
    assertThat(resultOf("exclusion", AgentJvm.FLAG)).isEqualTo("overlaps: 0, bytes: 1000");
  }

  /** The writer's pauses straddle the watcher's tick, so that releases race the calls' ends. */
  static Object exclusion() throws Exception {
    Path pipe = pipe();
    AtomicInteger inside = new AtomicInteger();
    AtomicInteger overlaps = new AtomicInteger();
    Runnable section =
        () -> {
          overlaps.addAndGet(inside.incrementAndGet() - 1);
          long start = System.nanoTime();
          while (System.nanoTime() - start < 20_000) {}
          inside.decrementAndGet();
        };
    RubyThread<Integer> reader =
        RubyThread.start(
            () -> {
              class Callback extends FilterInputStream {
                Callback() throws IOException {
                  super(new FileInputStream(pipe.toFile()));
                }

                @Override
                public int read(byte[] buffer, int offset, int length) throws IOException {
                  int count = super.read(buffer, offset, length);
                  section.run();
                  return count;
                }
              }
              try (InputStream in = new Callback()) {
                return in.readAllBytes().length;
              }
            });
    RubyThread.start(
        () -> {
          while (reader.isAlive()) {
            section.run();
            RubyThread.pass();
          }
        });
    try (OutputStream out = new FileOutputStream(pipe.toFile())) {
      for (int i = 0; i < 1000; i++) {
        LockSupport.parkNanos(i * 1000L);
        out.write(i);
      }
    }
    int bytes = reader.value();
    return "overlaps: " + overlaps + ", bytes: " + bytes;
  }

  @Test
  void aKillFromUnderTheSameLockTakesEffectWhenTheCallReturns() throws Exception {
    assertThat(resultOf("killReader", AgentJvm.FLAG)).isEqualTo("[unwound]");
  }

  /** The JDK makes the killer wait for the read, which in turn needs the killer's lock to end. */
  static Object killReader() throws Exception {
    Path pipe = pipe();
    List<String> events = new ArrayList<>();
    try (var writer = new RandomAccessFile(pipe.toFile(), "rw");
        var channel = FileChannel.open(pipe)) {
      RubyThread<?> reader =
          RubyThread.start(
              () -> {
                try {
                  channel.read(ByteBuffer.allocate(1));
                  while (true) {}
                } finally {
                  events.add("unwound");
                }
              });
      RubyThread<?> killer = Waits.parked(reader::kill);
      writer.write(1);
      killer.join();
      reader.join();
    }
    return events;
  }

  @Test
  void aLongCopyInsideTheJdkSharesTheLockByTimeslice() throws Exception {
    assertThat(resultOf("endlessCopy", AgentJvm.FLAG)).isEqualTo("stopped");
  }

  static Object endlessCopy() throws Exception {
    try (GlobalLock lock = GlobalLock.create(Waits.SHORT)) {
      InputStream zeros = new FileInputStream("/dev/zero");
      RubyThread<String> copier =
          lock.start(
              () -> {
                try {
                  return "copied " + zeros.transferTo(OutputStream.nullOutputStream());
                } catch (IOException closed) {
                  return "stopped";
                }
              });
      lock.run(zeros::close);
      return copier.value();
    }
  }

  @Test
  void aPlainVirtualThreadCanUseFilesBeforeRubatoHasStarted() throws Exception {
    assertThat(resultOf("plainVirtualThread", AgentJvm.FLAG)).isEqualTo("text");
  }

  static Object plainVirtualThread() throws Exception {
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      return threads.submit(() -> Files.readString(Files.writeString(file("new"), "text"))).get();
    }
  }

  @Test
  void onlyCallsThatReachTheSystemAreSwitchPoints() throws Exception {
    assertThat(resultOf("switchPoints", EVERY_CALL).lines())
        .containsExactly(
            "DNS: true",
            "file: true",
            "failed open: true",
            "directory: true",
            "buffered line: false",
            "memory: false",
            "class initialiser: false",
            "resource: false");
  }

  private static final class Configuration {
    static final String TEXT;

    static {
      try {
        TEXT = Files.readString(file("lines"));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  static Object switchPoints() throws Exception {
    Path lines = Files.writeString(file("lines"), "one\ntwo\n");
    InputStream memory = new ByteArrayInputStream(new byte[100_000]);
    // The first look-up also reads files. With the cache off, the next is only a look-up.
    Security.setProperty("networkaddress.cache.ttl", "0");
    InetAddress.getByName("localhost");
    try (BufferedReader buffered = Files.newBufferedReader(lines)) {
      buffered.readLine();
      return String.join(
          "\n",
          "DNS: " + switches(() -> InetAddress.getByName("localhost")),
          "file: " + switches(() -> Files.readString(lines)),
          "failed open: " + switches(BlockingCallTest::openMissingFile),
          "directory: " + switches(() -> file(".").toFile().list()),
          "buffered line: " + switches(buffered::readLine),
          "memory: " + switches(() -> new InputStreamReader(memory, UTF_8).readAllAsString()),
          "class initialiser: " + switches(() -> Configuration.TEXT),
          "resource: " + switches(() -> Test.class.getResource("/no/such/resource")));
    }
  }

  private static Object openMissingFile() throws IOException {
    try (var in = new FileInputStream(file("missing").toFile())) {
      throw new AssertionError("opened " + in);
    } catch (FileNotFoundException expected) {
      return expected;
    }
  }

  /** Whether a waiting thread ran during the call. It also checks that the lock came back. */
  private static boolean switches(Callable<?> call) throws Exception {
    AtomicInteger ran = new AtomicInteger();
    try (GlobalLock lock = GlobalLock.create(Duration.ofHours(1))) {
      return lock.call(
          () -> {
            lock.start(ran::incrementAndGet);
            call.call();
            int during = ran.get();
            lock.start(ran::incrementAndGet);
            long start = System.nanoTime();
            while (System.nanoTime() - start < Waits.SHORT.toNanos()) {}
            assertThat(ran).as("threads that ran beside the holder").hasValue(during);
            return during > 0;
          });
    }
  }
}
