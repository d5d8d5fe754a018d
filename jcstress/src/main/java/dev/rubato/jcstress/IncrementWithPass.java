package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.infra.results.LL_Result;

/** A switch between the read and the write loses updates, even under the lock. */
@JCStressTest
@Outcome(id = ".*, 2", expect = ACCEPTABLE, desc = "both counted")
@Outcome(
    id = {"LOCK, 1", "NO_LOCK, 1", "PLAIN, 1"},
    expect = ACCEPTABLE_INTERESTING,
    desc = "lost update")
public class IncrementWithPass {
  @Actor
  public void first(Tally tally) {
    tally.race.run(tally::addWithPass);
  }

  @Actor
  public void second(Tally tally) {
    tally.race.run(tally::addWithPass);
  }

  @Arbiter
  public void outcome(Tally tally, LL_Result r) {
    tally.report(r);
  }
}
