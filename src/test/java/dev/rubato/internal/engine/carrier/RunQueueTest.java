package dev.rubato.internal.engine.carrier;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.Waits;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Test;

/** Every strand that is woken runs, wherever it was queued and however many carriers there are. */
class RunQueueTest {
  @Test
  void eachStrandIsTakenOnceByTheOwnerOrAThief() throws Exception {
    List<Mountable> strands = new ArrayList<>();
    for (int i = 0; i < 7; i++) {
      strands.add(GlobalLock.none().call(Mountable::current));
    }
    int each = 50_000;
    int[] byOwner = new int[strands.size()];
    int[] byThief = new int[strands.size()];
    RunQueue queue = new RunQueue();
    AtomicBoolean done = new AtomicBoolean();
    Thread thief =
        Thread.ofPlatform()
            .start(
                () -> {
                  while (!done.get()) {
                    tally(queue.steal(), strands, byThief);
                  }
                });
    for (int i = 0; i < each * strands.size(); i++) {
      while (!queue.offer(strands.get(i % strands.size()))) {
        tally(queue.poll(), strands, byOwner);
      }
      if (i % 3 == 0) {
        tally(queue.poll(), strands, byOwner);
      }
    }
    while (queue.size() > 0) {
      tally(queue.poll(), strands, byOwner);
    }
    done.set(true);
    thief.join();
    for (int i = 0; i < strands.size(); i++) {
      assertThat(byOwner[i] + byThief[i]).isEqualTo(each);
    }
  }

  private static void tally(Ready taken, List<Mountable> strands, int[] counts) {
    if (taken != null) {
      counts[strands.indexOf(taken)]++;
    }
  }

  @Test
  void aCrowdRunsAlthoughItsWakerNeverBlocks() throws Exception {
    int crowd = 3_000;
    ThreadQueue<String> gate = new ThreadQueue<>();
    AtomicInteger through = new AtomicInteger();
    try (GlobalLock none = GlobalLock.none()) {
      for (int i = 0; i < crowd; i++) {
        none.start(() -> through.addAndGet(gate.pop() == null ? 1 : 0));
      }
      Waits.until(() -> gate.numWaiting() == crowd);
      none.run(
          () -> {
            gate.close();
            while (through.get() < crowd) {
              Thread.onSpinWait();
            }
          });
    }
    assertThat(through).hasValue(crowd);
  }

  @Test
  void aStormOfMessagesAndALongComputationBothGoOn() throws Exception {
    LongAdder hops = new LongAdder();
    Port<Integer> hub = new Port<>();
    List<Ractor<Integer, Void>> spokes = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      spokes.add(Ractor.spawn(inbox -> inbox.forEach(hub::trySend)));
      spokes.getLast().send(i);
    }
    try (GlobalLock lock = GlobalLock.create()) {
      lock.start(
          () -> {
            for (int number : hub) {
              hops.increment();
              spokes.get(number).trySend(number);
            }
          });
      for (int i = 0; i < 5; i++) {
        long goal = hops.sum() + 50_000;
        Waits.until(() -> hops.sum() > goal);
        RubyThread<Long> computation =
            GlobalLock.create()
                .start(
                    () -> {
                      long start = hops.sum();
                      while (hops.sum() < start + 10_000) {
                        Thread.onSpinWait();
                      }
                      return hops.sum() - start;
                    });
        assertThat(computation.value()).isGreaterThanOrEqualTo(10_000);
      }
      hub.close();
    } finally {
      spokes.forEach(Ractor::finish);
    }
  }
}
