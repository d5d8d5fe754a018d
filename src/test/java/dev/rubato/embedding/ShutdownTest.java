package dev.rubato.embedding;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.GlobalLock;
import dev.rubato.Rubato;
import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Generator;
import dev.rubato.function.Action;
import dev.rubato.ractor.Exit;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.RactorPool;
import dev.rubato.ractor.ScheduledSend;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.ThreadQueue;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

@InFreshJvm
class ShutdownTest {
  private static void shutDown() throws InterruptedException {
    Rubato.shutdown(LONG);
    assertThat(rubatoThreads()).isEmpty();
  }

  private static List<String> rubatoThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .filter(name -> name.startsWith("rubato"))
        .toList();
  }

  private static void stopThen(CountDownLatch stopping, Action<?> ensure) throws Exception {
    try {
      stopping.countDown();
      RubyThread.stop();
    } finally {
      ensure.run();
    }
  }

  private static FutureTask<Void> onPlainThread(Action<?> body) {
    FutureTask<Void> task = new FutureTask<>(body.asComputation()::compute);
    Thread thread = Thread.ofPlatform().daemon().start(task);
    until(() -> thread.getState() != Thread.State.RUNNABLE);
    return task;
  }

  @Test
  void timedSendsAreCancelled() throws Exception {
    Port<int[]> port = new Port<>();
    ScheduledSend once = port.sendAfter(LONG, new int[1]);
    ScheduledSend ticks = port.sendEvery(Duration.ofNanos(1), new int[1]);
    port.receive();
    port.receive();

    shutDown();

    assertThat(List.of(once.status(), ticks.status())).containsOnly(ScheduledSend.Status.CANCELLED);
    assertThatIllegalStateException().isThrownBy(() -> port.sendAfter(SHORT, new int[1]));
  }

  @Test
  void threadsRactorsAndTasksUnwind() throws Exception {
    CountDownLatch stopping = new CountDownLatch(5);
    AtomicLong ensured = new AtomicLong();
    GlobalLock.create().start(() -> stopThen(stopping, ensured::incrementAndGet));
    GlobalLock.none().start(() -> stopThen(stopping, ensured::incrementAndGet));
    RubyThread.start(() -> Async.run(_ -> stopThen(stopping, ensured::incrementAndGet)));
    Ractor<Object, Void> ractor =
        Ractor.spawn(
            _ -> {
              RubyThread.start(() -> stopThen(stopping, ensured::incrementAndGet));
              stopThen(stopping, ensured::incrementAndGet);
            });
    Port<Exit> exits = new Port<>();
    ractor.monitor(exits);
    stopping.await();

    shutDown();

    assertThat(ensured).hasValue(5);
    assertThat(exits.receive().reason()).isEqualTo(Exit.Reason.STOPPED);
  }

  @Test
  void aFinallyBlockMayWaitUnderATimeLimitButStartsNoThread() throws Exception {
    CountDownLatch stopping = new CountDownLatch(1);
    AtomicInteger finished = new AtomicInteger();
    RubyThread.start(
        () ->
            stopThen(
                stopping,
                () -> {
                  Timeouts.run(LONG, () -> Async.run(_ -> RubyThread.sleep(SHORT)));
                  assertThatIllegalStateException().isThrownBy(() -> RubyThread.start(() -> 1));
                  finished.incrementAndGet();
                }));
    stopping.await();

    shutDown();

    assertThat(finished).hasValue(1);
  }

  @Test
  void aRactorThatFailsWhileItUnwindsIsNotRestarted() throws Exception {
    CountDownLatch stopping = new CountDownLatch(1);
    AtomicLong lives = new AtomicLong();
    Ractor<Object, Void> ractor =
        Ractor.builder()
            .restartOnFailure(100)
            .reportOnException(false)
            .spawn(
                _ -> {
                  lives.incrementAndGet();
                  stopThen(stopping, () -> Integer.parseInt("fails"));
                });
    stopping.await();

    shutDown();

    assertThat(lives).hasValue(1);
    assertThat(ractor.isAlive()).isFalse();
  }

  @Test
  void aPoolCancelsItsJobsAndWakesThoseWhoWaitForThem() throws Exception {
    CountDownLatch stopping = new CountDownLatch(1);
    RactorPool pool = RactorPool.create(1);
    CompletableFuture<Integer> running =
        pool.submit(
            1,
            n -> {
              stopThen(stopping, () -> {});
              return n;
            });
    CompletableFuture<Integer> queued = pool.submit(2, n -> n);
    stopping.await();
    FutureTask<Void> mapping = onPlainThread(() -> pool.map(List.of(3), n -> n));

    shutDown();

    assertThatThrownBy(running::get).isInstanceOf(CancellationException.class);
    assertThatThrownBy(queued::get).isInstanceOf(CancellationException.class);
    assertThatThrownBy(mapping::get)
        .cause()
        .isInstanceOfAny(CancellationException.class, RejectedExecutionException.class);
    assertThat(pool.isClosed()).isTrue();
    pool.close();
  }

  @Test
  void threadsAndRactorsThatKeepStartingOthersAllEnd() throws Exception {
    CountDownLatch started = new CountDownLatch(2_000);
    breedThreads(started);
    breedRactors(started);
    started.await();

    shutDown();

    assertThat(RubyThread.list()).isEmpty();
  }

  private static void breedThreads(CountDownLatch started) {
    started.countDown();
    try {
      RubyThread.start(() -> breedThreads(started));
    } catch (IllegalStateException refusal) {
      assertThat(refusal).hasMessageContaining("shut down");
    }
  }

  private static void breedRactors(CountDownLatch started) {
    started.countDown();
    Ractor.spawn(_ -> breedRactors(started));
  }

  @Test
  void aThreadThatWillNotEndIsNamedAndAnotherCallWaitsAgain() throws Exception {
    Semaphore gate = new Semaphore(0);
    RubyThread<Void> deaf = parked(() -> gate.acquireUninterruptibly());
    deaf.setName("deaf");
    until(gate::hasQueuedThreads);

    assertThatThrownBy(() -> Rubato.shutdown(SHORT))
        .isInstanceOf(TimeoutExpiredException.class)
        .hasMessageContainingAll("1 of its threads", "\"deaf\"", "acquireUninterruptibly");
    until(() -> rubatoThreads().isEmpty());
    assertThat(deaf.isAlive()).isTrue();

    gate.release();
    shutDown();
    assertThat(deaf.isAlive()).isFalse();
  }

  @Test
  void afterwardsNothingStartsAndAnotherCallIsHarmless() throws Exception {
    GlobalLock lock = GlobalLock.create();
    shutDown();

    List<Action<?>> starts =
        List.of(
            () -> lock.run(() -> {}),
            () -> RubyThread.start(() -> {}),
            () -> Ractor.spawn(_ -> {}),
            () -> RactorPool.create(2));
    for (Action<?> start : starts) {
      assertThatIllegalStateException().isThrownBy(start::run).withMessageContaining("shut down");
    }
    shutDown();
    lock.close();
  }

  @Test
  void aPlainThreadsTaskKeepsItsTimedWait() throws Exception {
    ThreadQueue<String> queue = new ThreadQueue<>();
    FutureTask<Void> consumer =
        onPlainThread(
            () -> Async.run(_ -> assertThat(queue.pop(Duration.ofDays(1))).isEqualTo("late")));
    until(() -> queue.numWaiting() == 1);

    shutDown();

    queue.push("late");
    consumer.get();
  }

  @Test
  @SuppressWarnings("LockNotBeforeTry") // Whether it can still unlock is the point.
  void aPlainThreadKeepsItsMutexItsGeneratorAndItsWait() throws Exception {
    Mutex mutex = new Mutex();
    ThreadQueue<String> queue = new ThreadQueue<>();
    FutureTask<Void> consumer = onPlainThread(() -> assertThat(queue.pop()).isEqualTo("late"));
    Generator<Integer> numbers = Generator.of(out -> List.of(1, 2).forEach(out::yield));
    mutex.lock();
    assertThat(numbers.next()).isEqualTo(1);

    shutDown();
    System.gc();

    mutex.unlock();
    assertThat(numbers.next()).isEqualTo(2);
    queue.push("late");
    consumer.get();
    assertThatThrownBy(() -> Timeouts.run(SHORT, queue::pop))
        .isInstanceOf(TimeoutExpiredException.class);
    until(() -> rubatoThreads().isEmpty());
  }

  @Test
  void aTimeLimitOfAPlainThreadExpires() throws Exception {
    CountDownLatch stopping = new CountDownLatch(1);
    FutureTask<Void> limited =
        onPlainThread(() -> Timeouts.run(LONG, () -> stopThen(stopping, () -> {})));
    stopping.await();

    shutDown();

    assertThatThrownBy(limited::get).hasCauseInstanceOf(TimeoutExpiredException.class);
  }

  @Test
  void aCallThatCannotWorkIsRefusedAndChangesNothing() throws Exception {
    GlobalLock lock = GlobalLock.create();

    assertThatIllegalStateException()
        .isThrownBy(() -> lock.run(() -> Rubato.shutdown(LONG)))
        .withMessageContaining("plain Java thread");
    assertThatIllegalStateException().isThrownBy(() -> Async.run(_ -> Rubato.shutdown(LONG)));
    assertThatIllegalArgumentException().isThrownBy(() -> Rubato.shutdown(Duration.ofSeconds(-1)));

    assertThat(lock.call(() -> 1)).isEqualTo(1);
  }
}
