package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LL_Result;

/** {@code counter += 1} has no switch point, so the lock makes it atomic. */
@JCStressTest
@Outcome(id = ".*, 2", expect = ACCEPTABLE, desc = "both counted")
@Outcome(
    id = {"NO_LOCK, 1", "PLAIN, 1"},
    expect = ACCEPTABLE_INTERESTING,
    desc = "lost update")
@Outcome(id = "LOCK, 1", expect = FORBIDDEN, desc = "lost update")
@State
public class Increment {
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
