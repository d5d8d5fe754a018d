package dev.rubato.jmh.actors;

import static dev.rubato.jmh.Post.open;
import static dev.rubato.jmh.actors.Pekko.sumOfTotals;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.receive;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.same;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.stopped;

import dev.rubato.jmh.Post;
import dev.rubato.jmh.actors.Pekko.Total;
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

/**
 * Savina's Fibonacci: each call of the recursion is an actor, which starts two more and adds their
 * answers. An operation is the life of an actor, and a greater size is more trees at once.
 */
@OperationsPerInvocation(Fib.ACTORS_PER_TREE)
public class Fib extends ActorWork {
  private static final int N = 20;
  private static final int ANSWER = 6_765;
  static final int ACTORS_PER_TREE = 2 * ANSWER - 1;

  record Request(int n) {}

  private void checkSum(long sum) {
    check((long) ANSWER * (size / ACTORS_PER_TREE), sum);
  }

  @Benchmark
  public void handlers() throws InterruptedException {
    checkSum(run(Fib::plant));
  }

  private static long plant(Plan plan, Port<Object> answers) throws InterruptedException {
    int trees = plan.size() / ACTORS_PER_TREE;
    for (int i = 0; i < trees; i++) {
      Call.start(N, plan.post(), answers);
    }
    long sum = 0;
    for (int i = 0; i < trees; i++) {
      sum += ((Total) open(answers.receive())).value();
    }
    return sum;
  }

  private static final class Call {
    private final Post post;
    private final Sender<Object> parent;
    private long first;

    Call(Post post, Sender<Object> parent) {
      this.post = post;
      this.parent = parent;
    }

    static void start(int n, Post post, Sender<Object> parent) throws InterruptedException {
      post.send(Ractor.serve(new Call(post, parent), Call::on), new Request(n));
    }

    void on(Object received) throws InterruptedException {
      Object message = open(received);
      if (message instanceof Request(int n)) {
        if (n <= 2) {
          answer(1);
        } else {
          start(n - 1, post, self());
          start(n - 2, post, self());
        }
      } else if (first == 0) {
        first = ((Total) message).value();
      } else {
        answer(first + ((Total) message).value());
      }
    }

    private void answer(long value) throws InterruptedException {
      post.send(parent, new Total(value));
      self().finish();
    }
  }

  @Benchmark
  @Warmup(iterations = 1, time = Pekko.WARM_UP_SECONDS)
  public void pekko(Pekko pekko) {
    checkSum(pekko.run(this::forest));
  }

  private Behavior<Object> forest(ActorContext<Object> context, CompletableFuture<Long> result) {
    for (int i = 0; i < size / ACTORS_PER_TREE; i++) {
      PekkoCall.start(N, context);
    }
    return sumOfTotals(size / ACTORS_PER_TREE, result);
  }

  private static final class PekkoCall {
    private final ActorRef<Object> parent;
    private long first;

    PekkoCall(ActorRef<Object> parent) {
      this.parent = parent;
    }

    static void start(int n, ActorContext<Object> parent) {
      parent.spawnAnonymous(receive(new PekkoCall(parent.getSelf())::on)).tell(new Request(n));
    }

    Behavior<Object> on(ActorContext<Object> context, Object message) {
      if (message instanceof Request(int n)) {
        if (n <= 2) {
          return answer(1);
        }
        start(n - 1, context);
        start(n - 2, context);
      } else if (first == 0) {
        first = ((Total) message).value();
      } else {
        return answer(first + ((Total) message).value());
      }
      return same();
    }

    private Behavior<Object> answer(long value) {
      parent.tell(new Total(value));
      return stopped();
    }
  }
}
