package dev.rubato.internal.engine.carrier;

import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.internal.engine.thread.Strand;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** A thread whose waits have been brief waits without parking, and behaves as if it had parked. */
class DozeTest {
  private final GlobalLock lock = GlobalLock.create(Waits.LONG);

  /** A thread of the caller's lock that waits for an item, and is dozing when it is made. */
  private static final class Dozer {
    final ThreadQueue<String> queue = new ThreadQueue<>();
    final RubyThread<String> thread;
    final Thread watchdog =
        Thread.getAllStackTraces().keySet().stream()
            .filter(Watchdog.class::isInstance)
            .findAny()
            .orElseThrow();
    Strand strand;
    boolean timesOut;

    Dozer(Duration limit, Runnable afterward) {
      thread = Waits.quiet(() -> serve(limit, afterward));
      RubyThread.pass();
      while (!isDozingForGood()) {
        queue.add("again");
        RubyThread.pass();
      }
    }

    Dozer() {
      this(Duration.ofSeconds(Long.MAX_VALUE), () -> {});
    }

    /** A sweep that saw the strand awake may yet rouse it. The watchdog pauses after each. */
    private boolean isDozingForGood() {
      if (!strand.mount.isDozing()) {
        return false;
      }
      while (watchdog.getState() != Thread.State.TIMED_WAITING) {
        Thread.onSpinWait();
      }
      return strand.mount.isDozing();
    }

    private String serve(Duration limit, Runnable afterward) {
      strand = Strand.current();
      try {
        String item;
        do {
          item = queue.pop(limit);
        } while ("again".equals(item) || (item == null && !timesOut));
        afterward.run();
        return String.valueOf(item);
      } catch (InterruptedException e) {
        return "interrupted";
      }
    }
  }

  @Test
  void aJavaInterruptEndsADoze() throws Exception {
    Dozer dozer = lock.call(() -> new Dozer());
    dozer.strand.thread().interrupt();
    assertThat(dozer.thread.value()).isEqualTo("interrupted");
  }

  @Test
  void aJavaInterruptEndsADozeWhileTheLockIsNeverFree() throws Exception {
    lock.run(
        () -> {
          Dozer dozer = new Dozer();
          dozer.strand.thread().interrupt();
          while (dozer.thread.isAlive()) {
            RubyThread.pass();
          }
          assertThat(dozer.thread.value()).isEqualTo("interrupted");
        });
  }

  @Test
  void aKillPutsADozerInLineAtOnce() throws Exception {
    lock.run(
        () -> {
          Dozer dozer = new Dozer();
          dozer.thread.kill();
          assertThat(dozer.strand.mount.isDozing()).isFalse();
          assertThat(dozer.strand.lock.anyWaiter()).isSameAs(dozer.strand);
          until(() -> !dozer.thread.isAlive());
        });
  }

  @Test
  void aTimeLimitEndsADozeWhileTheLockIsNeverFree() throws Exception {
    lock.run(
        () -> {
          Dozer dozer = new Dozer(Duration.ofNanos(2 * YieldingWaiters.SHORTEST_NANOS), () -> {});
          dozer.timesOut = true;
          while (dozer.thread.isAlive()) {
            RubyThread.pass();
          }
          assertThat(dozer.thread.value()).isEqualTo("null");
        });
  }

  @Test
  void aDozerThatIsLeftAloneParks() throws Exception {
    Dozer dozer = lock.call(() -> new Dozer());
    until(() -> dozer.strand.thread().getState() == Thread.State.WAITING);
    assertThat(dozer.strand.mount.mayDoze).isFalse();
    dozer.queue.push("done");
    assertThat(dozer.thread.value()).isEqualTo("done");
  }

  @Test
  void dozersSleepThroughALongTurnAndWakeInOrder() throws Exception {
    List<Integer> order = new ArrayList<>();
    lock.run(
        () -> {
          List<Dozer> dozers = new ArrayList<>();
          for (int i = 0; i < 3; i++) {
            int number = i;
            dozers.add(new Dozer(Duration.ofSeconds(Long.MAX_VALUE), () -> order.add(number)));
          }
          long start = System.nanoTime();
          while (System.nanoTime() - start < TimeUnit.MILLISECONDS.toNanos(50)) {
            for (Dozer dozer : dozers) {
              assertThat(dozer.thread.status()).isEqualTo(RubyThread.Status.SLEEPING);
            }
          }
          dozers.reversed().forEach(dozer -> dozer.queue.add("done"));
          for (Dozer dozer : dozers) {
            dozer.thread.join();
          }
        });
    assertThat(order).containsExactly(2, 1, 0);
  }

  @Test
  void stackDumpsOfDozersLoseNoMessage() throws Exception {
    AtomicReference<Thread> pinger = new AtomicReference<>();
    RubyThread<Integer> game =
        lock.start(
            () -> {
              pinger.set(Thread.currentThread());
              Port<Integer> replies = new Port<>();
              Ractor<Integer, Void> ponger =
                  Ractor.spawn(
                      inbox -> {
                        for (int number : inbox) {
                          replies.send(number + 1);
                        }
                      });
              int number = 0;
              for (int i = 0; i < 200_000; i++) {
                ponger.send(number);
                number = replies.receive();
              }
              ponger.finish();
              return number;
            });
    until(() -> pinger.get() != null);
    for (int dumps = 0; dumps < 20_000 && game.isAlive(); dumps++) {
      assertThat(pinger.get().getStackTrace()).isNotNull();
    }
    assertThat(game.value()).isEqualTo(200_000);
  }
}
