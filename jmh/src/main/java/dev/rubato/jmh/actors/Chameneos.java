package dev.rubato.jmh.actors;

import static dev.rubato.jmh.Post.open;
import static dev.rubato.jmh.actors.Pekko.finish;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.receiveMessage;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.same;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.setup;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.stopped;

import dev.rubato.jmh.Post;
import dev.rubato.jmh.actors.Pekko.Stop;
import dev.rubato.jmh.actors.Pekko.Total;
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

/**
 * Savina's chameneos: 100 creatures go to a mall, which pairs them to change colour. An operation
 * is a meeting.
 */
public class Chameneos extends ActorWork {
  private static final int MEETINGS_PER_CREATURE = 600;

  enum Colour {
    RED,
    YELLOW,
    BLUE;

    static Colour of(int number) {
      return switch (number % 3) {
        case 0 -> RED;
        case 1 -> YELLOW;
        default -> BLUE;
      };
    }

    /** Two colours give the third, and one stays as it is. */
    Colour meet(Colour other) {
      return this == other ? this : this != RED && other != RED ? RED : besideRed(other);
    }

    private Colour besideRed(Colour other) {
      return this == BLUE || other == BLUE ? YELLOW : BLUE;
    }
  }

  record Meet(Colour colour, Sender<Object> creature) {}

  record Change(Colour colour) {}

  @Benchmark
  public void handlers() throws InterruptedException {
    check(2L * size, run((plan, _) -> openMall(plan)));
  }

  private static long openMall(Plan plan) throws InterruptedException {
    Ractor<Object, Mall> mall = Ractor.serve(new Mall(plan), Mall::on);
    List<Ractor<Object, Creature>> creatures = new ArrayList<>();
    for (int i = 0; i < plan.size() / MEETINGS_PER_CREATURE; i++) {
      creatures.add(Ractor.serve(new Creature(plan.post(), mall, Colour.of(i)), Creature::on));
      mall.send(new Meet(Colour.of(i), creatures.getLast()));
    }
    mall.join();
    return finishAndSum(creatures, creature -> creature.meetings);
  }

  private static final class Mall {
    private final Plan plan;
    private Meet waiting;
    private int meetings;
    private int faded;

    Mall(Plan plan) {
      this.plan = plan;
    }

    void on(Object message) throws InterruptedException {
      Meet meet = (Meet) open(message);
      if (meetings == plan.size()) {
        if (++faded == plan.size() / MEETINGS_PER_CREATURE) {
          self().finish();
        }
      } else if (waiting == null) {
        waiting = meet;
      } else {
        meetings++;
        plan.post().send(waiting.creature(), meet);
        waiting = null;
      }
    }
  }

  private static final class Creature {
    private final Post post;
    private final Sender<Object> mall;
    private Colour colour;
    private long meetings;

    Creature(Post post, Sender<Object> mall, Colour colour) {
      this.post = post;
      this.mall = mall;
      this.colour = colour;
    }

    void on(Object received) throws InterruptedException {
      Object message = open(received);
      if (message instanceof Meet other) {
        colour = colour.meet(other.colour());
        post.send(other.creature(), new Change(colour));
      } else {
        colour = ((Change) message).colour();
      }
      meetings++;
      post.send(mall, new Meet(colour, self()));
    }
  }

  record PekkoMeet(Colour colour, ActorRef<Object> creature) {}

  @Benchmark
  @Warmup(iterations = 1, time = Pekko.WARM_UP_SECONDS)
  public void pekko(Pekko pekko) {
    check(2L * size, pekko.run(this::mall));
  }

  private Behavior<Object> mall(ActorContext<Object> context, CompletableFuture<Long> result) {
    int creatures = size / MEETINGS_PER_CREATURE;
    ActorRef<Object> self = context.getSelf();
    for (int i = 0; i < creatures; i++) {
      Colour colour = Colour.of(i);
      context.spawnAnonymous(setup(own -> creature(colour, self, own.getSelf())));
    }
    var mall =
        new Object() {
          PekkoMeet waiting;
          int meetings;
          int faded;
          long sum;
        };
    return receiveMessage(
        message -> {
          if (!(message instanceof PekkoMeet meet)) {
            mall.sum += ((Total) message).value();
            return ++mall.faded == creatures ? finish(result, mall.sum) : same();
          }
          if (mall.meetings == size) {
            meet.creature().tell(Stop.STOP);
          } else if (mall.waiting == null) {
            mall.waiting = meet;
          } else {
            mall.meetings++;
            mall.waiting.creature().tell(meet);
            mall.waiting = null;
          }
          return same();
        });
  }

  private static Behavior<Object> creature(
      Colour first, ActorRef<Object> mall, ActorRef<Object> self) {
    var creature =
        new Object() {
          Colour colour = first;
          long meetings;
        };
    mall.tell(new PekkoMeet(first, self));
    return receiveMessage(
        message -> {
          if (message instanceof PekkoMeet other) {
            creature.colour = creature.colour.meet(other.colour());
            other.creature().tell(new Change(creature.colour));
          } else if (message instanceof Change change) {
            creature.colour = change.colour();
          } else {
            mall.tell(new Total(creature.meetings));
            return stopped();
          }
          creature.meetings++;
          mall.tell(new PekkoMeet(creature.colour, self));
          return same();
        });
  }
}
