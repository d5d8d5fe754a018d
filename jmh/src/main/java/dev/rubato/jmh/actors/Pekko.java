package dev.rubato.jmh.actors;

import com.typesafe.config.ConfigFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.Scheduler;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** An actor system. It ends with the JVM, so that no iteration is charged for its shutdown. */
@State(Scope.Benchmark)
public class Pekko {
  /** Pekko has much code to compile, and on two busy cores it gets quicker for about this long. */
  static final int WARM_UP_SECONDS = 5;

  private static final String ENDS_WITH_THE_JVM =
      """
      pekko.daemonic = on
      pekko.coordinated-shutdown.run-by-jvm-shutdown-hook = off
      """;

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

  /** An actor's share of a program's result. */
  record Total(long value) {}

  /** Asks an actor to give its {@link Total} and end. */
  enum Stop {
    STOP
  }

  @Param public Dispatcher dispatcher;

  private ActorSystem<Behavior<?>> system;

  @Setup
  public void start() {
    Behavior<Behavior<?>> spawner =
        Behaviors.receive(
            (context, child) -> {
              context.spawnAnonymous(child);
              return Behaviors.same();
            });
    system =
        ActorSystem.create(
            spawner, "bench", ConfigFactory.parseString(ENDS_WITH_THE_JVM + dispatcher.config()));
  }

  Scheduler scheduler() {
    return system.scheduler();
  }

  /** Starts an actor, and waits for the result that it gives. One that fails never does. */
  <R> R run(BiFunction<ActorContext<Object>, CompletableFuture<R>, Behavior<Object>> root) {
    CompletableFuture<R> result = new CompletableFuture<>();
    system.tell(Behaviors.setup(context -> root.apply(context, result)));
    return result.orTimeout(1, TimeUnit.MINUTES).join();
  }

  /** Gives the result, and stops the actor with its children. */
  static Behavior<Object> finish(CompletableFuture<Long> result, long value) {
    result.complete(value);
    return Behaviors.stopped();
  }

  /** Finishes with the sum of so many totals. */
  static Behavior<Object> sumOfTotals(int count, CompletableFuture<Long> result) {
    long[] countAndSum = new long[2];
    return Behaviors.receiveMessage(
        message -> {
          countAndSum[1] += ((Total) message).value();
          return ++countAndSum[0] == count ? finish(result, countAndSum[1]) : Behaviors.same();
        });
  }

  /** Waits for so many messages, then stops the actors and sums their totals. */
  static Behavior<Object> stopAllAfter(
      int messages, List<ActorRef<Object>> actors, CompletableFuture<Long> result) {
    int[] received = new int[1];
    return Behaviors.receiveMessage(
        _ -> {
          if (++received[0] < messages) {
            return Behaviors.same();
          }
          actors.forEach(actor -> actor.tell(Stop.STOP));
          return sumOfTotals(actors.size(), result);
        });
  }
}
