package dev.rubato.embedding;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.quiet;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.GlobalLock;
import dev.rubato.Rubato;
import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.RactorFailedException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Fiber;
import dev.rubato.function.Action;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.RactorPool;
import dev.rubato.sharing.Owned;
import dev.rubato.sync.ConditionVariable;
import dev.rubato.sync.Monitor;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.SizedQueue;
import dev.rubato.sync.ThreadQueue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The first JVM only interprets, and the second compiles early. */
@InFreshJvm({
  StackOverflowTest.CHEAP_OVERFLOWS + " -Xint",
  StackOverflowTest.CHEAP_OVERFLOWS + " -XX:CompileThresholdScaling=0.02 -Drounds=30"
})
class StackOverflowTest {
  /** With reserved pages, the JVM would search the whole stack at each of the many overflows. */
  static final String CHEAP_OVERFLOWS =
      "-Xss300k -XX:MaxJavaStackTraceDepth=16 -XX:StackReservedPages=0";

  /** Where in the stack a scenario performs its one operation. */
  private interface Place {
    void run(Action<?> operation) throws Exception;
  }

  private interface Scenario {
    void run(Place place) throws Exception;
  }

  private static final List<Scenario> SCENARIOS =
      List.of(
          StackOverflowTest::pushToAWaiter,
          StackOverflowTest::popForAWaiter,
          StackOverflowTest::waitForAnItem,
          StackOverflowTest::closeOnAWaiter,
          StackOverflowTest::contendForAMutex,
          StackOverflowTest::waitInAMonitor,
          StackOverflowTest::signal,
          StackOverflowTest::passAndLeaveTheLock,
          StackOverflowTest::resumeAFiber,
          StackOverflowTest::startAndJoin,
          StackOverflowTest::kill,
          StackOverflowTest::timeOut,
          StackOverflowTest::runTasks,
          StackOverflowTest::sendToARactor,
          StackOverflowTest::moveABox,
          StackOverflowTest::startARactor,
          StackOverflowTest::submitAJob,
          StackOverflowTest::askAndAnswer);

  /** Overflows, and then tries the operation in each frame on the way back until it has room. */
  @SuppressWarnings("InfiniteRecursion") // That is the point.
  private static void atTheBrink(Action<?> operation) throws Exception {
    try {
      atTheBrink(operation);
    } catch (StackOverflowError noRoom) {
      operation.run();
    }
  }

  @Test
  void anOperationAtAnyDepthHappensWhollyOrNotAtAll() throws Exception {
    for (int round = Integer.getInteger("rounds", 0); round > 0; round--) {
      GlobalLock.create().run(() -> runAll(Action::run));
    }
    GlobalLock.create().run(() -> runAll(StackOverflowTest::atTheBrink));
    runAll(StackOverflowTest::atTheBrink);

    Rubato.shutdown(Duration.ofSeconds(30)); // Which shows that no thread was left half started.
  }

  private static void runAll(Place place) throws Exception {
    for (Scenario scenario : SCENARIOS) {
      scenario.run(place);
    }
  }

  private static void pushToAWaiter(Place place) throws Exception {
    ThreadQueue<Integer> queue = new ThreadQueue<>();
    RubyThread<Integer> consumer = parked(() -> queue.pop());
    place.run(() -> queue.push(1));
    assertThat(consumer.value()).isEqualTo(1);
    assertThat(queue).isEmpty();
  }

  private static void popForAWaiter(Place place) throws Exception {
    SizedQueue<Integer> queue = new SizedQueue<>(1);
    queue.push(1);
    RubyThread<Void> producer = parked(() -> queue.push(2));
    place.run(queue::pop);
    producer.join();
    assertThat(queue).containsExactly(2);
  }

  private static void waitForAnItem(Place place) throws Exception {
    ThreadQueue<Integer> queue = new ThreadQueue<>();
    RubyThread.start(
        () -> {
          until(() -> queue.numWaiting() > 0);
          queue.push(1);
          queue.push(2);
        });
    place.run(() -> queue.pop(LONG));
    assertThat(queue.pop()).isEqualTo(2);
  }

  private static void closeOnAWaiter(Place place) throws Exception {
    ThreadQueue<Integer> queue = new ThreadQueue<>();
    RubyThread<Integer> consumer = parked(() -> queue.pop());
    place.run(queue::close);
    assertThat(consumer.value()).isNull();
  }

