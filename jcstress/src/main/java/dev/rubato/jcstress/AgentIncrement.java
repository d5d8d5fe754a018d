package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LL_Result;

/** {@link Increment}, woven by the agent with its option {@code stress}: the lock is no help. */
@JCStressTest
@Outcome(id = ".*, 2", expect = ACCEPTABLE, desc = "both counted")
@Outcome(
    id = {"LOCK, 1", "NO_LOCK, 1", "PLAIN, 1"},
    expect = ACCEPTABLE_INTERESTING,
    desc = "lost update")
@State
public class AgentIncrement {
  private final Race race = new Race();
  private int counter;

  @Actor
  public void first() {
    race.run(() -> counter += 1);
  }

  @Actor
  public void second() {
    race.run(() -> counter += 1);
  }

  @Arbiter
  public void outcome(LL_Result r) {
    r.r1 = race.threads;
    r.r2 = counter;
  }
}
