package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLL_Result;

/**
 * A send meets a handler that has just answered, and is on its way to rest. Nothing else is sent
 * until that one is answered too, so a lost wake-up hangs.
 */
@JCStressTest
@Outcome(id = ".*, ab, ab", expect = ACCEPTABLE, desc = "both handled, in order")
@Outcome(expect = FORBIDDEN, desc = "lost, doubled or reordered")
@State
public class HandlerRest {
  private final Race race = new Race();
  private final Port<String> answers = new Port<>();
  private final Ractor<String, StringBuilder> handler = Handlers.echo(answers);
  private String answered;

  @Actor
  public void first() {
    race.run(() -> handler.send("a"));
  }

  @Actor
  public void second() {
    race.run(
        () -> {
          answered = answers.receive();
          handler.send("b");
          answered += answers.receive();
        });
  }

  @Arbiter
  public void outcome(LLL_Result r) {
    r.r1 = race.threads;
    r.r2 = answered;
    r.r3 = Handlers.finish(handler);
  }
}
