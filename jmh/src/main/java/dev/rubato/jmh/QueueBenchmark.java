package dev.rubato.jmh;

import com.softwaremill.jox.Channel;
import dev.rubato.function.Action;
import dev.rubato.sync.SizedQueue;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Warmup;

/** One item through a bounded queue, from one producer to one consumer. */
@Warmup(iterations = 1, time = 2)
public class QueueBenchmark extends Batched {
  private static final int CAPACITY = 48;
  private static final String ITEM = "item";

  @Param public Caller caller;

  @Benchmark
  public void sizedQueue() throws Exception {
    pump(new SizedQueue<>(CAPACITY));
  }

  @Benchmark
  public void peerArrayBlockingQueue() throws Exception {
    pump(new ArrayBlockingQueue<>(CAPACITY));
  }

  @Benchmark
  public void peerLinkedBlockingQueue() throws Exception {
    pump(new LinkedBlockingQueue<>(CAPACITY));
  }

  @Benchmark
  public void peerJox() throws Exception {
    Channel<String> channel = Channel.newBufferedChannel(CAPACITY);
    pump(() -> channel.send(ITEM), channel::receive);
  }

  /** Two coroutines on the caller's thread, which is what one lock amounts to. */
  @Benchmark
  public void peerKotlinChannel() throws Exception {
    caller.run(() -> Coroutines.ONE_THREAD.pump(ITEM, size, CAPACITY));
  }

  private void pump(BlockingQueue<String> queue) throws Exception {
    pump(() -> queue.put(ITEM), queue::take);
  }

  private void pump(Action<?> put, Action<?> take) throws Exception {
    caller.runAll(List.<Action<?>>of(() -> repeat(put), () -> repeat(take)));
  }

  private void repeat(Action<?> step) throws Exception {
    for (int i = size; i > 0; i--) {
      step.run();
    }
  }
}
