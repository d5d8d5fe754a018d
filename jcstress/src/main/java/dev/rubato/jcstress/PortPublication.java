package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.rubato.ractor.Port;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLL_Result;

/** A receiver sees the message as it was when sent, and all that the sender wrote before. */
@JCStressTest
@Outcome(id = ".*, 42, 42", expect = ACCEPTABLE, desc = "both published")
@Outcome(expect = FORBIDDEN, desc = "stale, or changed after the send")
@State
public class PortPublication {
  private final Race race = new Race();
  private final Port<int[]> port = new Port<>();
  private int data;
  private int sawMessage;
  private int sawData;

  @Actor
  public void sender() {
    race.run(
        () -> {
          int[] message = {42};
          data = 42;
          port.send(message);
          message[0] = -1;
        });
  }

  @Actor
  public void receiver() {
    race.run(
        () -> {
          sawMessage = port.receive()[0];
          sawData = data;
        });
  }

  @Arbiter
  public void outcome(LLL_Result r) {
    r.r1 = race.threads;
    r.r2 = sawMessage;
    r.r3 = sawData;
  }
}
