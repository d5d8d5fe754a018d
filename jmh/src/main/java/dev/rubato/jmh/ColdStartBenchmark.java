package dev.rubato.jmh;

import dev.rubato.ractor.Ractor;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Starts an actor, sends it a number and waits for the double, in a JVM that has run no actor. */
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@State(Scope.Benchmark)
public class ColdStartBenchmark {
  /** The libraries to compare. Each has its code in a class that loads nothing of the other. */
  public enum Library {
    RUBATO {
      @Override
      int twice(int number) throws InterruptedException {
        Ractor<Integer, Integer> doubler = Ractor.start(inbox -> 2 * inbox.receive());
        doubler.send(number);
        return doubler.value();
      }
    },
    PEKKO {
      @Override
      int twice(int number) {
        CompletableFuture<Integer> reply = new CompletableFuture<>();
        ActorSystem<Integer> doubler =
            ActorSystem.create(
                Behaviors.receiveMessage(
                    received -> {
                      reply.complete(2 * received);
                      return Behaviors.stopped();
                    }),
                "cold");
        doubler.tell(number);
        return reply.join();
      }
    };

    abstract int twice(int number) throws InterruptedException;
  }

  @Param public Library library;

  /** Without the JVM's boot, and with the JDK classes that JMH itself has loaded. */
  @Benchmark
  @Fork(6)
  @Warmup(iterations = 0)
  @Measurement(iterations = 1)
  public void afterBoot() throws InterruptedException {
    Batched.check(42, library.twice(21));
  }
}