  private static void contendForAMutex(Place place) throws Exception {
    Mutex mutex = new Mutex();
    // The rival may slip in between two attempts, if the first overflows with the mutex held.
    AtomicBoolean rivalIsDone = new AtomicBoolean();
    Action<InterruptedException> holdUntilWanted =
        () -> {
          while (mutex.numWaiting() == 0 && !rivalIsDone.get()) {
            RubyThread.sleep(Duration.ofNanos(100_000)); // The JDK's own waits fail at the brink.
          }
        };
    RubyThread<Void> rival =
        RubyThread.start(
            () -> {
              mutex.synchronize(holdUntilWanted);
              until(mutex::isLocked);
              mutex.synchronize(() -> rivalIsDone.set(true));
            });
    until(mutex::isLocked);
    place.run(() -> mutex.synchronize(holdUntilWanted));
    rival.join();
    assertThat(mutex.isLocked()).isFalse();
  }

  private static void waitInAMonitor(Place place) throws Exception {
    Monitor monitor = new Monitor();
    Monitor.Condition condition = monitor.newCondition();
    RubyThread<Void> signaller =
        RubyThread.start(
            () -> {
              until(() -> condition.numWaiting() > 0);
              monitor.synchronize(condition::signal);
            });
    place.run(() -> monitor.synchronize(() -> monitor.synchronize(() -> condition.await())));
    signaller.join();
    assertThat(monitor.isLocked()).isFalse();
  }

  private static void signal(Place place) throws Exception {
    Mutex mutex = new Mutex();
    ConditionVariable variable = new ConditionVariable();
    RubyThread<Void> waiter =
        RubyThread.start(() -> mutex.synchronize(() -> variable.await(mutex)));
    until(() -> variable.numWaiting() > 0);
    place.run(variable::broadcast);
    waiter.join();
  }

  private static void passAndLeaveTheLock(Place place) throws Exception {
    for (Action<?> step :
        List.<Action<?>>of(
            RubyThread::pass,
            () -> GlobalLock.without(() -> {}),
            () -> RubyThread.sleep(Duration.ofNanos(100_000)))) {
      RubyThread<Integer> rival = RubyThread.start(() -> 1);
      place.run(step);
      assertThat(rival.value()).isEqualTo(1);
    }
  }

  private static void resumeAFiber(Place place) throws Exception {
    Fiber<Integer, Integer> fiber =
        Fiber.create(
            (self, _) -> {
              place.run(() -> self.yield(1));
              self.yield(2);
              return 3;
            });
    place.run(() -> fiber.resume(0));
    place.run(() -> fiber.resume(0));
    assertThat(fiber.resume(0)).isEqualTo(3);
  }

  private static void startAndJoin(Place place) throws Exception {
    AtomicInteger runs = new AtomicInteger();
    try (GlobalLock lock = GlobalLock.create()) {
      place.run(() -> lock.start(() -> runs.incrementAndGet()));
      RubyThread<Void> sleeper = lock.start(() -> RubyThread.sleep(Duration.ofMillis(1)));
      place.run(sleeper::join);
    }
    assertThat(runs).hasValue(1);
  }

  private static void kill(Place place) throws Exception {
    RubyThread<Void> victim = parked(() -> Thread.sleep(LONG));
    place.run(victim::kill);
    victim.join();
  }

  private static void timeOut(Place place) throws Exception {
    place.run(() -> Timeouts.run(LONG, () -> {}));
    assertThatThrownBy(() -> place.run(() -> Timeouts.run(SHORT, () -> RubyThread.sleep(LONG))))
        .isInstanceOf(TimeoutExpiredException.class);
    assertThat(Thread.interrupted()).isFalse();
  }

  private static void runTasks(Place place) throws Exception {
    AtomicInteger runs = new AtomicInteger();
    Action<?> job =
        () -> {
          RubyThread.sleep(Duration.ZERO);
          runs.incrementAndGet();
        };
    place.run(() -> Async.run(task -> place.run(() -> task.spawn(job))));
    assertThat(runs).hasValue(1);
  }

