package dev.rubato.jcstress;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressMeta;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.infra.results.LL_Result;

/** A Mutex makes {@link AgentIncrement} right on every kind of thread. */
@JCStressTest
@JCStressMeta(IncrementInMutex.class) // The same outcomes.
public class AgentIncrementInMutex {
  @Actor
  public void first(Tally tally) {
    tally.race.run(() -> tally.mutex.synchronize(() -> tally.counter += 1));
  }

  @Actor
  public void second(Tally tally) {
    tally.race.run(() -> tally.mutex.synchronize(() -> tally.counter += 1));
  }

  @Arbiter
  public void outcome(Tally tally, LL_Result r) {
    tally.report(r);
  }
}
