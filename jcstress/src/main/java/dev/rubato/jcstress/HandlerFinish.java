package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLL_Result;

/** A message that races a handler's finish is either refused, or handled before the end. */
@JCStressTest
@Outcome(id = ".*, true, \\[a\\]", expect = ACCEPTABLE_INTERESTING, desc = "sent and handled")
@Outcome(id = ".*, false, \\[\\]", expect = ACCEPTABLE_INTERESTING, desc = "refused and absent")
@Outcome(expect = FORBIDDEN, desc = "lost, or handled though refused")
@State
public class HandlerFinish {
  private final Race race = new Race();
  private final Ractor<String, StringBuilder> handler = Handlers.echo(new Port<>());
  private boolean sent;
  private String handled;

  @Actor
  public void sender() {
    race.run(() -> sent = handler.trySend("a"));
  }

  @Actor
  public void finisher() {
    race.run(() -> handled = "[" + Handlers.finish(handler) + "]");
  }

  @Arbiter
  public void outcome(LLL_Result r) {
    r.r1 = race.threads;
    r.r2 = sent;
    r.r3 = handled;
  }
}
