package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.rubato.sync.ThreadQueue;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLL_Result;

/** A close wakes a waiting consumer, and never overtakes the item before it. */
@JCStressTest
@Outcome(id = ".*, item, null", expect = ACCEPTABLE, desc = "the item, then the end")
@Outcome(expect = FORBIDDEN, desc = "item lost or doubled")
@State
public class QueuePopClose {
  private final Race race = new Race();
  private final ThreadQueue<String> queue = new ThreadQueue<>();
  private String first;
  private String second;

  @Actor
  public void producer() {
    race.run(
        () -> {
          queue.push("item");
          Race.dawdle();
          queue.close();
        });
  }

  @Actor
  public void consumer() {
    race.run(
        () -> {
          first = queue.pop();
          second = queue.pop();
        });
  }

  @Arbiter
  public void outcome(LLL_Result r) {
    r.r1 = race.threads;
    r.r2 = String.valueOf(first);
    r.r3 = String.valueOf(second);
  }
}
