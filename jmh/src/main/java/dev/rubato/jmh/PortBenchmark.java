package dev.rubato.jmh;

import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.Sender;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** Messages between Ractors. {@link PekkoBenchmark} does the same work. */
@OperationsPerInvocation(Defaults.BATCH)
public class PortBenchmark extends Defaults {
  static final int SENDERS = 4;

  record Ping(int number, Sender<Pong> replyTo) {}

  record Pong(int number) {}

  @Benchmark
  public void pingPong() throws Exception {
    Ractor.spawn(_ -> playPingPong()).join();
  }

  @Benchmark
  public void pingPongFromRubyThread() throws Exception {
    Caller.RUBY.run(PortBenchmark::playPingPong);
  }

  @Benchmark
  public void pingPongFromVirtualThread() throws Exception {
    Caller.VIRTUAL.run(PortBenchmark::playPingPong);
  }

  @Benchmark
  public void pingPongFromPlainThread() throws Exception {
    playPingPong();
  }

  private static void playPingPong() throws InterruptedException {
    Ractor<Ping, Void> ponger =
        Ractor.spawn(
            inbox -> {
              for (Ping ping : inbox) {
                ping.replyTo().send(new Pong(ping.number()));
              }
            });
    Port<Pong> replies = new Port<>();
    for (int number = 0; number < BATCH; number = replies.receive().number() + 1) {
      ponger.send(new Ping(number, replies));
    }
    ponger.finish();
  }

  @Benchmark
  public long oneWay() throws Exception {
    return stream(1);
  }

  @Benchmark
  public long manyToOne() throws Exception {
    return stream(SENDERS);
  }

  private static long stream(int senders) throws InterruptedException {
    Ractor<Pong, Long> sink =
        Ractor.start(
            inbox -> {
              long sum = 0;
              for (int i = 0; i < BATCH; i++) {
                sum += inbox.receive().number();
              }
              return sum;
            });
    for (int s = 0; s < senders; s++) {
      Ractor.spawn(
          _ -> {
            for (int i = 0; i < BATCH / senders; i++) {
              sink.send(new Pong(i));
            }
          });
    }
    return sink.value();
  }

  @Benchmark
  public void spawnAndStop() throws Exception {
    Ractor.spawn(
            _ -> {
              List<Ractor<Pong, Pong>> children = new ArrayList<>();
              for (int i = 0; i < BATCH; i++) {
                Ractor<Pong, Pong> child = Ractor.start(Port::receive);
                child.send(new Pong(i));
                children.add(child);
              }
              for (Ractor<Pong, Pong> child : children) {
                child.join();
              }
            })
        .join();
  }
}
