package dev.rubato;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Action;
import dev.rubato.testing.Exclusion;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class StarvationTest {
  static Stream<Named<Action<?>>> sleepsUnderALock() {
    Object monitor = new Object();
    Semaphore semaphore = new Semaphore(1);
    return Stream.of(
        Named.of(
            "synchronized",
            () -> {
              synchronized (monitor) {
                Thread.sleep(1);
              }
            }),
        Named.of(
            "Semaphore",
            () -> {
              semaphore.acquire();
              Thread.sleep(1);
              semaphore.release();
            }),
        under(new ReentrantLock()),
        under(new ReentrantReadWriteLock().writeLock()),
        under(new StampedLock().asWriteLock()));
  }

  private static Named<Action<?>> under(Lock lock) {
    return Named.of(
        lock.getClass().getSimpleName(),
        () -> {
          lock.lock();
          try {
            Thread.sleep(1);
          } finally {
            lock.unlock();
          }
        });
  }

  /** The timeslice never ends, so only the rule for the starving makes the winner pass. */
  @ParameterizedTest
  @MethodSource("sleepsUnderALock")
  void everyThreadGetsTurnsAtAnUnfairLock(Action<?> locked) {
    AtomicIntegerArray turns = new AtomicIntegerArray(4);
    AtomicBoolean over = new AtomicBoolean();
    try (GlobalLock lock = GlobalLock.create(LONG)) {
      for (int i = 0; i < turns.length(); i++) {
        int own = i;
        lock.start(
            () -> {
              for (; !over.get(); turns.incrementAndGet(own)) {
                locked.run();
                for (long start = System.nanoTime(); System.nanoTime() - start < 1_000_000; ) {
                  GlobalLock.checkpoint();
                }
              }
            });
      }
      until(() -> IntStream.range(0, turns.length()).allMatch(i -> turns.get(i) >= 20));
      over.set(true);
    }
  }

  @Test
  void aCrowdThatComputesSharesTheCarriersAndLetsTimersFire() throws Exception {
    int crowd = 300;
    AtomicIntegerArray started = new AtomicIntegerArray(crowd);
    long before = carriers();
    List<RubyThread<?>> busy = new ArrayList<>();
    for (int i = 0; i < crowd; i++) {
      int own = i;
      busy.add(
          GlobalLock.create()
              .start(
                  () -> {
                    for (started.set(own, 1); started.get(own) == 1; ) {
                      GlobalLock.checkpoint();
                    }
                  }));
    }
    try {
      until(() -> IntStream.range(0, crowd).allMatch(i -> started.get(i) == 1));
      assertThatThrownBy(() -> Timeouts.run(SHORT, () -> Thread.sleep(LONG)))
          .isInstanceOf(TimeoutExpiredException.class);
      assertThat(carriers() - before).isLessThan(crowd / 3);
    } finally {
      busy.forEach(RubyThread::kill);
    }
    RubyThread.values(busy);
  }

  private static long carriers() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("rubato-carrier"))
        .count();
  }

  @Test
  void aThreadThatGivesUpItsCarrierKeepsItsLock() throws Exception {
    List<RubyThread<Integer>> all = new ArrayList<>();
    for (int i = 0; i < 4 * Runtime.getRuntime().availableProcessors(); i++) {
      GlobalLock lock = GlobalLock.create(LONG);
      Exclusion section = new Exclusion();
      for (int thread = 0; thread < 2; thread++) {
        all.add(lock.start(() -> visitsByOthersWhileComputing(section)));
      }
    }
    assertThat(RubyThread.values(all)).containsOnly(0);
  }

  private static int visitsByOthersWhileComputing(Exclusion section) {
    long before = section.visits();
    int own = 0;
    for (long start = System.nanoTime(); System.nanoTime() - start < 100_000_000; own++) {
      section.visit();
      GlobalLock.checkpoint();
    }
    return (int) (section.visits() - before - own);
  }
}
