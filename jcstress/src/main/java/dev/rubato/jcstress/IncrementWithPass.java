package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;

import dev.rubato.RubyThread;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LL_Result;

/** A switch between the read and the write loses updates, even under the lock. */
@JCStressTest
@Outcome(id = ".*, 2", expect = ACCEPTABLE, desc = "both counted")
@Outcome(
    id = {"LOCK, 1", "NO_LOCK, 1", "PLAIN, 1"},
    expect = ACCEPTABLE_INTERESTING,
    desc = "lost update")
@State
public class IncrementWithPass {
  private final Race race = new Race();
  private int counter;

  @Actor
  public void first() {
    race.run(this::add);
  }

  @Actor
  public void second() {
    race.run(this::add);
  }

  @Arbiter
  public void outcome(LL_Result r) {
    r.r1 = race.threads;
    r.r2 = counter;
  }

  private void add() {
    int read = counter;
    RubyThread.pass();
    counter = read + 1;
  }
}
