package dev.rubato.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.rubato.RubyThread;
import dev.rubato.RubyThread.Timing;
import dev.rubato.error.KilledError;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import java.util.concurrent.CountDownLatch;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLLL_Result;

/**
 * A stop races a send to a handler that wakes a bystander, which is then next on the same thread.
 * The message is refused, left unread or handled, and the kill never reaches the bystander.
 */
@JCStressTest
@Outcome(id = ".*, false, 0, z", expect = ACCEPTABLE_INTERESTING, desc = "refused")
@Outcome(id = ".*, true, 1, z", expect = ACCEPTABLE_INTERESTING, desc = "left unread")
@Outcome(id = ".*, true, 0, az", expect = ACCEPTABLE_INTERESTING, desc = "handled")
@Outcome(expect = FORBIDDEN, desc = "lost, doubled, or the bystander was hit")
@State
public class HandlerStop {
  private final Race race = new Race();
  private final Ractor<String, StringBuilder> bystander = Handlers.echo(new Port<>());
  private final Ractor<String, Void> handler = relayTo(bystander);
  private final CountDownLatch sending = new CountDownLatch(1);
  private boolean sent;

  private static Ractor<String, Void> relayTo(Ractor<String, ?> next) {
    return Ractor.serve(
        message -> {
          RubyThread.handleInterrupt(KilledError.class, Timing.NEVER, () -> next.send(message));
          Race.dawdle(); // A kill that comes now is still pending when the handler returns.
        });
  }

  @Actor
  public void sender() {
    race.run(
        () -> {
          sending.countDown();
          Race.dawdle();
          sent = handler.trySend("a");
          handler.join(); // It leaves its core to the handler, and keeps the actors in step.
        });
  }

  @Actor
  public void stopper() {
    race.run(
        () -> {
          sending.await();
          Race.dawdle();
          handler.stop();
        });
  }

  @Arbiter
  public void outcome(LLLL_Result r) {
    bystander.trySend("z");
    r.r1 = race.threads;
    r.r2 = sent;
    r.r3 = handler.unread().size();
    r.r4 = Handlers.finish(bystander);
  }
}
