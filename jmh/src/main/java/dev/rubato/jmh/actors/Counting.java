package dev.rubato.jmh.actors;

import static dev.rubato.jmh.Post.open;
import static dev.rubato.jmh.actors.Pekko.sumOfTotals;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.receiveMessage;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.same;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.stopped;

import dev.rubato.jmh.actors.Pekko.Stop;
import dev.rubato.jmh.actors.Pekko.Total;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Warmup;

/** Savina's counting: one actor sends increments to another. An operation is an increment. */
public class Counting extends ActorWork {
  record Increment(int by) {}

  @Benchmark
  public void handlers() throws InterruptedException {
    check(size, run((plan, _) -> produce(plan, Ractor.serve(new long[1], Counting::add))));
  }

  @Benchmark
  public void blocking() throws InterruptedException {
    check(size, run((plan, _) -> produce(plan, Ractor.start(Counting::addAll))));
  }

  private static long produce(Plan plan, Ractor<Object, long[]> counter)
      throws InterruptedException {
    for (int i = 0; i < plan.size(); i++) {
      plan.post().send(counter, new Increment(1));
    }
    counter.finish();
    return counter.value()[0];
  }

  private static void add(long[] total, Object message) {
    total[0] += ((Increment) open(message)).by();
  }

  private static long[] addAll(Port<Object> inbox) {
    long[] total = new long[1];
    for (Object message : inbox) {
      add(total, message);
    }
    return total;
  }

  @Benchmark
  public void kotlin(Kotlin kotlin) {
    check(size, kotlin.dispatcher.count(size));
  }

  @Benchmark
  @Warmup(iterations = 1, time = Pekko.WARM_UP_SECONDS)
  public void pekko(Pekko pekko) {
    check(size, pekko.run(this::producer));
  }

  private Behavior<Object> producer(ActorContext<Object> context, CompletableFuture<Long> result) {
    ActorRef<Object> counter = context.spawnAnonymous(counter(context.getSelf()));
    for (int i = 0; i < size; i++) {
      counter.tell(new Increment(1));
    }
    counter.tell(Stop.STOP);
    return sumOfTotals(1, result);
  }

  private static Behavior<Object> counter(ActorRef<Object> producer) {
    long[] total = new long[1];
    return receiveMessage(
        message -> {
          if (message instanceof Increment(int by)) {
            total[0] += by;
            return same();
          }
          producer.tell(new Total(total[0]));
          return stopped();
        });
  }
}
