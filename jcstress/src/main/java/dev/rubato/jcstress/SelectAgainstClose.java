package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.Selected;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLL_Result;

/** A select wakes for a message and for a close, and the close never overtakes the message. */
@JCStressTest
@Outcome(id = ".*, message, true", expect = ACCEPTABLE, desc = "the message, then the close")
@Outcome(expect = FORBIDDEN, desc = "message lost or doubled")
@State
public class SelectAgainstClose {
  private final Race race = new Race();
  private final Port<String> idle = new Port<>();
  private final Port<String> port = new Port<>();
  private String first;
  private boolean thenClosed;

  @Actor
  public void selector() {
    race.run(
        () -> {
          Selected<String> selected = Ractor.select(idle, port);
          first = selected.isClosed() ? "closed" : selected.value();
          thenClosed = Ractor.select(idle, port).isClosed();
        });
  }

  @Actor
  public void sender() {
    race.run(
        () -> {
          Race.dawdle();
          port.send("message");
          port.finish();
        });
  }

  @Arbiter
  public void outcome(LLL_Result r) {
    r.r1 = race.threads;
    r.r2 = first;
    r.r3 = thenClosed;
  }
}
