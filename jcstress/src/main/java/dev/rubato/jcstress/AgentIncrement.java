package dev.rubato.jcstress;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressMeta;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.infra.results.LL_Result;

/** {@link Increment}, woven by the agent with its option {@code stress}: the lock is no help. */
@JCStressTest
@JCStressMeta(IncrementWithPass.class) // The same outcomes.
public class AgentIncrement {
  @Actor
  public void first(Tally tally) {
    tally.race.run(() -> tally.counter += 1);
  }

  @Actor
  public void second(Tally tally) {
    tally.race.run(() -> tally.counter += 1);
  }

  @Arbiter
  public void outcome(Tally tally, LL_Result r) {
    tally.report(r);
  }
}
