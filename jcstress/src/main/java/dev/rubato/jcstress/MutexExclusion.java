package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.rubato.RubyThread;
import dev.rubato.sync.Mutex;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLL_Result;

/**
 * {@code lock} and {@code tryLock} never hold the Mutex together, and an unlock wakes the waiter.
 */
@JCStressTest
@Outcome(id = ".*, 1, 2", expect = ACCEPTABLE_INTERESTING, desc = "held in turn")
@Outcome(id = ".*, 1, 1", expect = ACCEPTABLE_INTERESTING, desc = "tryLock refused")
@Outcome(id = ".*, 2, .*", expect = FORBIDDEN, desc = "held by both")
@State
public class MutexExclusion {
  private final Race race = new Race();
  private final Mutex mutex = new Mutex();
  private final AtomicInteger holders = new AtomicInteger();
  private final AtomicInteger mostHolders = new AtomicInteger();
  private int turns;

  @Actor
  public void locker() {
    race.run(
        () -> {
          mutex.lock();
          holdAndUnlock();
        });
  }

  @Actor
  public void tryLocker() {
    race.run(
        () -> {
          if (mutex.tryLock()) {
            holdAndUnlock();
          }
        });
  }

  @Arbiter
  public void outcome(LLL_Result r) {
    r.r1 = race.threads;
    r.r2 = mostHolders.get();
    r.r3 = turns;
  }

  private void holdAndUnlock() {
    mostHolders.accumulateAndGet(holders.incrementAndGet(), Math::max);
    turns += 1;
    RubyThread.pass();
    Race.dawdle();
    holders.decrementAndGet();
    mutex.unlock();
  }
}
