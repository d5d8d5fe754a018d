package dev.rubato.jmh;

import com.softwaremill.jox.Channel;
import dev.rubato.function.Action;
import dev.rubato.sync.SizedQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** One item through a bounded queue, with as many producers as consumers. */
public class QueueBenchmark extends Batched {
  private static final String ITEM = "item";

  @Param public Caller caller;

  @Param({"1", "64", "1024"})
  public int capacity;

  @Param({"1", "4"})
  public int pairs;

  @Benchmark
  public void sizedQueue() throws Exception {
    pump(new SizedQueue<>(capacity));
  }

  @Benchmark
  public void peerArrayBlockingQueue() throws Exception {
    pump(new ArrayBlockingQueue<>(capacity));
  }

  @Benchmark
  public void peerLinkedBlockingQueue() throws Exception {
    pump(new LinkedBlockingQueue<>(capacity));
  }

  @Benchmark
  public void peerJox() throws Exception {
    Channel<String> channel = Channel.newBufferedChannel(capacity);
    pump(() -> channel.send(ITEM), channel::receive);
  }

  private void pump(BlockingQueue<String> queue) throws Exception {
    pump(() -> queue.put(ITEM), queue::take);
  }

  private void pump(Action<?> put, Action<?> take) throws Exception {
    List<Action<?>> threads = new ArrayList<>();
    for (int pair = 0; pair < pairs; pair++) {
      threads.add(() -> repeat(put));
      threads.add(() -> repeat(take));
    }
    caller.runAll(threads);
  }

  private void repeat(Action<?> step) throws Exception {
    for (int i = size / pairs; i > 0; i--) {
      step.run();
    }
  }
}
