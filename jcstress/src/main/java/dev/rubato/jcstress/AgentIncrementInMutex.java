package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.rubato.sync.Mutex;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LL_Result;

/** A Mutex makes {@link AgentIncrement} right on every kind of thread. */
@JCStressTest
@Outcome(id = ".*, 2", expect = ACCEPTABLE, desc = "both counted")
@Outcome(id = ".*, 1", expect = FORBIDDEN, desc = "lost update")
@State
public class AgentIncrementInMutex {
  private final Race race = new Race();
  private final Mutex mutex = new Mutex();
  private int counter;

  @Actor
  public void first() {
    race.run(() -> mutex.synchronize(() -> counter += 1));
  }

  @Actor
  public void second() {
    race.run(() -> mutex.synchronize(() -> counter += 1));
  }

  @Arbiter
  public void outcome(LL_Result r) {
    r.r1 = race.threads;
    r.r2 = counter;
  }
}
