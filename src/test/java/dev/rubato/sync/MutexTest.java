package dev.rubato.sync;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.function.Action;
import dev.rubato.testing.Caller;
import dev.rubato.testing.Exclusion;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@SuppressWarnings({"LockNotBeforeTry", "WaitNotInLoop"}) // The tests take the steps one by one.
class MutexTest {
  private final Mutex mutex = new Mutex();

  @Test
  void excludesEveryKindOfThreadFromEveryOther() throws Exception {
    Exclusion section = new Exclusion();
    List<Future<Void>> threads = new ArrayList<>();
    for (Caller caller : Caller.values()) {
      threads.add(caller.start(() -> visit(section, LONG)));
      threads.add(caller.start(() -> visit(section, Duration.ofNanos(500))));
    }
    for (Future<Void> thread : threads) {
      thread.get();
    }
    assertThat(section.overlaps()).isZero();
    assertThat(section.visits()).isEqualTo(8 * 3_000);
    assertThat(mutex.numWaiting()).isZero();
  }

  private void visit(Exclusion section, Duration patience) throws InterruptedException {
    for (int visits = 0; visits < 3_000; ) {
      if (mutex.tryLock(patience)) {
        section.visit();
        if (++visits % 50 == 0) {
          RubyThread.pass();
        }
        mutex.unlock();
      }
    }
  }

  @Test
  void synchronizeKeepsTheCheckedExceptionsType() {
    try {
      mutex.synchronize(
          () -> {
            throw new IOException("inside");
          });
    } catch (IOException e) {
      assertThat(e).hasMessage("inside");
    }
    assertThat(mutex.isLocked()).isFalse();
  }

  @Test
  void lockOutlastsAnInterruptAndKeepsIt() throws Exception {
    mutex.lock();
    FutureTask<Boolean> task = new FutureTask<>(() -> mutex.synchronize(Thread::interrupted));
    Thread waiter = Thread.ofPlatform().start(task);
    until(() -> mutex.numWaiting() == 1);
    waiter.interrupt();
    until(() -> !waiter.isInterrupted());
    assertThat(task).isNotDone();
    mutex.unlock();
    assertThat(task.get()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void timedAndInterruptibleWaitsGiveUp(Caller caller) throws Throwable {
    mutex.lock();
    caller.run(
        () -> {
          assertThat(mutex.tryLock(SHORT)).isFalse();
          Thread.currentThread().interrupt();
          assertThatThrownBy(mutex::lockInterruptibly).isInstanceOf(InterruptedException.class);
        });
    assertThat(mutex.numWaiting()).isZero();
  }

  @Test
  void aHolderThatAlwaysLocksAgainDoesNotStarveAWaiter() throws Exception {
    AtomicInteger turns = new AtomicInteger();
    RubyThread<Void> greedy =
        parked(
            () -> {
              while (true) {
                mutex.synchronize(() -> Thread.sleep(2));
                turns.incrementAndGet();
              }
            });
    RubyThread<Integer> passedOver =
        RubyThread.start(
            () -> {
              int before = turns.get();
              return mutex.synchronize(() -> turns.get() - before);
            });
    assertThat(passedOver.value()).isLessThanOrEqualTo(4);
    greedy.kill();
  }

  @Test
  void aWaiterOfTheSameLockRunsAfterAnUnlockHoweverTheHolderGoesOn() throws Exception {
    List<Action<RuntimeException>> waysToGoOn =
        List.of(
            RubyThread::pass, GlobalLock::checkpoint, () -> GlobalLock.without(Thread::onSpinWait));
    for (Action<RuntimeException> goOn : waysToGoOn) {
      AtomicBoolean served = new AtomicBoolean();
      GlobalLock.create(Duration.ofMillis(1))
          .run(
              () -> {
                mutex.synchronize(() -> parked(() -> mutex.synchronize(() -> served.set(true))));
                while (!served.get()) {
                  goOn.run();
                }
              });
      assertThat(served).isTrue();
    }
    assertThat(
            GlobalLock.closedWorld()
                .call(
                    () ->
                        mutex
                            .synchronize(() -> parked(() -> mutex.synchronize(() -> "served")))
                            .value()))
        .isEqualTo("served");
  }

  @Test
  void aWaiterThatIsKilledPassesItsTurnOn() throws Exception {
    mutex.lock();
    RubyThread<Void> first = parked(() -> mutex.synchronize(() -> {}));
    RubyThread<String> second = parked(() -> mutex.synchronize(() -> "acquired"));
    first.kill();
    mutex.unlock();
    assertThat(second.value()).isEqualTo("acquired");
  }

  @Test
  void aThreadThatUnlocksOutOfOrderStillReleasesTheRestAtItsEnd() throws Exception {
    List<Mutex> three = List.of(new Mutex(), new Mutex(), new Mutex());
    RubyThread.start(
            () -> {
              three.forEach(Mutex::lock);
              three.get(1).unlock();
            })
        .join();
    assertThat(three).noneMatch(Mutex::isLocked);
  }

  @Test
  void aConditionReleasesTheMutexUntilSignalledOrTimedOut() throws Exception {
    Condition condition = mutex.newCondition();
    assertThatThrownBy(condition::await).isInstanceOf(IllegalMonitorStateException.class);
    assertThat(mutex.synchronize(() -> condition.awaitNanos(SHORT.toNanos()))).isNotPositive();
    RubyThread<Boolean> waiter =
        parked(() -> mutex.synchronize(() -> condition.await(1, TimeUnit.DAYS) && mutex.isOwned()));
    mutex.synchronize(condition::signal);
    assertThat(waiter.value()).isTrue();
  }
}
