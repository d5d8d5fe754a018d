package dev.rubato.ractor;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.DeadlockException;
import dev.rubato.error.IsolationException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.testing.Caller;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class PoolMapTest {
  private static final int WORKERS = 3;

  @AutoClose private final RactorPool pool = RactorPool.create(WORKERS);

  private static List<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 97, 1_000, 200_003})
  void runsEachItemOnceAndKeepsTheOrder(int count) throws Exception {
    AtomicInteger runs = new AtomicInteger();
    List<Integer> doubled =
        pool.map(
            upTo(count),
            item -> {
              runs.incrementAndGet();
              return 2 * item;
            });
    assertThat(doubled).isEqualTo(upTo(count).stream().map(item -> 2 * item).toList());
    assertThat(runs).hasValue(count);
  }

  @ParameterizedTest
  @EnumSource
  void usesAllWorkersAtOnce(Caller caller) throws Throwable {
    caller.run(() -> assertThat(meetAllWorkers()).doesNotHaveDuplicates().hasSize(WORKERS));
  }

  private List<Ractor<?, ?>> meetAllWorkers() throws InterruptedException {
    CountDownLatch all = new CountDownLatch(WORKERS);
    return pool.map(
        upTo(WORKERS),
        _ -> {
          all.countDown();
          all.await();
          return Ractor.current();
        });
  }

  @Test
  void itemsAndResultsMayBeNull() throws Exception {
    assertThat(pool.map(Arrays.asList("a", null), item -> item == null ? "b" : null))
        .containsExactly(null, "b");
  }

  @Test
  void itemsThatAliasEachOtherAreCopiedApart() throws Exception {
    int[] shared = {0};
    assertThat(pool.map(List.of(shared, shared, shared, shared), copy -> ++copy[0]))
        .containsOnly(1);
    assertThat(shared).containsExactly(0);
  }

  @Test
  void contextIsCopiedOnceForEachWorker() throws Exception {
    record Seen(Ractor<?, ?> worker, int earlierJobs) {}
    int[] context = {0};
    CountDownLatch all = new CountDownLatch(WORKERS);
    List<Seen> seen =
        pool.map(
            context,
            upTo(1_000),
            (copy, _) -> {
              if (copy[0] == 0) {
                all.countDown();
                all.await();
              }
              return new Seen(Ractor.current(), copy[0]++);
            });
    assertThat(new HashSet<>(seen)).hasSize(1_000);
    assertThat(seen).filteredOn(job -> job.earlierJobs() == 0).hasSize(WORKERS);
    assertThat(context).containsExactly(0);
  }

  @Test
  void resultIsCopiedBeforeTheNextJobCanChangeIt() throws Exception {
    List<int[]> results =
        pool.map(
            new int[1],
            upTo(100),
            (buffer, item) -> {
              buffer[0] = item;
              return buffer;
            });
    assertThat(results).map(result -> result[0]).isEqualTo(upTo(100));
  }

  @Test
  void nothingRunsIfTheJobAnItemOrTheContextIsRefused() {
    AtomicInteger runs = new AtomicInteger();
    List<Integer> mutable = new ArrayList<>();
    Thread uncopyable = Thread.currentThread();
    assertThatThrownBy(() -> pool.map(upTo(3), mutable::add))
        .isInstanceOf(IsolationException.class)
        .hasMessageContaining("the job of a RactorPool");
    assertThatThrownBy(() -> pool.map(List.of(1, uncopyable), _ -> runs.incrementAndGet()))
        .isInstanceOf(IsolationException.class);
    assertThatThrownBy(() -> pool.map(uncopyable, upTo(3), (_, _) -> runs.incrementAndGet()))
        .isInstanceOf(IsolationException.class);
    pool.close();
    assertThat(runs).hasValue(0);
  }

  @Test
  void throwsTheFirstFailureInOrderAndStartsNoLaterItem() {
    CountDownLatch all = new CountDownLatch(WORKERS);
    CountDownLatch laterFailed = new CountDownLatch(WORKERS - 1);
    AtomicInteger runs = new AtomicInteger();
    RactorPool.Job<Integer, Integer> job =
        item -> {
          runs.incrementAndGet();
          all.countDown();
          all.await();
          if (item == 0) {
            laterFailed.await();
          }
          laterFailed.countDown();
          throw new IOException("item " + item);
        };
    assertThatThrownBy(() -> pool.map(upTo(10_000), job))
        .isInstanceOf(CompletionException.class)
        .cause()
        .isInstanceOf(IOException.class)
        .hasMessage("item 0");
    pool.close();
    assertThat(runs).hasValue(WORKERS);
  }

  @Test
  void everyItemBeforeAFailureHasRun() {
    for (int round = 0; round < 200; round++) {
      int bad = 7 * round;
      AtomicInteger earlier = new AtomicInteger();
      assertThatThrownBy(
              () -> pool.map(upTo(5_000), i -> i < bad ? earlier.incrementAndGet() : 1 / (i - bad)))
          .isInstanceOf(ArithmeticException.class);
      assertThat(earlier).hasValue(bad);
    }
  }

  @Test
  void interruptThatAJobLeavesSetDoesNotReachTheNext() throws Exception {
    RactorPool.Job<Integer, Boolean> job =
        _ -> {
          boolean found = Thread.currentThread().isInterrupted();
          Thread.currentThread().interrupt();
          return found;
        };
    List<Ractor<?, ?>> workers = meetAllWorkers();
    assertThat(pool.map(upTo(100), job)).containsOnly(false);
    assertThat(meetAllWorkers()).hasSameElementsAs(workers);
  }

  @Test
  void killedCallerTakesItsJobsWithIt() throws Exception {
    AtomicInteger started = new AtomicInteger();
    CountDownLatch all = new CountDownLatch(WORKERS);
    RactorPool.Job<Integer, Object> job =
        _ -> {
          started.incrementAndGet();
          all.countDown();
          Thread.sleep(LONG);
          return null;
        };
    RubyThread<List<Object>> caller = parked(() -> pool.map(upTo(1_000), job));
    all.await();
    caller.kill();
    assertThat(meetAllWorkers()).hasSize(WORKERS);
    assertThat(started).hasValue(WORKERS);
  }

  @Test
  void timeLimitEndsTheJobsAndLeavesThePoolWhole() throws Exception {
    assertThatThrownBy(() -> pool.map(upTo(10), _ -> Ractor.receive(), SHORT))
        .isInstanceOf(TimeoutExpiredException.class);
    assertThatThrownBy(() -> Timeouts.call(SHORT, () -> pool.map(upTo(10), _ -> Ractor.receive())))
        .isInstanceOf(TimeoutExpiredException.class);
    assertThat(meetAllWorkers()).hasSize(WORKERS);
    assertThat(pool.map(10, upTo(2), Integer::sum, LONG)).containsExactly(10, 11);
  }

  @Test
  void severalRactorsShareOnePool() throws Exception {
    List<Ractor<Object, List<Integer>>> clients = new ArrayList<>();
    for (int client = 0; client < 8; client++) {
      clients.add(Ractor.start(pool, (shared, _) -> shared.map(upTo(2_000), item -> item)));
    }
    for (Ractor<Object, List<Integer>> client : clients) {
      assertThat(client.value()).isEqualTo(upTo(2_000));
    }
  }

  @Test
  void jobThatWouldWaitForItsOwnPoolIsRefused() {
    assertThatThrownBy(() -> pool.map(List.of(pool), own -> own.map(upTo(1), item -> item)))
        .isInstanceOf(DeadlockException.class);
    RactorPool.Job<RactorPool, Object> closing =
        own -> {
          own.close();
          return null;
        };
    assertThatThrownBy(() -> pool.map(List.of(pool), closing))
        .isInstanceOf(DeadlockException.class);
    assertThat(pool.isClosed()).isFalse();
  }
}
