package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;

import dev.rubato.sync.Mutex;
import java.util.concurrent.locks.Condition;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LL_Result;

/** A signal wakes the waiter, whenever it comes. */
@JCStressTest
@Outcome(id = ".*, true", expect = ACCEPTABLE_INTERESTING, desc = "waited and woke")
@Outcome(id = ".*, false", expect = ACCEPTABLE_INTERESTING, desc = "had no need to wait")
@State
public class ConditionWakeUp {
  private final Race race = new Race();
  private final Mutex mutex = new Mutex();
  private final Condition changed = mutex.newCondition();
  private boolean ready;
  private boolean waited;

  @Actor
  public void waiter() {
    race.run(() -> mutex.synchronize(this::awaitReady));
  }

  @Actor
  public void signaller() {
    race.run(
        () -> {
          Race.dawdle();
          mutex.synchronize(this::becomeReady);
        });
  }

  @Arbiter
  public void outcome(LL_Result r) {
    r.r1 = race.threads;
    r.r2 = waited;
  }

  private void awaitReady() throws InterruptedException {
    while (!ready) {
      waited = true;
      changed.await();
    }
  }

  private void becomeReady() {
    ready = true;
    changed.signal();
  }
}
