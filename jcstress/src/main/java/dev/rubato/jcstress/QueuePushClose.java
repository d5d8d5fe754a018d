package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.rubato.error.ClosedQueueException;
import dev.rubato.sync.SizedQueue;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLL_Result;

/** A push that waits for room, against a pop and a close: the item is either kept or refused. */
@JCStressTest
@Outcome(id = ".*, pushed, 1", expect = ACCEPTABLE_INTERESTING, desc = "pushed and kept")
@Outcome(id = ".*, refused, 0", expect = ACCEPTABLE_INTERESTING, desc = "refused and absent")
@Outcome(expect = FORBIDDEN, desc = "lost, or kept though refused")
@State
public class QueuePushClose {
  private final Race race = new Race();
  private final SizedQueue<String> queue = new SizedQueue<>(1);
  private String push;

  public QueuePushClose() {
    queue.add("old");
  }

  @Actor
  public void producer() {
    race.run(
        () -> {
          try {
            queue.push("new");
            push = "pushed";
          } catch (ClosedQueueException _) {
            push = "refused";
          }
        });
  }

  @Actor
  public void closer() {
    race.run(
        () -> {
          Race.dawdle();
          queue.pop();
          queue.close();
        });
  }

  @Arbiter
  public void outcome(LLL_Result r) {
    r.r1 = race.threads;
    r.r2 = push;
    r.r3 = queue.size();
  }
}
