package dev.rubato.ractor;

import static dev.rubato.ractor.Fixtures.exitOf;
import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.error.IsolationException;
import dev.rubato.internal.engine.life.RactorScope;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.testing.Caller;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PoolSubmitTest {
  private final RactorPool pool = RactorPool.create(1, 2);
  private final CountDownLatch gate = new CountDownLatch(1);
  private final AtomicInteger runs = new AtomicInteger();

  @AfterEach
  void closePool() {
    gate.countDown();
    pool.close();
  }

  /** Returns once the pool's only worker is in a job that waits for the gate. */
  private static CompletableFuture<String> occupy(RactorPool pool, CountDownLatch gate)
      throws InterruptedException {
    CountDownLatch started = new CountDownLatch(1);
    CompletableFuture<String> future =
        pool.submit(
            "released",
            result -> {
              started.countDown();
              gate.await();
              return result;
            });
    started.await();
    return future;
  }

  private void block() throws InterruptedException {
    assertThat(occupy(pool, gate)).isNotDone();
  }

  private CompletableFuture<Integer> count() {
    return pool.submit(runs, AtomicInteger::incrementAndGet);
  }

  private Ractor<?, ?> worker() {
    return pool.submit(null, _ -> Ractor.current()).join();
  }

  @Test
  void needsAWorkerAndABacklog() {
    assertThatIllegalArgumentException().isThrownBy(() -> RactorPool.create(0));
    assertThatIllegalArgumentException().isThrownBy(() -> RactorPool.create(1, 0));
  }

  @ParameterizedTest
  @EnumSource
  void jobGetsACopyAndItsResultComesBack(Caller caller) throws Throwable {
    int[] original = {41};
    caller.run(() -> assertThat(pool.submit(original, copy -> ++copy[0]).get()).isEqualTo(42));
    assertThat(original).containsExactly(41);
  }

  @Test
  void jobThatIsNotIsolatedIsRefusedAndSoIsAResultThatCannotCross() {
    List<Integer> mutable = new ArrayList<>();
    assertThatThrownBy(() -> pool.submit(1, mutable::add)).isInstanceOf(IsolationException.class);
    assertThatThrownBy(pool.submit(1, _ -> Thread.currentThread())::get)
        .hasCauseInstanceOf(IsolationException.class);
  }

  @Test
  void exceptionFailsTheFutureAndSparesTheWorker() {
    Ractor<?, ?> worker = worker();
    CompletableFuture<Object> future =
        pool.submit(
            "no such file",
            message -> {
              throw new IOException(message);
            });
    assertThatThrownBy(future::get).cause().isInstanceOf(IOException.class);
    assertThat(worker()).isSameAs(worker);
  }

  @Test
  void workerIsReplacedAfterAnErrorOrAStop() throws Exception {
    Ractor<?, ?> first = worker();
    CompletableFuture<Object> broken =
        pool.submit(
            null,
            _ -> {
              throw new StackOverflowError();
            });
    assertThatThrownBy(broken::get).hasCauseInstanceOf(StackOverflowError.class);
    Ractor<?, ?> second = worker();
    assertThat(first.isAlive()).isFalse();

    CompletableFuture<String> running = occupy(pool, gate);
    second.stop();
    assertThatThrownBy(running::get).isInstanceOf(CancellationException.class);

    Ractor<?, ?> idle = worker();
    idle.stop();
    exitOf(idle);
    assertThat(List.of(first, second, idle, worker())).doesNotHaveDuplicates();
  }

  @Test
  void stoppedWorkerIsReplacedEvenIfItsJobSwallowsTheKill() {
    RactorPool.Job<Object, Ractor<?, ?>> stubborn =
        _ -> {
          assertThatThrownBy(Ractor.current()::stop).isInstanceOf(Error.class);
          return Ractor.current();
        };
    Ractor<?, ?> first = worker();
    assertThatThrownBy(pool.submit(null, stubborn)::join).isInstanceOf(CancellationException.class);
    assertThat(worker()).isNotSameAs(first);
  }

  @Test
  void dependentStageRunsInTheSubmittersRactor() throws Exception {
    Ractor<Object, Ractor<?, ?>> submitter =
        Ractor.start(
            pool,
            (shared, _) -> {
              CountDownLatch attached = new CountDownLatch(1);
              CompletableFuture<Ractor<?, ?>> stage =
                  occupy(shared, attached).thenApply(_ -> Ractor.current());
              attached.countDown();
              until(stage::isDone); // A join might run the stage itself.
              return stage.join();
            });
    assertThat(submitter.value()).isSameAs(submitter);
  }

  @ParameterizedTest
  @EnumSource
  void dependentStageRunsUnderTheSubmittersLockIfAny(Caller caller) throws Throwable {
    caller.run(
        () -> {
          CompletableFuture<Context> stage = occupy(pool, gate).thenApply(_ -> Context.self());
          gate.countDown();
          until(stage::isDone);
          assertThat(stage.join().home().lock()).isSameAs(Context.self().home().lock());
          assertThat(RactorScope.of(stage.join().home()))
              .isSameAs(RactorScope.of(Context.self().home()));
        });
  }

  @Test
  void dependentStageMayWaitForAnotherJobAndCloseThePool() throws Exception {
    try (GlobalLock lock = GlobalLock.create()) {
      CompletableFuture<Integer> stage =
          lock.call(() -> occupy(pool, gate).thenApply(_ -> count().join()));
      CompletableFuture<Void> closed = stage.thenRun(pool::close);
      gate.countDown();
      until(closed::isDone);
      assertThat(stage).isCompletedWithValue(1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void stagesOfACrowdOfFuturesMayEachWaitForTheNext(Caller caller) throws Throwable {
    caller.run(
        () -> {
          List<CountDownLatch> turns =
              Stream.generate(() -> new CountDownLatch(1)).limit(200).toList();
          List<CompletableFuture<Integer>> stages = new ArrayList<>();
          try (RactorPool roomy = RactorPool.create(1)) {
            var _ = occupy(roomy, gate);
            for (int n = 0; n < turns.size(); n++) {
              stages.add(roomy.submit(n, copy -> copy).thenApply(copy -> takeTurn(turns, copy)));
            }
            gate.countDown();
          }
          assertThat(stages).allMatch(stage -> stage.state() == Future.State.SUCCESS);
        });
  }

  private static int takeTurn(List<CountDownLatch> turns, int number) {
    if (number + 1 < turns.size()) {
      Uninterruptibles.awaitUninterruptibly(turns.get(number + 1));
    }
    turns.get(number).countDown();
    return number;
  }

  @Test
  void stagesUnderALockRunInTheOrderOfTheResultsAndMeetNoEarlierOnesInterrupt() throws Exception {
    List<Integer> order = new ArrayList<>();
    try (RactorPool roomy = RactorPool.create(1);
        GlobalLock lock = GlobalLock.create(LONG)) {
      lock.run(
          () -> {
            var _ = occupy(roomy, gate);
            for (int n = 0; n < 1_000; n++) {
              var _ =
                  roomy
                      .submit(n, copy -> copy)
                      .thenAccept(
                          copy -> {
                            order.add(Thread.interrupted() ? -1 : copy);
                            if (copy % 7 == 0) {
                              Thread.currentThread().interrupt();
                            }
                          });
            }
            CompletableFuture<Integer> last = roomy.submit(0, copy -> copy);
            gate.countDown();
            while (!last.isDone()) {
              Thread.onSpinWait(); // With the lock, so that all are due at once.
            }
          });
      roomy.close();
    }
    assertThat(order).isEqualTo(IntStream.range(0, 1_000).boxed().toList());
  }

  @Test
  void jobOutlivesItsSubmitterButItsStagesDoNot() throws Exception {
    block();
    AtomicInteger counter = runs;
    Ractor<Object, CompletableFuture<Integer>> submitter =
        Ractor.start(pool, (shared, _) -> shared.submit(counter, AtomicInteger::incrementAndGet));
    assertThat(submitter.value()).isCancelled();
    closePool();
    assertThat(runs).hasValue(1);
  }

  @Test
  void fullBacklogMakesSubmittersWait() throws Exception {
    block();
    List<CompletableFuture<Integer>> queued = List.of(count(), count());
    assertThatThrownBy(() -> pool.submit(runs, AtomicInteger::incrementAndGet, SHORT))
        .isInstanceOf(RejectedExecutionException.class);
    Thread.currentThread().interrupt();
    assertThatThrownBy(this::count).hasCauseInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isTrue();
    RubyThread<CompletableFuture<Integer>> waiting = parked(this::count);
    assertThat(waiting.isAlive()).isTrue();
    gate.countDown();
    assertThat(waiting.value().get()).isEqualTo(3);
    assertThat(queued).map(CompletableFuture::join).containsExactly(1, 2);
  }

  @Test
  void mapOfNothingDoesNotWaitForAWorker() throws Exception {
    block();
    assertThat(pool.map(List.of(), item -> item)).isEmpty();
  }

  @Test
  void jobThatSubmitsToItsOwnPoolNeverWaitsForRoom() throws Exception {
    AtomicInteger counter = runs;
    pool.submit(
            pool,
            own -> {
              List<Future<Integer>> futures = new ArrayList<>();
              while (futures.size() < 10) {
                futures.add(own.submit(counter, AtomicInteger::incrementAndGet));
              }
              return null;
            })
        .get();
    pool.close();
    assertThat(runs).hasValue(10);
  }

  @Test
  void cancelledJobNeverStartsAndFreesItsPlace() throws Exception {
    block();
    assertThat(count().cancel(false)).isTrue();
    CompletableFuture<Integer> second = count();
    CompletableFuture<Integer> third =
        pool.submit(runs, AtomicInteger::incrementAndGet, Duration.ZERO);
    RubyThread<CompletableFuture<Integer>> waiting = parked(this::count);
    assertThat(second.cancel(true)).isTrue();
    CompletableFuture<Integer> fourth = waiting.value();
    closePool();
    assertThat(List.of(third.join(), fourth.join(), runs.get())).containsExactly(1, 2, 2);
    assertThat(third.cancel(true)).isFalse();
  }

  @Test
  void onlyCancelWithInterruptEndsARunningJob() throws Exception {
    Ractor<?, ?> worker = worker();
    assertThat(occupy(pool, gate).cancel(false)).isTrue();
    gate.countDown();
    assertThat(worker()).isSameAs(worker);

    CompletableFuture<String> endless = occupy(pool, new CountDownLatch(1));
    assertThat(endless.cancel(true)).isTrue();
    assertThat(endless).isCancelled();
    assertThat(worker()).isNotSameAs(worker);
  }

  @Test
  void killThatRacesTheEndOfAJobNeverStrikesTheNext() throws Exception {
    for (int round = 0; round < 5_000; round++) {
      CompletableFuture<Integer> doomed = pool.submit(round, item -> item);
      CompletableFuture<Integer> next =
          pool.submit(
              round,
              item -> {
                RubyThread.pass();
                return item;
              });
      doomed.cancel(true);
      assertThat(next.get()).isEqualTo(round);
    }
  }

  @Test
  void closeRunsTheBacklogAndTurnsAwayThoseWhoWaitForRoom() throws Exception {
    Ractor<?, ?> worker = worker();
    block();
    List<CompletableFuture<Integer>> queued = List.of(count(), count());
    RubyThread<CompletableFuture<Integer>> waiting = parked(this::count);
    RubyThread<Void> closer = parked(pool::close);
    assertThatThrownBy(waiting::join).isInstanceOf(RejectedExecutionException.class);
    assertThatThrownBy(() -> pool.map(List.of(1), item -> item))
        .isInstanceOf(RejectedExecutionException.class);
    assertThat(closer.isAlive()).isTrue();
    gate.countDown();
    closer.join();
    assertThat(queued).map(future -> future.getNow(null)).containsExactly(1, 2);
    assertThat(worker.isAlive()).isFalse();
  }

  @Test
  void interruptedCloseStopsThePool() throws Exception {
    List<Future<?>> futures = List.of(occupy(pool, gate), count());
    Thread.currentThread().interrupt();
    pool.close();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(futures).allMatch(Future::isCancelled);
    assertThat(runs).hasValue(0);
  }

  @Test
  void jobMayStopItsOwnPool() throws Exception {
    try (RactorPool pair = RactorPool.create(2)) {
      CompletableFuture<String> other = occupy(pair, gate);
      CompletableFuture<Object> stopper =
          pair.submit(
              pair,
              own -> {
                own.stop();
                RubyThread.sleep(LONG);
                return null;
              });
      assertThatThrownBy(other::get).isInstanceOf(CancellationException.class);
      assertThatThrownBy(stopper::get).isInstanceOf(CancellationException.class);
    }
  }

  @Test
  void jobsThatArriveWhileWorkersDieAndThePoolClosesAreRefusedOrRunOnce() throws Exception {
    record Attempt(AtomicInteger runs, CompletableFuture<Integer> future) {}
    for (int round = 0; round < 100; round++) {
      RactorPool closing = RactorPool.create(3, 4);
      AtomicInteger accepted = new AtomicInteger();
      List<Future<List<Attempt>>> submitters = new ArrayList<>();
      for (Caller caller : Caller.values()) {
        submitters.add(
            caller.start(
                () -> {
                  List<Attempt> attempts = new ArrayList<>();
                  while (true) {
                    AtomicInteger own = new AtomicInteger();
                    try {
                      boolean fatal = accepted.incrementAndGet() % 3 == 0;
                      attempts.add(
                          new Attempt(own, closing.submit(own, n -> countOrDie(n, fatal))));
                    } catch (RejectedExecutionException _) {
                      attempts.add(new Attempt(own, null));
                      return attempts;
                    }
                  }
                }));
      }
      int enough = round;
      until(() -> accepted.get() >= enough);
      closing.close();
      for (Future<List<Attempt>> submitter : submitters) {
        for (Attempt attempt : submitter.get()) {
          assertThat(attempt.runs()).hasValue(attempt.future() == null ? 0 : 1);
          assertThat(attempt.future() == null || attempt.future().isDone()).isTrue();
        }
      }
    }
  }

  private static int countOrDie(AtomicInteger runs, boolean fatal) {
    int count = runs.incrementAndGet();
    if (fatal) {
      Ractor.current().stop();
    }
    return count;
  }
}
