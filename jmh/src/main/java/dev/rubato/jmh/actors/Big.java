package dev.rubato.jmh.actors;

import static dev.rubato.jmh.Post.open;
import static dev.rubato.jmh.actors.Pekko.stopAllAfter;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.receiveMessage;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.same;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.stopped;

import dev.rubato.jmh.Post;
import dev.rubato.jmh.actors.Pekko.Total;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.Sender;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Savina's big: each of 120 actors pings a random one, and awaits the pong before the next. An
 * operation is a ping and its pong. A ping that comes before the start waits for it.
 */
public class Big extends ActorWork {
  private static final int PINGS_PER_PLAYER = 500;

  record Ping(int from) {}

  record Pong(int from) {}

  record Start(List<Sender<Object>> players) {}

  @Benchmark
  public void handlers() throws InterruptedException {
    check(size, run((plan, _) -> play(plan.size() / PINGS_PER_PLAYER, plan.post())));
  }

  private static long play(int count, Post post) throws InterruptedException {
    Ractor<Object, ?> referee = countdown(count);
    List<Ractor<Object, Player>> players = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      players.add(Ractor.serve(new Player(i, post, referee), Player::on));
    }
    Start start = new Start(List.copyOf(players));
    for (Sender<Object> player : players) {
      player.send(start);
    }
    referee.join();
    return finishAndSum(players, player -> player.answered);
  }

  private static final class Player {
    private final int number;
    private final Post post;
    private final Sender<Object> referee;
    private final List<Ping> early = new ArrayList<>();
    private SplittableRandom random;
    private List<Sender<Object>> players;
    private int awaited;
    private int pongs;
    private long answered;

    Player(int number, Post post, Sender<Object> referee) {
      this.number = number;
      this.post = post;
      this.referee = referee;
    }

    void on(Object received) throws InterruptedException {
      Object message = open(received);
      if (message instanceof Ping ping) {
        answer(ping);
      } else if (message instanceof Pong(int from)) {
        check(awaited, from);
        if (++pongs == PINGS_PER_PLAYER) {
          referee.send(number);
        } else {
          ping();
        }
      } else {
        players = ((Start) message).players();
        random = new SplittableRandom(number);
        for (Ping ping : early) {
          answer(ping);
        }
        ping();
      }
    }

    private void answer(Ping ping) throws InterruptedException {
      if (players == null) {
        early.add(ping);
      } else {
        answered++;
        post.send(players.get(ping.from()), new Pong(number));
      }
    }

    private void ping() throws InterruptedException {
      awaited = random.nextInt(players.size());
      post.send(players.get(awaited), new Ping(number));
    }
  }

  record PekkoStart(List<ActorRef<Object>> players) {}

  @Benchmark
  @Warmup(iterations = 1, time = Pekko.WARM_UP_SECONDS)
  public void pekko(Pekko pekko) {
    check(size, pekko.run(this::referee));
  }

  private Behavior<Object> referee(ActorContext<Object> context, CompletableFuture<Long> result) {
    List<ActorRef<Object>> players = new ArrayList<>();
    for (int i = 0; i < size / PINGS_PER_PLAYER; i++) {
      players.add(
          context.spawnAnonymous(receiveMessage(new PekkoPlayer(i, context.getSelf())::on)));
    }
    PekkoStart start = new PekkoStart(List.copyOf(players));
    players.forEach(player -> player.tell(start));
    return stopAllAfter(players.size(), players, result);
  }

  private static final class PekkoPlayer {
    private final int number;
    private final ActorRef<Object> referee;
    private final SplittableRandom random;
    private final List<Ping> early = new ArrayList<>();
    private List<ActorRef<Object>> players;
    private int awaited;
    private int pongs;
    private long answered;

    PekkoPlayer(int number, ActorRef<Object> referee) {
      this.number = number;
      this.referee = referee;
      random = new SplittableRandom(number);
    }

    Behavior<Object> on(Object message) {
      if (message instanceof Ping ping) {
        answer(ping);
      } else if (message instanceof Pong(int from)) {
        check(awaited, from);
        if (++pongs == PINGS_PER_PLAYER) {
          referee.tell(number);
        } else {
          ping();
        }
      } else if (message instanceof PekkoStart start) {
        players = start.players();
        early.forEach(this::answer);
        ping();
      } else {
        referee.tell(new Total(answered));
        return stopped();
      }
      return same();
    }

    private void answer(Ping ping) {
      if (players == null) {
        early.add(ping);
      } else {
        answered++;
        players.get(ping.from()).tell(new Pong(number));
      }
    }

    private void ping() {
      awaited = random.nextInt(players.size());
      players.get(awaited).tell(new Ping(number));
    }
  }
}
