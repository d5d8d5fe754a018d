package dev.rubato.jcstress;

import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import java.util.concurrent.CancellationException;

/** What the cases about handlers have in common. */
final class Handlers {
  private Handlers() {}

  /** Starts a handler that logs each message in plain state, and answers with it. */
  static Ractor<String, StringBuilder> echo(Port<String> answers) {
    return Ractor.serve(
        new StringBuilder(),
        (log, message) -> {
          log.append(message);
          Race.dawdle();
          answers.send(message);
        });
  }

  /** Lets a handler end, and returns its log. */
  static String finish(Ractor<String, StringBuilder> handler) {
    handler.finish();
    try {
      return handler.value().toString();
    } catch (CancellationException killed) {
      return "killed";
    } catch (InterruptedException e) {
      throw new AssertionError("nothing interrupts an actor", e);
    }
  }
}
