package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.rubato.ractor.Port;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LL_Result;

/** A port of one wakes its receiver and its sender. */
@JCStressTest
@Outcome(id = ".*, ab", expect = ACCEPTABLE, desc = "both woke, in order")
@Outcome(expect = FORBIDDEN, desc = "lost or reordered")
@State
public class PortWakeUp {
  private final Race race = new Race();
  private final Port<String> port = Port.bounded(1);
  private String received;

  @Actor
  public void sender() {
    race.run(
        () -> {
          Race.dawdle();
          port.send("a");
          port.send("b");
        });
  }

  @Actor
  public void receiver() {
    race.run(
        () -> {
          Race.dawdle();
          received = port.receive() + port.receive();
        });
  }

  @Arbiter
  public void outcome(LL_Result r) {
    r.r1 = race.threads;
    r.r2 = received;
  }
}
