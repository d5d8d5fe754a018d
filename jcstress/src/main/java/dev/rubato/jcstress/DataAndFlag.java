package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLL_Result;

/**
 * The lock publishes plain writes. Without it a reader may see the flag before the data, but
 * whether it ever does depends on the processor and the compiler, so that outcome is not required.
 */
@JCStressTest
@Outcome(id = ".*, false, 0", expect = ACCEPTABLE, desc = "neither write seen")
@Outcome(id = ".*, true, 42", expect = ACCEPTABLE, desc = "both writes seen")
@Outcome(
    id = {"NO_LOCK, false, 42", "PLAIN, false, 42"},
    expect = ACCEPTABLE,
    desc = "data without flag")
@Outcome(id = "LOCK, false, 42", expect = FORBIDDEN, desc = "data without flag")
@Outcome(
    id = {"NO_LOCK, true, 0", "PLAIN, true, 0"},
    expect = ACCEPTABLE,
    desc = "flag without data")
@Outcome(id = "LOCK, true, 0", expect = FORBIDDEN, desc = "flag without data")
@State
public class DataAndFlag {
  private final Race race = new Race();
  private int data;
  private boolean ready;
  private boolean sawReady;
  private int sawData;

  @Actor
  public void writer() {
    race.run(
        () -> {
          data = 42;
          ready = true;
        });
  }

  @Actor
  public void reader() {
    race.run(
        () -> {
          sawReady = ready;
          sawData = data;
        });
  }

  @Arbiter
  public void outcome(LLL_Result r) {
    r.r1 = race.threads;
    r.r2 = sawReady;
    r.r3 = sawData;
  }
}
