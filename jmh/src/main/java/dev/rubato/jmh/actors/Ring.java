package dev.rubato.jmh.actors;

import static dev.rubato.jmh.Post.open;
import static dev.rubato.jmh.actors.Pekko.finish;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.receiveMessage;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.same;

import dev.rubato.jmh.Post;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.Sender;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Warmup;

/** Savina's thread ring: a token goes round 100 actors. An operation is a hop. */
public class Ring extends ActorWork {
  private static final int LAPS = 600;

  record Token(int hops) {}

  record Start(Sender<Object> first) {}

  @Benchmark
  public void handlers() throws InterruptedException {
    check(size, run((plan, _) -> serveRing(plan.size() / LAPS, plan.post())));
  }

  private static long serveRing(int members, Post post) throws InterruptedException {
    Ractor<Object, Leader> leader = Ractor.serve(new Leader(post), Leader::on);
    List<Sender<Object>> ring = new ArrayList<>(List.of(leader));
    while (ring.size() < members) {
      Sender<Object> next = ring.getLast();
      ring.add(Ractor.serve(token -> post.send(next, new Token(((Token) open(token)).hops() + 1))));
    }
    leader.send(new Start(ring.getLast()));
    int hops = leader.value().hops;
    ring.forEach(Sender::finish);
    return hops;
  }

  private static final class Leader {
    private final Post post;
    private Sender<Object> first;
    private int laps;
    private int hops;

    Leader(Post post) {
      this.post = post;
    }

    void on(Object message) throws InterruptedException {
      if (message instanceof Start start) {
        first = start.first();
      } else {
        hops = ((Token) open(message)).hops();
        laps++;
      }
      if (laps == LAPS) {
        self().finish();
      } else {
        post.send(first, new Token(hops + 1));
      }
    }
  }

  @Benchmark
  public void kotlin(Kotlin kotlin) {
    check(size, kotlin.dispatcher.ring(size / LAPS, LAPS));
  }

  @Benchmark
  @Warmup(iterations = 1, time = Pekko.WARM_UP_SECONDS)
  public void pekko(Pekko pekko) {
    check(size, pekko.run(this::lead));
  }

  private Behavior<Object> lead(ActorContext<Object> context, CompletableFuture<Long> result) {
    ActorRef<Token> next = context.getSelf().narrow();
    for (int i = 1; i < size / LAPS; i++) {
      next = context.spawnAnonymous(relay(next));
    }
    ActorRef<Token> first = next;
    first.tell(new Token(1));
    int[] laps = new int[1];
    return receiveMessage(
        message -> {
          int hops = ((Token) message).hops();
          if (++laps[0] == LAPS) {
            return finish(result, hops);
          }
          first.tell(new Token(hops + 1));
          return same();
        });
  }

  private static Behavior<Token> relay(ActorRef<Token> next) {
    return receiveMessage(
        token -> {
          next.tell(new Token(token.hops() + 1));
          return same();
        });
  }
}
