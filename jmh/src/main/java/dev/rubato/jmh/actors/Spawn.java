package dev.rubato.jmh.actors;

import static dev.rubato.jmh.Post.open;
import static dev.rubato.jmh.actors.Pekko.sumOfTotals;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.receiveMessage;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.stopped;

import dev.rubato.jmh.Post;
import dev.rubato.jmh.actors.Pekko.Total;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Warmup;

/**
 * An actor starts 100,000 others. Once all are alive it sends each a number, which each sends back
 * before it ends. An operation is the life of an actor.
 */
@OperationsPerInvocation(100_000)
@Measurement(iterations = 4, time = 400, timeUnit = TimeUnit.MILLISECONDS)
public class Spawn extends ActorWork {
  record Count(int number) {}

  private void checkSum(long sum) {
    check(size * (size - 1L) / 2, sum);
  }

  @Benchmark
  public void handlers() throws InterruptedException {
    checkSum(run(Spawn::serveChildren));
  }

  private static long serveChildren(Plan plan, Port<Object> replies) throws InterruptedException {
    Post post = plan.post();
    List<Ractor<Object, Void>> children = new ArrayList<>(plan.size());
    for (int i = 0; i < plan.size(); i++) {
      children.add(
          Ractor.serve(
              count -> {
                replies.send(count);
                self().finish();
              }));
    }
    for (int i = 0; i < plan.size(); i++) {
      post.send(children.get(i), new Count(i));
    }
    long sum = 0;
    for (Ractor<Object, Void> child : children) {
      sum += ((Count) open(replies.receive())).number();
      child.join();
    }
    return sum;
  }

  @Benchmark
  public void kotlin(Kotlin kotlin) {
    checkSum(kotlin.dispatcher.spawn(size));
  }

  @Benchmark
  @Warmup(iterations = 1, time = Pekko.WARM_UP_SECONDS)
  public void pekko(Pekko pekko) {
    checkSum(pekko.run(this::parent));
  }

  private Behavior<Object> parent(ActorContext<Object> context, CompletableFuture<Long> result) {
    ActorRef<Object> self = context.getSelf();
    Behavior<Total> once =
        receiveMessage(
            total -> {
              self.tell(total);
              return stopped();
            });
    List<ActorRef<Total>> children = new ArrayList<>(size);
    for (int i = 0; i < size; i++) {
      children.add(context.spawnAnonymous(once));
    }
    for (int i = 0; i < size; i++) {
      children.get(i).tell(new Total(i));
    }
    return sumOfTotals(size, result);
  }
}
