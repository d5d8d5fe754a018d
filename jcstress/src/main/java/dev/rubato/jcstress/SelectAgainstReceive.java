package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import java.time.Duration;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLL_Result;

/**
 * A select and a receive compete for one message. Exactly one gets it, and a select that was woken
 * for nothing still wakes for its other port.
 */
@JCStressTest
@Outcome(id = ".*, prize, false", expect = ACCEPTABLE_INTERESTING, desc = "select got it")
@Outcome(id = ".*, consolation, true", expect = ACCEPTABLE_INTERESTING, desc = "receive got it")
@Outcome(expect = FORBIDDEN, desc = "both or neither got it")
@State
public class SelectAgainstReceive {
  private final Race race = new Race();
  private final Port<String> contested = new Port<>();
  private final Port<String> other = new Port<>();
  private String selected;
  private boolean received;

  @Actor
  public void selector() {
    race.run(() -> selected = Ractor.select(other, contested).value());
  }

  @Actor
  public void rival() {
    race.run(
        () -> {
          Race.dawdle();
          contested.send("prize");
          Race.dawdle();
          try {
            contested.receive(Duration.ZERO);
            received = true;
            other.send("consolation");
          } catch (TimeoutExpiredException _) {
            received = false;
          }
        });
  }

  @Arbiter
  public void outcome(LLL_Result r) {
    r.r1 = race.threads;
    r.r2 = selected;
    r.r3 = received;
  }
}
