package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.rubato.sync.SizedQueue;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLL_Result;

/** A queue of one publishes its items in order, and each side wakes the other. */
@JCStressTest
@Outcome(id = ".*, 1, 2", expect = ACCEPTABLE, desc = "both items, in order")
@Outcome(expect = FORBIDDEN, desc = "lost, stale or reordered")
@State
public class QueuePushPop {
  private final Race race = new Race();
  private final SizedQueue<int[]> queue = new SizedQueue<>(1);
  private int first;
  private int second;

  @Actor
  public void producer() {
    race.run(
        () -> {
          Race.dawdle();
          queue.push(new int[] {1});
          queue.push(new int[] {2});
        });
  }

  @Actor
  public void consumer() {
    race.run(
        () -> {
          Race.dawdle();
          first = queue.take()[0];
          second = queue.take()[0];
        });
  }

  @Arbiter
  public void outcome(LLL_Result r) {
    r.r1 = race.threads;
    r.r2 = first;
    r.r3 = second;
  }
}
