package dev.rubato.jmh;

import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.Sender;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;

/** Messages between Ractors. {@link PekkoPortBenchmark} does the same work. */
public class PortBenchmark extends PortWork {
  record Ping(int number, Sender<Pong> replyTo) {}

  record Pong(int number) {}

  @Benchmark
  public void pingPong() throws Exception {
    Ractor.spawn(size, (trips, _) -> playPingPong(trips)).join();
  }

  @Benchmark
  public void pingPongFromRubyThread() throws Exception {
    Caller.RUBY.run(() -> playPingPong(size));
  }

  @Benchmark
  public void pingPongFromVirtualThread() throws Exception {
    Caller.VIRTUAL.run(() -> playPingPong(size));
  }

  @Benchmark
  public void pingPongFromPlainThread() throws Exception {
    playPingPong(size);
  }

  private static void playPingPong(int size) throws InterruptedException {
    Ractor<Ping, Void> ponger =
        Ractor.spawn(
            inbox -> {
              for (Ping ping : inbox) {
                ping.replyTo().send(new Pong(ping.number()));
              }
            });
    Port<Pong> replies = new Port<>();
    for (int number = 0; number < size; number = replies.receive().number() + 1) {
      ponger.send(new Ping(number, replies));
    }
    ponger.finish();
  }

  @Benchmark
  public void oneWay() throws Exception {
    checkStream(1, stream(1, size));
  }

  @Benchmark
  public void manyToOne() throws Exception {
    checkStream(SENDERS, stream(SENDERS, size));
  }

  private static long stream(int senders, int size) throws InterruptedException {
    Ractor<Pong, Long> sink =
        Ractor.start(
            inbox -> {
              long sum = 0;
              for (int i = 0; i < size; i++) {
                sum += inbox.receive().number();
              }
              return sum;
            });
    for (int s = 0; s < senders; s++) {
      Ractor.spawn(
          _ -> {
            for (int i = 0; i < size / senders; i++) {
              sink.send(new Pong(i));
            }
          });
    }
    return sink.value();
  }

  @Benchmark
  public void spawnAndStop() throws Exception {
    Ractor.spawn(
            size,
            (count, _) -> {
              List<Ractor<Pong, Pong>> children = new ArrayList<>();
              for (int i = 0; i < count; i++) {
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
