package dev.rubato.jmh;

import com.typesafe.config.ConfigFactory;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.Terminated;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** The work of {@link PortBenchmark}, on Pekko's typed actors. */
@OperationsPerInvocation(Defaults.BATCH)
public class PekkoBenchmark extends Defaults {
  /** Pekko's best setting differs by workload, so each is compared with the best of these. */
  public enum Dispatcher {
    DEFAULT,
    THREAD_PER_CORE,
    ONE_THREAD;

    String config() {
      int threads = this == ONE_THREAD ? 1 : Runtime.getRuntime().availableProcessors();
      return this == DEFAULT
          ? ""
          : """
          pekko.actor.default-dispatcher {
            throughput = 1000
            fork-join-executor { parallelism-min = %d, parallelism-max = %d }
          }
          """
              .formatted(threads, threads);
    }
  }

  record Ping(int number, ActorRef<Pong> replyTo) {}

  record Pong(int number) {}

  @Param public Dispatcher dispatcher;

  private ActorSystem<Behavior<Pong>> system;

  @Setup
  public void start() {
    Behavior<Behavior<Pong>> spawner =
        Behaviors.receive(
            (context, child) -> {
              context.spawnAnonymous(child);
              return Behaviors.same();
            });
    system = ActorSystem.create(spawner, "bench", ConfigFactory.parseString(dispatcher.config()));
  }

  @TearDown
  public void stop() {
    system.terminate();
    system.getWhenTerminated().toCompletableFuture().join();
  }

  private long run(Function<CompletableFuture<Long>, Behavior<Pong>> root) {
    CompletableFuture<Long> result = new CompletableFuture<>();
    system.tell(root.apply(result));
    return result.join();
  }

  private static Behavior<Pong> finish(CompletableFuture<Long> result, long value) {
    result.complete(value);
    return Behaviors.stopped();
  }

  @Benchmark
  public long pingPong() {
    Behavior<Ping> echo =
        Behaviors.receiveMessage(
            ping -> {
              ping.replyTo().tell(new Pong(ping.number()));
              return Behaviors.same();
            });
    return run(
        result ->
            Behaviors.setup(
                context -> {
                  ActorRef<Ping> ponger = context.spawnAnonymous(echo);
                  ActorRef<Pong> self = context.getSelf();
                  ponger.tell(new Ping(0, self));
                  return Behaviors.receiveMessage(
                      pong -> {
                        if (pong.number() + 1 == BATCH) {
                          return finish(result, BATCH);
                        }
                        ponger.tell(new Ping(pong.number() + 1, self));
                        return Behaviors.same();
                      });
                }));
  }

  @Benchmark
  public long oneWay() {
    return stream(1);
  }

  @Benchmark
  public long manyToOne() {
    return stream(PortBenchmark.SENDERS);
  }

  private long stream(int senders) {
    return run(
        result ->
            Behaviors.setup(
                context -> {
                  for (int s = 0; s < senders; s++) {
                    context.spawnAnonymous(source(context.getSelf(), BATCH / senders));
                  }
                  long[] countAndSum = new long[2];
                  return Behaviors.receiveMessage(
                      pong -> {
                        countAndSum[1] += pong.number();
                        return ++countAndSum[0] == BATCH
                            ? finish(result, countAndSum[1])
                            : Behaviors.same();
                      });
                }));
  }

  private static Behavior<Pong> source(ActorRef<Pong> sink, int messages) {
    return Behaviors.setup(
        _ -> {
          for (int i = 0; i < messages; i++) {
            sink.tell(new Pong(i));
          }
          return Behaviors.stopped();
        });
  }

  @Benchmark
  public long spawnAndStop() {
    Behavior<Pong> once = Behaviors.receiveMessage(_ -> Behaviors.stopped());
    return run(
        result ->
            Behaviors.setup(
                context -> {
                  for (int i = 0; i < BATCH; i++) {
                    ActorRef<Pong> child = context.spawnAnonymous(once);
                    context.watch(child);
                    child.tell(new Pong(i));
                  }
                  int[] ended = new int[1];
                  return Behaviors.receive(Pong.class)
                      .onSignal(
                          Terminated.class,
                          _ -> ++ended[0] == BATCH ? finish(result, BATCH) : Behaviors.same())
                      .build();
                }));
  }
}
