package dev.rubato.jmh.actors;

import static dev.rubato.jmh.Post.open;

import dev.rubato.jmh.Caller;
import dev.rubato.jmh.Post;
import dev.rubato.jmh.actors.PingPong.PekkoPing;
import dev.rubato.jmh.actors.PingPong.Ping;
import dev.rubato.jmh.actors.PingPong.Pong;
import dev.rubato.ractor.Ractor;
import java.time.Duration;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.AskPattern;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Warmup;

/** A thread that is no actor asks one, and waits for the answer. An operation is a round trip. */
@OperationsPerInvocation(5_000)
public class Ask extends ActorWork {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  @Param({"PLAIN", "VIRTUAL"})
  public Caller caller;

  @Benchmark
  public void handlers() throws Exception {
    Post post = this.post;
    Ractor<Object, Void> ponger = Ractor.serve(ping -> PingPong.answer(post, ping));
    caller.run(
        () -> {
          for (int i = 0; i < size; i++) {
            int number = i;
            Object pong = ponger.ask(reply -> post.wrap(new Ping(number, reply)), TIMEOUT);
            check(number, ((Pong) open(pong)).number());
          }
        });
    ponger.finish();
  }

  private ActorRef<PekkoPing> actor;

  @Benchmark
  @Warmup(iterations = 1, time = Pekko.WARM_UP_SECONDS)
  public void pekko(Pekko pekko) throws Exception {
    if (actor == null) {
      actor =
          pekko.run(
              (context, result) -> {
                result.complete(context.spawnAnonymous(PingPong.ponger()));
                return Behaviors.empty();
              });
    }
    caller.run(
        () -> {
          for (int i = 0; i < size; i++) {
            int number = i;
            Object pong =
                AskPattern.ask(
                        actor,
                        (ActorRef<Object> reply) -> new PekkoPing(number, reply),
                        TIMEOUT,
                        pekko.scheduler())
                    .toCompletableFuture()
                    .get();
            check(number, ((Pong) pong).number());
          }
        });
  }
}
