package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LL_Result;

/** Lazy initialisation, Ruby's {@code @cache ||= build}, happens once only under the lock. */
@JCStressTest
@Outcome(id = ".*, 1", expect = ACCEPTABLE, desc = "built once")
@Outcome(
    id = {"NO_LOCK, 2", "PLAIN, 2"},
    expect = ACCEPTABLE_INTERESTING,
    desc = "built twice")
@Outcome(id = "LOCK, 2", expect = FORBIDDEN, desc = "built twice")
@State
public class CheckThenAct {
  private final Race race = new Race();
  private final AtomicInteger builds = new AtomicInteger();
  private Object cache;

  @Actor
  public void first() {
    race.run(this::fillCache);
  }

  @Actor
  public void second() {
    race.run(this::fillCache);
  }

  @Arbiter
  public void outcome(LL_Result r) {
    r.r1 = race.threads;
    r.r2 = builds.get();
  }

  private void fillCache() {
    if (cache == null) {
      cache = builds.incrementAndGet();
    }
  }
}
