package dev.rubato.jmh.actors;

import static dev.rubato.jmh.Post.open;
import static dev.rubato.jmh.actors.Pekko.finish;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.receiveMessage;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.same;

import dev.rubato.jmh.Post;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.Sender;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Warmup;

/** Two actors take turns. An operation is a round trip. */
@OperationsPerInvocation(20_000)
public class PingPong extends ActorWork {
  record Ping(int number, Sender<Object> replyTo) {}

  record Pong(int number) {}

  @Benchmark
  public void handlers() throws InterruptedException {
    check(size, run((plan, _) -> serveBoth(plan)));
  }

  private static long serveBoth(Plan plan) throws InterruptedException {
    Post post = plan.post();
    Ractor<Object, Void> ponger = Ractor.serve(ping -> answer(post, ping));
    Ractor<Object, Pinger> pinger = Ractor.serve(new Pinger(plan, ponger), Pinger::on);
    pinger.send(new Pong(-1));
    int trips = pinger.value().trips;
    ponger.finish();
    return trips;
  }

  static void answer(Post post, Object message) throws InterruptedException {
    Ping ping = (Ping) open(message);
    post.send(ping.replyTo(), new Pong(ping.number()));
  }

  private static final class Pinger {
    private final Plan plan;
    private final Sender<Object> ponger;
    private int trips;

    Pinger(Plan plan, Sender<Object> ponger) {
      this.plan = plan;
      this.ponger = ponger;
    }

    void on(Object message) throws InterruptedException {
      trips = ((Pong) open(message)).number() + 1;
      if (trips == plan.size()) {
        self().finish();
      } else {
        plan.post().send(ponger, new Ping(trips, self()));
      }
    }
  }

  @Benchmark
  public void blocking() throws InterruptedException {
    check(size, run(PingPong::play));
  }

  private static long play(Plan plan, Port<Object> replies) throws InterruptedException {
    Ractor<Object, Void> ponger =
        Ractor.spawn(
            plan.post(),
            (post, inbox) -> {
              for (Object ping : inbox) {
                answer(post, ping);
              }
            });
    int trips = 0;
    while (trips < plan.size()) {
      plan.post().send(ponger, new Ping(trips, replies));
      trips = ((Pong) open(replies.receive())).number() + 1;
    }
    ponger.finish();
    return trips;
  }

  @Benchmark
  public void kotlin(Kotlin kotlin) {
    check(size, kotlin.dispatcher.pingPong(size));
  }

  record PekkoPing(int number, ActorRef<Object> replyTo) {}

  @Benchmark
  @Warmup(iterations = 1, time = Pekko.WARM_UP_SECONDS)
  public void pekko(Pekko pekko) {
    check(size, pekko.run(this::pinger));
  }

  private Behavior<Object> pinger(ActorContext<Object> context, CompletableFuture<Long> result) {
    ActorRef<PekkoPing> ponger = context.spawnAnonymous(ponger());
    ActorRef<Object> self = context.getSelf();
    ponger.tell(new PekkoPing(0, self));
    return receiveMessage(
        message -> {
          int trips = ((Pong) message).number() + 1;
          if (trips == size) {
            return finish(result, trips);
          }
          ponger.tell(new PekkoPing(trips, self));
          return same();
        });
  }

  static Behavior<PekkoPing> ponger() {
    return receiveMessage(
        ping -> {
          ping.replyTo().tell(new Pong(ping.number()));
          return same();
        });
  }
}
