package dev.rubato;

import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.settled;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rubato.error.DeadlockException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Action;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.sync.ConditionVariable;
import dev.rubato.sync.Monitor;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.SizedQueue;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.Caller;
import dev.rubato.testing.OnRubyThread;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(OnRubyThread.class)
@SuppressWarnings("LockNotBeforeTry") // The threads' ends release the locks.
class DeadlockTest {
  private final Mutex first = new Mutex();
  private final Monitor second = new Monitor();

  @Test
  void aCycleOfLocksAndAJoinNamesEachThreadAndWhatItWaitsFor() throws Exception {
    RubyThread.current().setName("main");
    first.lock();
    RubyThread<Void> a = parked(() -> second.synchronize(() -> first.synchronize(() -> {})));
    a.setName("a");
    RubyThread<Void> b = parked(() -> second.synchronize(() -> {}));
    b.setName("b");
    assertThatThrownBy(b::join)
        .isInstanceOf(DeadlockException.class)
        .hasMessageContainingAll(
            "\"main\" waits for the end of \"b\"",
            "\"b\" waits for a Monitor held by \"a\"",
            "\"a\" waits for a Mutex held by \"main\"");
    first.unlock();
    b.join();
  }

  @ParameterizedTest
  @EnumSource
  void twoThreadsThatCrossTheirLocksNeverHang(Caller caller) throws Exception {
    for (int round = 0; round < 200; round++) {
      CountDownLatch holding = new CountDownLatch(2);
      List<Mutex> locks = List.of(new Mutex(), new Mutex());
      List<Future<Boolean>> sides = new ArrayList<>();
      for (List<Mutex> order : List.of(locks, locks.reversed())) {
        Action<?> cross =
            () -> {
              holding.countDown();
              holding.await();
              order.getLast().synchronize(() -> {});
            };
        sides.add(
            caller.start(
                () ->
                    catchThrowable(() -> order.getFirst().synchronize(cross))
                        instanceof DeadlockException));
      }
      assertThat(List.of(sides.get(0).get(), sides.get(1).get())).contains(true);
    }
  }

  @Test
  void aCycleThatAKillOrATimeLimitWillBreakIsNoDeadlock() throws Exception {
    first.lock();
    RubyThread<Void> killed = parked(first::lock);
    killed.kill();
    killed.join();
    assertThat(parked(() -> first.tryLock(SHORT)).value()).isFalse();
    assertThatThrownBy(parked(() -> Timeouts.run(SHORT, first::lock))::join)
        .isInstanceOf(TimeoutExpiredException.class);
  }

  @Test
  void aCycleThatAConditionsRelockClosesFailsAnotherThread() throws Exception {
    ConditionVariable variable = new ConditionVariable();
    RubyThread<Void> waiter = parked(() -> first.synchronize(() -> variable.await(first)));
    first.lock();
    variable.signal();
    assertThatThrownBy(waiter::join).isInstanceOf(DeadlockException.class);
    first.unlock();
    waiter.join();
  }

  @Test
  void inAClosedWorldAProducerWithoutAConsumerAndItsJoinerAreBothNamed() {
    SizedQueue<Integer> queue = new SizedQueue<>(1);
    assertThatThrownBy(
            () ->
                GlobalLock.closedWorld()
                    .run(
                        () -> {
                          RubyThread.current().setName("main");
                          RubyThread.start(() -> queue.pop());
                          RubyThread<Void> producer =
                              RubyThread.start(
                                  () -> {
                                    for (int i = 0; i < 3; i++) {
                                      queue.push(i);
                                    }
                                  });
                          producer.setName("producer");
                          producer.join();
                        }))
        .isInstanceOf(DeadlockException.class)
        .hasMessageContainingAll(
            "\"main\" waits for the end of \"producer\"",
            "\"producer\" waits for room in a full SizedQueue");
    queue.clear();
  }

  @Test
  void aClosedWorldIsJudgedOnlyWhileSomeoneOutsideWaitsForIt() throws Exception {
    GlobalLock lock = GlobalLock.closedWorld();
    ThreadQueue<String> queue = new ThreadQueue<>();
    RubyThread<String> served = settled(lock.start(() -> queue.pop()));
    RubyThread<String> starved = settled(lock.start(() -> queue.pop()));
    starved.setReportOnException(false);
    lock.start(() -> queue.push("item"));
    assertThat(served.value()).isEqualTo("item");
    assertThatThrownBy(starved::value).isInstanceOf(DeadlockException.class);
  }

  @Test
  void stackDumpsCauseNoFalseDeadlockInAClosedWorld() throws Exception {
    ThreadQueue<Integer> there = new ThreadQueue<>();
    ThreadQueue<Integer> back = new ThreadQueue<>();

    GlobalLock.closedWorld()
        .run(
            () -> {
              Thread self = Thread.currentThread();
              Future<Void> dumps =
                  Caller.PLATFORM_THREAD.start(
                      () -> IntStream.range(0, 3_000).forEach(_ -> self.getStackTrace()));
              RubyThread.start(
                  () -> {
                    for (Integer ball = there.pop(); ball != null; ball = there.pop()) {
                      back.push(ball);
                    }
                  });
              for (int ball = 0; !dumps.isDone(); ball++) {
                there.push(ball);
                assertThat(back.pop()).isEqualTo(ball);
              }
              there.close();
            });
  }

  @Test
  void aClosedWorldMayStillWaitForIoAndForRactors() throws Exception {
    int answer =
        GlobalLock.closedWorld()
            .call(
                () -> {
                  RubyThread.start(() -> Thread.sleep(SHORT)).join();
                  Port<Integer> port = new Port<>();
                  Ractor.spawn(
                      _ -> {
                        Thread.sleep(10);
                        port.send(42);
                      });
                  return port.receive();
                });
    assertThat(answer).isEqualTo(42);
  }
}
