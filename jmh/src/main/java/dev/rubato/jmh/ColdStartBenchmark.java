package dev.rubato.jmh;

import dev.rubato.ractor.Ractor;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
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

    /** Writes the answer as one byte. */
    public static void main(String[] arguments) throws InterruptedException {
      System.out.write(valueOf(arguments[0]).twice(21));
      System.out.flush();
    }
  }

  @Param public Library library;

  private Process launched;

  /** Without the JVM's boot, and with the JDK classes that JMH itself has loaded. */
  @Benchmark
  @Fork(10)
  @Warmup(iterations = 0)
  @Measurement(iterations = 1)
  public void afterBoot() throws InterruptedException {
    Batched.check(42, library.twice(21));
  }

  /** From the launch of a JVM that runs nothing else. */
  @Benchmark
  @Fork(1)
  @Warmup(iterations = 1)
  @Measurement(iterations = 10)
  public void fromLaunch() throws Exception {
    launched =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--sun-misc-unsafe-memory-access=allow", // Or Pekko stops to print a warning.
                "-cp",
                System.getProperty("java.class.path"),
                Library.class.getName(),
                library.name())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    Batched.check(42, launched.getInputStream().read());
  }

  @TearDown(Level.Iteration)
  public void endLaunched() throws InterruptedException {
    if (launched != null) {
      launched.destroyForcibly().waitFor();
    }
  }
}
