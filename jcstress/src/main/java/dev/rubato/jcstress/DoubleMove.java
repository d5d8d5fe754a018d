package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.rubato.error.MovedException;
import dev.rubato.ractor.Port;
import dev.rubato.sharing.Owned;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLLL_Result;

/** Of two threads that send the same box, exactly one succeeds, and the contents arrive once. */
@JCStressTest
@Outcome(id = ".*, true, false, 42", expect = ACCEPTABLE_INTERESTING, desc = "the first moved it")
@Outcome(id = ".*, false, true, 42", expect = ACCEPTABLE_INTERESTING, desc = "the second moved it")
@Outcome(expect = FORBIDDEN, desc = "moved twice, or lost")
@State
public class DoubleMove {
  private final Race race = new Race();
  private final Owned<int[]> box = Owned.adopt(new int[] {42});
  private final Port<Owned<int[]>> port = new Port<>();
  private boolean firstSent;
  private boolean secondSent;

  @Actor
  public void first() {
    race.run(() -> firstSent = tryMove());
  }

  @Actor
  public void second() {
    race.run(() -> secondSent = tryMove());
  }

  @Arbiter
  public void outcome(LLLL_Result r) {
    port.close();
    int arrived = 0;
    for (Owned<int[]> received : port) {
      arrived += received.take()[0];
    }
    r.r1 = race.threads;
    r.r2 = firstSent;
    r.r3 = secondSent;
    r.r4 = arrived;
  }

  private boolean tryMove() {
    try {
      return port.trySend(box);
    } catch (MovedException _) {
      return false;
    }
  }
}
