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
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Savina's bounded buffer: a manager passes items from 40 producers to 40 consumers, and holds the
 * producers back while its buffer is full. Each end does a small computation. An operation is an
 * item.
 */
@OperationsPerInvocation(40_000)
public class BoundedBuffer extends ActorWork {
  private static final int ITEMS_PER_PRODUCER = 1_000;

  /** The buffer also has room for one item from each producer, as they can't be stopped at once. */
  private static final int SLACK = 10;

  enum Signal {
    PRODUCE
  }

  record Item(int value, Sender<Object> producer) {}

  record Ready(Sender<Object> consumer) {}

  private long expected;

  @Override
  protected void prepare() {
    expected =
        IntStream.range(0, ITEMS_PER_PRODUCER).mapToLong(i -> compute(produce(i))).sum()
            * (size / ITEMS_PER_PRODUCER);
  }

  private static int produce(int number) {
    return (int) compute(number);
  }

  @Benchmark
  public void handlers() throws InterruptedException {
    check(expected, run((plan, _) -> serveAll(plan)));
  }

  private static long serveAll(Plan plan) throws InterruptedException {
    Post post = plan.post();
    Ractor<Object, Manager> manager = Ractor.serve(new Manager(plan), Manager::on);
    List<Ractor<Object, long[]>> consumers = new ArrayList<>();
    for (int i = 0; i < plan.size() / ITEMS_PER_PRODUCER; i++) {
      consumers.add(
          Ractor.serve(
              new long[1],
              (sum, item) -> {
                sum[0] += compute(((Item) open(item)).value());
                post.send(manager, new Ready(self()));
              }));
      manager.send(new Ready(consumers.getLast()));
    }
    for (int i = 0; i < consumers.size(); i++) {
      Ractor<Object, int[]> producer =
          Ractor.serve(
              new int[1],
              (made, _) -> {
                if (made[0] == ITEMS_PER_PRODUCER) {
                  self().finish();
                } else {
                  post.send(manager, new Item(produce(made[0]++), self()));
                }
              });
      producer.send(Signal.PRODUCE);
    }
    manager.join();
    return finishAndSum(consumers, sum -> sum[0]);
  }

  private static final class Manager {
    private final Post post;
    private final Queue<Item> buffer = new ArrayDeque<>();
    private final Queue<Sender<Object>> producers = new ArrayDeque<>();
    private final Queue<Sender<Object>> consumers = new ArrayDeque<>();

    /** A consumer is ready at first, and after each item. */
    private int readiesLeft;

    Manager(Plan plan) {
      post = plan.post();
      readiesLeft = plan.size() / ITEMS_PER_PRODUCER + plan.size();
    }

    void on(Object received) throws InterruptedException {
      Object message = open(received);
      if (message instanceof Item item) {
        buffer.add(item);
        producers.add(item.producer());
      } else {
        consumers.add(((Ready) message).consumer());
        readiesLeft--;
      }
      if (!buffer.isEmpty() && !consumers.isEmpty()) {
        post.send(consumers.remove(), buffer.remove());
      }
      while (buffer.size() < SLACK && !producers.isEmpty()) {
        post.send(producers.remove(), Signal.PRODUCE);
      }
      if (readiesLeft == 0) {
        self().finish();
      }
    }
  }

  record PekkoItem(int value, ActorRef<Object> producer) {}

  record PekkoReady(ActorRef<Object> consumer) {}

  @Benchmark
  @Warmup(iterations = 1, time = Pekko.WARM_UP_SECONDS)
  public void pekko(Pekko pekko) {
    check(expected, pekko.run(this::manager));
  }

  private Behavior<Object> manager(ActorContext<Object> context, CompletableFuture<Long> result) {
    ActorRef<Object> self = context.getSelf();
    Queue<PekkoItem> buffer = new ArrayDeque<>();
    Queue<ActorRef<Object>> producers = new ArrayDeque<>();
    Queue<ActorRef<Object>> consumers = new ArrayDeque<>();
    for (int i = 0; i < size / ITEMS_PER_PRODUCER; i++) {
      consumers.add(context.spawnAnonymous(consumer(self)));
      context.spawnAnonymous(producer(self)).tell(Signal.PRODUCE);
    }
    int[] consumed = new int[1];
    return receiveMessage(
        message -> {
          if (message instanceof PekkoItem item) {
            buffer.add(item);
            producers.add(item.producer());
          } else {
            consumers.add(((PekkoReady) message).consumer());
            consumed[0]++;
          }
          if (!buffer.isEmpty() && !consumers.isEmpty()) {
            consumers.remove().tell(buffer.remove());
          }
          while (buffer.size() < SLACK && !producers.isEmpty()) {
            producers.remove().tell(Signal.PRODUCE);
          }
          if (consumed[0] < size) {
            return same();
          }
          consumers.forEach(consumer -> consumer.tell(Stop.STOP));
          return sumOfTotals(consumers.size(), result);
        });
  }

  private static Behavior<Object> producer(ActorRef<Object> manager) {
    int[] made = new int[1];
    return receive(
        (context, _) -> {
          if (made[0] == ITEMS_PER_PRODUCER) {
            return stopped();
          }
          manager.tell(new PekkoItem(produce(made[0]++), context.getSelf()));
          return same();
        });
  }

  private static Behavior<Object> consumer(ActorRef<Object> manager) {
    long[] sum = new long[1];
    return receive(
        (context, message) -> {
          if (message instanceof PekkoItem item) {
            sum[0] += compute(item.value());
            manager.tell(new PekkoReady(context.getSelf()));
            return same();
          }
          manager.tell(new Total(sum[0]));
          return stopped();
        });
  }
}
