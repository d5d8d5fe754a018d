package dev.rubato.jmh.actors;

import static dev.rubato.jmh.Post.open;
import static dev.rubato.jmh.actors.Pekko.sumOfTotals;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.receiveMessage;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.same;
import static org.apache.pekko.actor.typed.javadsl.Behaviors.stopped;

import dev.rubato.jmh.actors.Pekko.Total;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.Sender;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Warmup;

/** Savina's fork-join: one actor deals small computations to 60 others. An operation is one. */
public class ForkJoin extends ActorWork {
  private static final int JOBS_PER_WORKER = 1_000;

  record Job(int angle) {}

  private long expected;

  @Override
  protected void prepare() {
    expected =
        IntStream.range(0, JOBS_PER_WORKER).mapToLong(ActorWork::compute).sum()
            * (size / JOBS_PER_WORKER);
  }

  @Benchmark
  public void handlers() throws InterruptedException {
    check(expected, run((plan, _) -> deal(plan)));
  }

  private static long deal(Plan plan) throws InterruptedException {
    List<Ractor<Object, long[]>> workers = new ArrayList<>();
    for (int i = 0; i < plan.size() / JOBS_PER_WORKER; i++) {
      workers.add(
          Ractor.serve(new long[1], (sum, job) -> sum[0] += compute(((Job) open(job)).angle())));
    }
    for (int angle = 0; angle < JOBS_PER_WORKER; angle++) {
      for (Sender<Object> worker : workers) {
        plan.post().send(worker, new Job(angle));
      }
    }
    return finishAndSum(workers, sum -> sum[0]);
  }

  @Benchmark
  @Warmup(iterations = 1, time = Pekko.WARM_UP_SECONDS)
  public void pekko(Pekko pekko) {
    check(expected, pekko.run(this::dealer));
  }

  private Behavior<Object> dealer(ActorContext<Object> context, CompletableFuture<Long> result) {
    List<ActorRef<Job>> workers = new ArrayList<>();
    for (int i = 0; i < size / JOBS_PER_WORKER; i++) {
      workers.add(context.spawnAnonymous(worker(context.getSelf())));
    }
    for (int angle = 0; angle < JOBS_PER_WORKER; angle++) {
      for (ActorRef<Job> worker : workers) {
        worker.tell(new Job(angle));
      }
    }
    return sumOfTotals(workers.size(), result);
  }

  private static Behavior<Job> worker(ActorRef<Object> dealer) {
    long[] countAndSum = new long[2];
    return receiveMessage(
        job -> {
          countAndSum[1] += compute(job.angle());
          if (++countAndSum[0] < JOBS_PER_WORKER) {
            return same();
          }
          dealer.tell(new Total(countAndSum[1]));
          return stopped();
        });
  }
}
