package dev.rubato.jmh;

import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import org.openjdk.jmh.annotations.Benchmark;

/** Sends of a shareable value that exists already, so that all they allocate is Rubato's. */
public class SendBenchmark extends Batched {
  record Note(int number, String text) {}

  private static final Note NOTE = new Note(1, "note");

  /** A send and a receive that never wait. */
  @Benchmark
  public void toItself() throws Exception {
    Ractor.<Integer, Note>spawn(
            size,
            (sends, inbox) -> {
              for (int i = 0; i < sends; i++) {
                inbox.send(NOTE);
                inbox.receive();
              }
            })
        .join();
  }

  /** A send to a Ractor that waits for it. */
  @Benchmark
  public void toAWaitingRactor() throws Exception {
    Ractor.spawn(size, SendBenchmark::serve).join();
  }

  private static void serve(int sends, Port<Note> replies) throws InterruptedException {
    Ractor<Note, Void> echo =
        Ractor.spawn(
            inbox -> {
              for (Note note : inbox) {
                replies.send(note);
              }
            });
    for (int i = 0; i < sends / 2; i++) {
      echo.send(NOTE);
      replies.receive();
    }
    echo.finish();
  }
}
