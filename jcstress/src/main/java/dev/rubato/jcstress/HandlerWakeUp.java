package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.rubato.ractor.Ractor;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LL_Result;

/**
 * Two senders race to wake a handler. Only one thread may run it, and each call must see the plain
 * state that the one before left, on whichever thread that ran.
 */
@JCStressTest
@Outcome(id = ".*, ab", expect = ACCEPTABLE_INTERESTING, desc = "the first, then the second")
@Outcome(id = ".*, ba", expect = ACCEPTABLE_INTERESTING, desc = "the second, then the first")
@Outcome(expect = FORBIDDEN, desc = "lost, doubled or overlapped")
@State
public class HandlerWakeUp {
  private final Race race = new Race();
  private final Ractor<String, StringBuilder> handler =
      Ractor.serve(
          new StringBuilder(),
          (log, message) -> {
            int end = log.length();
            Race.dawdle(); // A second thread would read the same length, and overwrite this.
            log.replace(end, end + 1, message);
          });

  @Actor
  public void first() {
    race.run(() -> send("a"));
  }

  @Actor
  public void second() {
    race.run(() -> send("b"));
  }

  private void send(String message) throws InterruptedException {
    Race.dawdle();
    handler.send(message);
  }

  @Arbiter
  public void outcome(LL_Result r) {
    r.r1 = race.threads;
    r.r2 = Handlers.finish(handler);
  }
}
