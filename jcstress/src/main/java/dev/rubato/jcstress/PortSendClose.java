package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.rubato.ractor.Port;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLL_Result;

/** A message that races a close is either refused, or there for the owner to read at once. */
@JCStressTest
@Outcome(id = ".*, true, 1", expect = ACCEPTABLE_INTERESTING, desc = "sent and received")
@Outcome(id = ".*, false, 0", expect = ACCEPTABLE_INTERESTING, desc = "refused and absent")
@Outcome(expect = FORBIDDEN, desc = "lost, or received though refused")
@State
public class PortSendClose {
  private final Race race = new Race();
  private final Port<String> port = new Port<>();
  private boolean sent;
  private int received;

  @Actor
  public void sender() {
    race.run(() -> sent = port.trySend("message"));
  }

  @Actor
  public void owner() {
    race.run(
        () -> {
          port.close();
          port.forEach(_ -> received += 1);
        });
  }

  @Arbiter
  public void outcome(LLL_Result r) {
    r.r1 = race.threads;
    r.r2 = sent;
    r.r3 = received;
  }
}
