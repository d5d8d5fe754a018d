package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.rubato.fiber.Async;
import java.util.concurrent.CountDownLatch;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LL_Result;

/** Another thread unblocks a scheduled fiber, at any stage of its blocking in JDK code. */
@JCStressTest
@Outcome(id = ".*, 1", expect = ACCEPTABLE, desc = "woke and saw the write")
@Outcome(expect = FORBIDDEN, desc = "woke too early, or twice")
@State
public class FiberUnblock {
  private final Race race = new Race();
  private final CountDownLatch released = new CountDownLatch(1);
  private int written;
  private int seen;

  @Actor
  public void scheduler() {
    race.run(
        () ->
            Async.run(
                _ -> {
                  released.await();
                  seen += written;
                }));
  }

  @Actor
  public void waker() {
    race.run(
        () -> {
          Race.dawdle();
          written = 1;
          released.countDown();
        });
  }

  @Arbiter
  public void outcome(LL_Result r) {
    r.r1 = race.threads;
    r.r2 = seen;
  }
}
