package dev.rubato.jmh.actors;

import static dev.rubato.jmh.Post.open;
import static dev.rubato.jmh.actors.Pekko.sumOfTotals;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.receive;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.receiveMessage;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.same;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.stopped;

import dev.rubato.jmh.Post;
import dev.rubato.jmh.actors.Pekko.Total;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.Sender;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Savina's concurrent dictionary: 20 workers read and write a map that one actor keeps, and each
 * awaits the answer before its next request. One in ten is a write. An operation is a request.
 */
public class Dictionary extends ActorWork {
  private static final int REQUESTS_PER_WORKER = 3_000;
  private static final int KEYS_PER_WORKER = 512;

  /** The value of a request that only reads. */
  private static final int READ = -1;

  record Request(int key, int value, Sender<Object> replyTo) {}

  record Answer(int value) {}

  /** A worker's requests. Its keys are its own, so the answers don't depend on the order. */
  private static final class Script {
    private final int worker;
    private SplittableRandom random;
    private int key;
    private int value;
    private int asked;
    private long sum;

    Script(int worker) {
      this.worker = worker;
    }

    /** Takes the last answer, and returns whether there is another request. */
    boolean advance(int answer) {
      if (random == null) {
        random = new SplittableRandom(worker);
      }
      sum += answer;
      key = worker * KEYS_PER_WORKER + random.nextInt(KEYS_PER_WORKER);
      value = random.nextInt(10) == 0 ? asked : READ;
      return asked++ < REQUESTS_PER_WORKER;
    }
  }

  private static Answer apply(Map<Integer, Integer> map, int key, int value) {
    if (value == READ) {
      return new Answer(map.getOrDefault(key, 0));
    }
    map.put(key, value);
    return new Answer(value);
  }

  /** The sum of all answers. */
  private long expected;

  @Override
  protected void prepare() {
    Map<Integer, Integer> map = new HashMap<>();
    for (int worker = 0; worker < size / REQUESTS_PER_WORKER; worker++) {
      Script script = new Script(worker);
      int answer = 0;
      while (script.advance(answer)) {
        answer = apply(map, script.key, script.value).value();
      }
      expected += script.sum;
    }
  }

  @Benchmark
  public void handlers() throws InterruptedException {
    check(expected, run((plan, _) -> serveAll(plan.size() / REQUESTS_PER_WORKER, plan.post())));
  }

  private static long serveAll(int count, Post post) throws InterruptedException {
    Ractor<Object, ?> dictionary =
        Ractor.serve(
            new HashMap<Integer, Integer>(),
            (map, message) -> {
              Request request = (Request) open(message);
              post.send(request.replyTo(), apply(map, request.key(), request.value()));
            });
    List<Ractor<Object, Script>> workers = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      workers.add(
          Ractor.serve(
              new Script(i),
              (script, answer) -> {
                if (script.advance(((Answer) open(answer)).value())) {
                  post.send(dictionary, new Request(script.key, script.value, self()));
                } else {
                  self().finish();
                }
              }));
      workers.getLast().send(new Answer(0));
    }
    long sum = 0;
    for (Ractor<Object, Script> worker : workers) {
      sum += worker.value().sum;
    }
    dictionary.finish();
    return sum;
  }

  record PekkoRequest(int key, int value, ActorRef<Answer> replyTo) {}

  @Benchmark
  @Warmup(iterations = 1, time = Pekko.WARM_UP_SECONDS)
  public void pekko(Pekko pekko) {
    check(expected, pekko.run(this::master));
  }

  private Behavior<Object> master(ActorContext<Object> context, CompletableFuture<Long> result) {
    Map<Integer, Integer> map = new HashMap<>();
    ActorRef<PekkoRequest> dictionary =
        context.spawnAnonymous(
            receiveMessage(
                request -> {
                  request.replyTo().tell(apply(map, request.key(), request.value()));
                  return same();
                }));
    for (int i = 0; i < size / REQUESTS_PER_WORKER; i++) {
      context
          .spawnAnonymous(worker(new Script(i), dictionary, context.getSelf()))
          .tell(new Answer(0));
    }
    return sumOfTotals(size / REQUESTS_PER_WORKER, result);
  }

  private static Behavior<Answer> worker(
      Script script, ActorRef<PekkoRequest> dictionary, ActorRef<Object> master) {
    return receive(
        (context, answer) -> {
          if (script.advance(answer.value())) {
            dictionary.tell(new PekkoRequest(script.key, script.value, context.getSelf()));
            return same();
          }
          master.tell(new Total(script.sum));
          return stopped();
        });
  }
}
