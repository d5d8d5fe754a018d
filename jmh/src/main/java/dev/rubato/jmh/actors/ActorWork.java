package dev.rubato.jmh.actors;

import dev.rubato.jmh.Batched;
import dev.rubato.jmh.Post;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.Sender;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Warmup;

/** What the actor programs share. */
@Warmup(iterations = 1, time = 2)
@Measurement(iterations = 8, time = 150, timeUnit = TimeUnit.MILLISECONDS)
@OperationsPerInvocation(60_000)
public abstract class ActorWork extends Batched {
  /** The number of operations, and how their messages cross. */
  record Plan(int size, Post post) {}

  @Param("SHAREABLE")
  public Post post;

  /** Runs a program's first actor, which starts the others, and returns its result. */
  long run(Ractor.BodyWith<Plan, Object, Long> root) throws InterruptedException {
    return Ractor.start(new Plan(size, post), root).value();
  }

  @SuppressWarnings("unchecked") // Every Ractor here takes any message.
  static Sender<Object> self() {
    return (Sender<Object>) Ractor.current();
  }

  /** Starts a Ractor that ends after so many messages. */
  static Ractor<Object, int[]> countdown(int messages) {
    return Ractor.serve(
        new int[] {messages},
        (left, _) -> {
          if (--left[0] == 0) {
            self().finish();
          }
        });
  }

  /** Lets the Ractors drain their inboxes, and adds up a number from the last state of each. */
  static <S> long finishAndSum(List<Ractor<Object, S>> ractors, ToLongFunction<S> number)
      throws InterruptedException {
    ractors.forEach(Ractor::finish);
    long sum = 0;
    for (Ractor<Object, S> ractor : ractors) {
      sum += number.applyAsLong(ractor.value());
    }
    return sum;
  }

  /** A small computation. */
  static long compute(int angle) {
    double sine = Math.sin(angle);
    return (long) (1_000 * sine * sine);
  }
}
