package dev.rubato.jmh;

import static dev.rubato.jmh.Pekko.finish;

import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.Terminated;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Warmup;

/** The work of {@link PortBenchmark}, on Pekko's typed actors. */
@Warmup(iterations = Pekko.WARM_UP_SECONDS, time = 1)
public class PekkoPortBenchmark extends PortWork {
  record Ping(int number, ActorRef<Pong> replyTo) {}

  record Pong(int number) {}

  @Benchmark
  public long pingPong(Pekko pekko) {
    Behavior<Ping> echo =
        Behaviors.receiveMessage(
            ping -> {
              ping.replyTo().tell(new Pong(ping.number()));
              return Behaviors.same();
            });
    return pekko.<Pong>run(
        result ->
            Behaviors.setup(
                context -> {
                  ActorRef<Ping> ponger = context.spawnAnonymous(echo);
                  ActorRef<Pong> self = context.getSelf();
                  ponger.tell(new Ping(0, self));
                  return Behaviors.receiveMessage(
                      pong -> {
                        if (pong.number() + 1 == size) {
                          return finish(result, size);
                        }
                        ponger.tell(new Ping(pong.number() + 1, self));
                        return Behaviors.same();
                      });
                }));
  }

  @Benchmark
  public void oneWay(Pekko pekko) {
    checkStream(1, stream(pekko, 1));
  }

  @Benchmark
  public void manyToOne(Pekko pekko) {
    checkStream(SENDERS, stream(pekko, SENDERS));
  }

  private long stream(Pekko pekko, int senders) {
    return pekko.<Pong>run(
        result ->
            Behaviors.setup(
                context -> {
                  for (int s = 0; s < senders; s++) {
                    context.spawnAnonymous(source(context.getSelf(), size / senders));
                  }
                  long[] countAndSum = new long[2];
                  return Behaviors.receiveMessage(
                      pong -> {
                        countAndSum[1] += pong.number();
                        return ++countAndSum[0] == size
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
  public long spawnAndStop(Pekko pekko) {
    Behavior<Pong> once = Behaviors.receiveMessage(_ -> Behaviors.stopped());
    return pekko.<Pong>run(
        result ->
            Behaviors.setup(
                context -> {
                  for (int i = 0; i < size; i++) {
                    ActorRef<Pong> child = context.spawnAnonymous(once);
                    context.watch(child);
                    child.tell(new Pong(i));
                  }
                  int[] ended = new int[1];
                  return Behaviors.receive(Pong.class)
                      .onSignal(
                          Terminated.class,
                          _ -> ++ended[0] == size ? finish(result, size) : Behaviors.same())
                      .build();
                }));
  }
}
