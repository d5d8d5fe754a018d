package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.infra.results.LL_Result;

/** A Mutex makes {@link IncrementWithPass} right on every kind of thread. */
@JCStressTest
@Outcome(id = ".*, 2", expect = ACCEPTABLE, desc = "both counted")
@Outcome(id = ".*, 1", expect = FORBIDDEN, desc = "lost update")
public class IncrementInMutex {
  @Actor
  public void first(Tally tally) {
    tally.race.run(() -> tally.mutex.synchronize(tally::addWithPass));
  }

  @Actor
  public void second(Tally tally) {
    tally.race.run(() -> tally.mutex.synchronize(tally::addWithPass));
  }

  @Arbiter
  public void outcome(Tally tally, LL_Result r) {
    tally.report(r);
  }
}
