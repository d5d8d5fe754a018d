package dev.rubato.jmh;

import com.typesafe.config.ConfigFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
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

  /** Starts an actor, and waits for it to {@link #finish}. One that fails never does. */
  <M> long run(Function<CompletableFuture<Long>, Behavior<M>> root) {
    CompletableFuture<Long> result = new CompletableFuture<>();
    system.tell(root.apply(result));
    return result.orTimeout(1, TimeUnit.MINUTES).join();
  }

  /** Gives the result, and stops the actor with its children. */
  static <M> Behavior<M> finish(CompletableFuture<Long> result, long value) {
    result.complete(value);
    return Behaviors.stopped();
  }
}
