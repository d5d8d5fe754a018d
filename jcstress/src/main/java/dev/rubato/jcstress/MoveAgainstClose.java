package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.rubato.ractor.Port;
import dev.rubato.sharing.Owned;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLLL_Result;

/** When a move races a close, the contents end up in exactly one usable box. */
@JCStressTest
@Outcome(id = ".*, true, 0, 42", expect = ACCEPTABLE_INTERESTING, desc = "the receiver has it")
@Outcome(id = ".*, false, 42, 0", expect = ACCEPTABLE_INTERESTING, desc = "the sender kept it")
@Outcome(expect = FORBIDDEN, desc = "both or neither have it")
@State
public class MoveAgainstClose {
  private final Race race = new Race();
  private final Owned<int[]> box = Owned.adopt(new int[] {42});
  private final Port<Owned<int[]>> port = new Port<>();
  private boolean sent;
  private int arrived;

  @Actor
  public void sender() {
    race.run(() -> sent = port.trySend(box));
  }

  @Actor
  public void owner() {
    race.run(
        () -> {
          Race.dawdle();
          port.close();
          port.forEach(received -> arrived += received.take()[0]);
        });
  }

  @Arbiter
  public void outcome(LLLL_Result r) {
    r.r1 = race.threads;
    r.r2 = sent;
    r.r3 = box.isMoved() ? 0 : box.take()[0];
    r.r4 = arrived;
  }
}
