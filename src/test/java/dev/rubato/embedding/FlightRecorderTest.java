package dev.rubato.embedding;

import static dev.rubato.testing.Waits.SHORT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.race.Races;
import dev.rubato.ractor.Exit;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.testing.ChildJvm;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import jdk.jfr.consumer.RecordingStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlightRecorderTest {
  private static final Semaphore ENTERED = new Semaphore(0);
  private static final Semaphore RELEASED = new Semaphore(0);

  /** A handler that fails, restarts and fails for good. */
  static final class Program {
    static Exit.Reason run(String name) throws InterruptedException {
      Ractor<String, Void> ractor =
          Ractor.builder()
              .name(name)
              .reportOnException(false)
              .restartOnFailure(1)
              .backoff(SHORT, SHORT)
              .serve(
                  message -> {
                    throw new IllegalStateException(message);
                  });
      Port<Exit> exits = new Port<>();
      ractor.monitor(exits);
      ractor.send("first");
      ractor.send("second");
      return exits.receive().reason();
    }

    public static void main(String[] args) throws InterruptedException {
      System.out.println(run("alone"));
    }
  }

  /** Its initialiser keeps the lock of the thread that runs it. */
  private static final class Blocking {
    static {
      ENTERED.release();
      RELEASED.acquireUninterruptibly();
    }

    static void touch() {}
  }

  @Test
  void startsFailuresAndRestartsAreRecordedUnlessExplored(@TempDir Path folder) throws Exception {
    Program.run("before");
    Path file = folder.resolve("events.jfr");
    try (Recording recording = new Recording()) {
      recording.start();
      Program.run("recorded");
      Races.configure().maxSchedules(2).outcomes(() -> Program.run("recorded"));
      recording.dump(file);
    }
    List<RecordedEvent> events =
        RecordingFile.readAllEvents(file).stream()
            .filter(
                event -> event.hasField("ractor") && event.getString("ractor").equals("recorded"))
            .sorted((one, other) -> one.getStartTime().compareTo(other.getStartTime()))
            .toList();
    assertThat(events)
        .map(event -> event.getEventType().getName().replace("dev.rubato.Ractor", ""))
        .containsExactly("Start", "Failure", "Restart", "Failure");
    assertThat(events.get(0).getEventType().getCategoryNames()).containsExactly("Rubato");
    assertThat(events.get(1).getString("message")).isEqualTo("first");
    assertThat(events.get(1).getString("thrownAt")).contains("FlightRecorderTest.java");
    assertThat(events.get(1).getClass("exceptionClass").getName())
        .isEqualTo("java.lang.IllegalStateException");
    assertThat(events.get(2).getDuration("backoff")).isPositive().isLessThanOrEqualTo(SHORT);
  }

  @Test
  void stallIsRecorded() throws Exception {
    CompletableFuture<String> report = new CompletableFuture<>();
    try (RecordingStream stream = new RecordingStream();
        GlobalLock lock = GlobalLock.create()) {
      stream.onEvent(
          "dev.rubato.LockStall",
          event -> {
            if (event.getString("holder").equals("staller")) {
              report.complete(event.getString("report"));
            }
          });
      stream.startAsync();
      lock.start(
          () -> {
            RubyThread.current().setName("staller");
            Blocking.touch();
          });
      ENTERED.acquire();
      lock.start(() -> {});
      try {
        assertThat(report.get()).contains("is stalled", "Blocking.<clinit>");
      } finally {
        RELEASED.release();
      }
    }
  }

  @Test
  void noEventClassIsLoadedWithoutARecording() throws Exception {
    assertThat(ChildJvm.run(Program.class, "-Xlog:class+load").cleanOutput())
        .contains("FAILED")
        .doesNotContain("FlightEvents", "jdk.jfr.Event", "jdk.jfr.internal");
  }

  @Test
  void aRuntimeWithoutTheRecorderWillDo() throws Exception {
    assertThat(
            ChildJvm.run(Program.class, "--limit-modules=jdk.management,jdk.unsupported")
                .cleanOutput())
        .isEqualTo("FAILED");
  }
}
