package dev.rubato.examples;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.function.Action;
import dev.rubato.trace.Recording;
import dev.rubato.trace.Trace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Draws what one busy thread does to its neighbours. Three threads serve requests that mostly wait,
 * and get along well. Then a report computes under the same lock, and each request queues behind it
 * for up to a timeslice. An export computes as long inside {@code without}, and delays nobody.
 */
public final class Timeline {
  private static final Duration TIMESLICE = Duration.ofMillis(40);

  private Timeline() {}

  /** Writes {@code timeline.svg}, {@code .html} and {@code .json} to a directory, or to target. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Path directory = Files.createDirectories(Path.of(args.length > 0 ? args[0] : "target"));
    serve(); // Once unrecorded, or the picture would be of class loading.
    Trace trace = Recording.of(Timeline::serve).trace();
    trace.writeSvg(directory.resolve("timeline.svg"));
    trace.writeHtml(directory.resolve("timeline.html"));
    trace.writeJson(directory.resolve("timeline.json"));
    System.out.println(trace);
  }

  private static void serve() {
    try (GlobalLock lock = GlobalLock.create(TIMESLICE)) {
      for (int i = 1; i <= 3; i++) {
        Duration query = Duration.ofMillis(14 + 4L * i);
        start(lock, "web-" + i, 0, () -> requests(query));
      }
      start(lock, "report", 80, () -> compute(120));
      start(lock, "export", 250, () -> GlobalLock.without(() -> compute(120)));
    }
  }

  private static void start(GlobalLock lock, String name, int afterMillis, Action<?> work) {
    lock.start(
        () -> {
          RubyThread.current().setName(name);
          RubyThread.sleep(Duration.ofMillis(afterMillis));
          work.run();
        });
  }

  private static void requests(Duration query) throws InterruptedException {
    long start = System.nanoTime();
    while (System.nanoTime() - start < Duration.ofMillis(380).toNanos()) {
      Thread.sleep(query); // Releases the lock, as a socket or a JDBC call would.
      compute(3);
    }
  }

  private static void compute(int millis) {
    for (int done = 0; done < millis; done++) {
      GlobalLock.checkpoint();
      long start = System.nanoTime();
      while (System.nanoTime() - start < 1_000_000) {
        Thread.onSpinWait();
      }
    }
  }
}
