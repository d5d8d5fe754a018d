package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.util.ArrayList;
import java.util.List;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LL_Result;

/** An {@code ArrayList} is safe to append to only under the lock. */
@JCStressTest
@Outcome(id = ".*, true", expect = ACCEPTABLE, desc = "both items kept")
@Outcome(
    id = {"NO_LOCK, false", "PLAIN, false"},
    expect = ACCEPTABLE_INTERESTING,
    desc = "item lost")
@Outcome(id = "LOCK, false", expect = FORBIDDEN, desc = "item lost")
@State
public class ListAppend {
  private final Race race = new Race();
  private final List<String> list = new ArrayList<>(2); // With room, a race cannot throw.

  @Actor
  public void first() {
    race.run(() -> list.add("a"));
  }

  @Actor
  public void second() {
    race.run(() -> list.add("b"));
  }

  @Arbiter
  public void outcome(LL_Result r) {
    r.r1 = race.threads;
    r.r2 = list.contains("a") && list.contains("b");
  }
}
