package dev.rubato.internal.engine.carrier;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.until;
import static java.util.Comparator.comparingInt;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AlarmsTest {
  @BeforeEach
  void startTheRinger() {
    Watchdog.ensureStarted();
  }

  /** Returns once all alarms that are set have left the arrivals. */
  private static void awaitARing() throws InterruptedException {
    CountDownLatch rung = new CountDownLatch(1);
    Alarms.set(SHORT.toNanos(), _ -> rung.countDown());
    rung.await();
  }

  @Test
  void alarmsRingByTimeAndThenByOrderOfSetting() throws Exception {
    int[] delays = new Random(1).ints(10_000, 0, 50).toArray();
    Queue<Integer> rung = new ConcurrentLinkedQueue<>();
    Semaphore gate = new Semaphore(0);
    Alarms.setBrief(System.nanoTime(), 0, _ -> gate.acquireUninterruptibly());
    until(gate::hasQueuedThreads);
    long from = System.nanoTime();
    IntStream.range(0, delays.length)
        .forEach(i -> Alarms.setBrief(from, delays[i], _ -> rung.add(i)));
    gate.release();
    until(() -> rung.size() == delays.length);
    assertThat(List.copyOf(rung))
        .isEqualTo(
            IntStream.range(0, delays.length)
                .boxed()
                .sorted(comparingInt(i -> delays[i]))
                .toList());
  }

  @Test
  void cancelledAlarmsAreSweptOutAndTheOthersStay() throws Exception {
    List<Alarm> doomed = new ArrayList<>();
    Alarm kept = Alarms.set(LONG.toNanos() / 2, _ -> {});
    for (int i = 0; i < 100_000; i++) {
      doomed.add(Alarms.set(LONG.toNanos(), _ -> {}));
    }
    awaitARing();
    WeakReference<Alarm> first = new WeakReference<>(doomed.getFirst());
    CountDownLatch others = new CountDownLatch(1_000);
    for (int i = 0; i < 1_000; i++) {
      Alarms.set(i * 200_000L, _ -> others.countDown());
    }
    doomed.forEach(Alarms::cancel);
    doomed.clear();
    others.await();
    awaitARing();
    until(
        () -> {
          System.gc();
          return first.get() == null;
        });
    Alarms.cancel(kept);
  }
}
