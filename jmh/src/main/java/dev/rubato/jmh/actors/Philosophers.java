package dev.rubato.jmh.actors;

import static dev.rubato.jmh.Post.open;
import static dev.rubato.jmh.actors.Pekko.sumOfTotals;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.receive;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.receiveMessage;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.same;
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
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Savina's dining philosophers: 20 ask an arbitrator for their two forks, and ask again at once if
 * refused. An operation is a meal, with however many refusals the order of events brings.
 */
@OperationsPerInvocation(20_000)
public class Philosophers extends ActorWork {
  private static final int MEALS_EACH = 1_000;

  enum Answer {
    EAT,
    DENIED
  }

  record Done(int seat) {}

  record Hungry(int seat, Sender<Object> philosopher) {}

  /** The arbitrator's state. */
  private static final class Forks {
    private final boolean[] taken;
    private int meals;

    Forks(int meals) {
      taken = new boolean[meals / MEALS_EACH];
    }

    Answer take(int seat) {
      int right = (seat + 1) % taken.length;
      if (taken[seat] || taken[right]) {
        return Answer.DENIED;
      }
      taken[seat] = true;
      taken[right] = true;
      return Answer.EAT;
    }

    /** Returns whether that was the last meal. */
    boolean putBack(int seat) {
      int right = (seat + 1) % taken.length;
      if (!taken[seat] || !taken[right]) {
        throw new IllegalStateException("philosopher " + seat + " ate without forks");
      }
      taken[seat] = false;
      taken[right] = false;
      return ++meals == taken.length * MEALS_EACH;
    }
  }

  @Benchmark
  public void handlers() throws InterruptedException {
    check(size, run((plan, _) -> dine(plan.size(), plan.post())));
  }

  private static long dine(int meals, Post post) throws InterruptedException {
    Ractor<Object, Forks> arbitrator =
        Ractor.serve(
            new Forks(meals),
            (forks, received) -> {
              Object message = open(received);
              if (message instanceof Hungry(int seat, Sender<Object> philosopher)) {
                post.send(philosopher, forks.take(seat));
              } else if (forks.putBack(((Done) message).seat())) {
                self().finish();
              }
            });
    List<Ractor<Object, int[]>> philosophers = new ArrayList<>();
    for (int i = 0; i < meals / MEALS_EACH; i++) {
      int seat = i;
      philosophers.add(
          Ractor.serve(
              new int[1],
              (eaten, answer) -> {
                if (open(answer) == Answer.EAT) {
                  eaten[0]++;
                  post.send(arbitrator, new Done(seat));
                }
                if (eaten[0] < MEALS_EACH) {
                  post.send(arbitrator, new Hungry(seat, self()));
                }
              }));
    }
    for (Sender<Object> philosopher : philosophers) {
      philosopher.send(Answer.DENIED);
    }
    arbitrator.join();
    return finishAndSum(philosophers, eaten -> eaten[0]);
  }

  record PekkoHungry(int seat, ActorRef<Object> philosopher) {}

  @Benchmark
  @Warmup(iterations = 1, time = Pekko.WARM_UP_SECONDS)
  public void pekko(Pekko pekko) {
    check(size, pekko.run(this::arbitrator));
  }

  private Behavior<Object> arbitrator(
      ActorContext<Object> context, CompletableFuture<Long> result) {
    Forks forks = new Forks(size);
    List<ActorRef<Object>> philosophers = new ArrayList<>();
    for (int seat = 0; seat < size / MEALS_EACH; seat++) {
      philosophers.add(context.spawnAnonymous(philosopher(seat, context.getSelf())));
    }
    philosophers.forEach(philosopher -> philosopher.tell(Answer.DENIED));
    return receiveMessage(
        message -> {
          if (message instanceof PekkoHungry(int seat, ActorRef<Object> philosopher)) {
            philosopher.tell(forks.take(seat));
          } else if (forks.putBack(((Done) message).seat())) {
            philosophers.forEach(philosopher -> philosopher.tell(Stop.STOP));
            return sumOfTotals(philosophers.size(), result);
          }
          return same();
        });
  }

  private static Behavior<Object> philosopher(int seat, ActorRef<Object> arbitrator) {
    int[] eaten = new int[1];
    return receive(
        (context, message) -> {
          if (message == Stop.STOP) {
            arbitrator.tell(new Total(eaten[0]));
            return stopped();
          }
          if (message == Answer.EAT) {
            eaten[0]++;
            arbitrator.tell(new Done(seat));
          }
          if (eaten[0] < MEALS_EACH) {
            arbitrator.tell(new PekkoHungry(seat, context.getSelf()));
          }
          return same();
        });
  }
}