  private static void sendToARactor(Place place) throws Exception {
    Port<Object> replies = new Port<>();
    Ractor<Object, Void> echo =
        Ractor.spawn(
            inbox -> {
              for (Object message : inbox) {
                replies.send(message);
              }
            });
    echo.send(new int[0]);
    place.run(() -> echo.send(new int[] {1}));
    place.run(() -> Ractor.select(replies, echo));
    echo.send("last");
    assertThat(replies.receive()).isEqualTo(new int[] {1});
    assertThat(replies.receive()).isEqualTo("last");
    place.run(echo::stop);
    echo.join();
  }

  private static void moveABox(Place place) throws Exception {
    Port<Owned<int[]>> port = new Port<>();
    Owned<int[]> box = Owned.create(() -> new int[1]);
    place.run(() -> box.update(cell -> cell[0] = 1));
    place.run(() -> port.send(box));
    assertThat(box.isMoved()).isTrue();
    assertThat(port.receive().take()).containsExactly(1);
  }

  private static void startARactor(Place place) throws Exception {
    Port<Integer> results = new Port<>();
    Ractor.Body<Object, Boolean> body = _ -> results.trySend(1);
    Ractor.start(body).join();
    Ractor<?, ?>[] second = new Ractor<?, ?>[1];
    place.run(() -> second[0] = Ractor.start(body));
    second[0].join();
    results.finish();
    assertThat(results).containsExactly(1, 1);
  }

  private static void askAndAnswer(Place place) throws Exception {
    Port<Port<Integer>> requests = new Port<>();
    Function<Port<Integer>, Port<Integer>> request = reply -> reply;
    List<CompletableFuture<Integer>> futures = new ArrayList<>(1);
    Action<?> ask = () -> futures.add(requests.askAsync(request, LONG));
    for (Place where : List.<Place>of(Action::run, place)) {
      where.run(ask);
      Future<Integer> stage = futures.removeFirst().thenApply(n -> n + 1);
      Port<Integer> reply = requests.receive();
      where.run(() -> reply.send(1));
      assertThat(stage.get()).isEqualTo(2);
    }
    requests.finish();
    assertThat(requests).isEmpty();
  }

  private static void submitAJob(Place place) throws Exception {
    Port<Integer> results = new Port<>();
    RactorPool.Job<Integer, Boolean> job = results::trySend;
    List<Future<Boolean>> futures = new ArrayList<>(1);
    try (RactorPool pool = RactorPool.create(1)) {
      pool.submit(1, job).get();
      place.run(() -> futures.add(pool.submit(2, job)));
      // An overflow may end the wait for the results, as a raise may, after the job has run.
      place.run(() -> pool.map(List.of(3), n -> n));
    }
    results.finish();
    assertThat(results).containsExactly(1, 2);
    assertThat(futures.getFirst().get()).isTrue();
  }

  @SuppressWarnings("InfiniteRecursion") // That is the point.
  private static int recurse() {
    return recurse() + 1;
  }

  private static void recurseIn(Monitor monitor, ThreadQueue<Integer> queue) throws Exception {
    queue.push(1);
    queue.pop();
    monitor.synchronize(() -> recurseIn(monitor, queue));
  }

  @Test
  void anOverflowEndsOnlyItsThreadFiberRactorOrJob() throws Exception {
    Monitor monitor = new Monitor();
    RubyThread<Integer> thread =
        quiet(
            () -> {
              assertThatThrownBy(() -> recurseIn(monitor, new ThreadQueue<>()))
                  .isInstanceOf(StackOverflowError.class);
              assertThat(monitor.isLocked()).isFalse();
              return recurse();
            });
    assertThatThrownBy(thread::value).isInstanceOf(StackOverflowError.class);
    assertThatThrownBy(() -> Fiber.<Integer, Integer>create((_, _) -> recurse()).resume(0))
        .isInstanceOf(StackOverflowError.class);
    assertThatThrownBy(() -> Async.call(task -> task.async(_ -> recurse()).value()))
        .isInstanceOf(StackOverflowError.class);
    assertThatThrownBy(Ractor.builder().reportOnException(false).start(_ -> recurse())::value)
        .isInstanceOf(RactorFailedException.class)
        .hasCauseInstanceOf(StackOverflowError.class);
    try (RactorPool pool = RactorPool.create(1)) {
      assertThatThrownBy(pool.submit(0, _ -> recurse())::get)
          .hasCauseInstanceOf(StackOverflowError.class);
      assertThat(pool.map(List.of(1), n -> n + 1)).containsExactly(2);
    }
    assertThat(RubyThread.start(() -> 1).value()).isEqualTo(1);
  }
}
