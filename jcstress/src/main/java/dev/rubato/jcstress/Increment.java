package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.infra.results.LL_Result;

/** {@code counter += 1} has no switch point, so the lock makes it atomic. */
@JCStressTest
@Outcome(id = ".*, 2", expect = ACCEPTABLE, desc = "both counted")
@Outcome(
    id = {"NO_LOCK, 1", "PLAIN, 1"},
    expect = ACCEPTABLE_INTERESTING,
    desc = "lost update")
@Outcome(id = "LOCK, 1", expect = FORBIDDEN, desc = "lost update")
public class Increment {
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
