package dev.rubato;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.THROWABLE;

import dev.rubato.function.Action;
import dev.rubato.ractor.Ractor;
import dev.rubato.sync.ConditionVariable;
import dev.rubato.sync.Mutex;
import dev.rubato.testing.OnRubyThread;
import dev.rubato.testing.Waits;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What a thread is given when it starts, what it shows, and what it lets go of. */
@ExtendWith(OnRubyThread.class)
class ThreadStateTest {
  @Test
  void renamingAThreadRenamesItsJavaThread() {
    RubyThread.current().setName("reporter");
    assertThat(Thread.currentThread().getName()).isEqualTo("reporter");
  }

  @Test
  void aRactorGetsItsStartersContextClassLoader() throws Exception {
    Thread.currentThread().setContextClassLoader(new ClassLoader("web app", null) {});
    Ractor<Void, String> ractor =
        Ractor.start(_ -> Thread.currentThread().getContextClassLoader().getName());
    assertThat(ractor.value()).isEqualTo("web app");
  }

  @Test
  void aThreadThatComputesOutsideTheLockCountsAsSleeping() {
    RubyThread<?> self = RubyThread.current();
    assertThat(GlobalLock.without(self::status)).isEqualTo(RubyThread.Status.SLEEPING);
    assertThat(self.status()).isEqualTo(RubyThread.Status.RUNNING);
  }

  @Test
  void theEndOfAnInnerWithoutLeavesTheThreadOutsideTheLock() {
    RubyThread<?> self = RubyThread.current();
    RubyThread.Status status =
        GlobalLock.without(
            () -> {
              GlobalLock.without(() -> {});
              return self.status();
            });
    assertThat(status).isEqualTo(RubyThread.Status.SLEEPING);
  }

  @Test
  void sleepingForZeroLetsOtherThreadsRun() throws Exception {
    RubyThread<String> other = RubyThread.start(() -> "ran");
    while (other.isAlive()) {
      RubyThread.sleep(Duration.ZERO);
    }
    assertThat(other.value()).isEqualTo("ran");
  }

  @Test
  @SuppressWarnings("WaitNotInLoop") // How this one wait ends is the point.
  void anEarlierWakeUpDoesNotEndAWaitOnACondition() throws Exception {
    Mutex mutex = new Mutex();
    RubyThread.current().wakeup();
    assertThat(mutex.synchronize(() -> new ConditionVariable().await(mutex, SHORT))).isFalse();
  }

  @Test
  void aTimedJoinOfAClosedWorldsThreadRunsOut() throws Exception {
    RubyThread<Void> sleeper = GlobalLock.closedWorld().start(() -> RubyThread.sleep(LONG));
    assertThat(sleeper.join(SHORT)).isFalse();
    sleeper.kill();
  }

  @Test
  void aHandlersOwnFailureIsAttachedToTheThreads() {
    IllegalStateException failure = new IllegalStateException("body");
    Action<RuntimeException> failing =
        () -> {
          Thread.currentThread()
              .setUncaughtExceptionHandler(
                  (_, _) -> {
                    throw new UnsupportedOperationException("handler");
                  });
          throw failure;
        };
    assertThatThrownBy(RubyThread.start(failing)::join).isSameAs(failure);
    assertThat(failure.getSuppressed()).singleElement(THROWABLE).hasRootCauseMessage("handler");
  }

  @Test
  void aJoinThatRanOutDoesNotKeepTheJoinerAlive() throws Exception {
    RubyThread<?> main = RubyThread.current();
    assertCollectedAfter(() -> main.join(SHORT));
  }

  @Test
  void aTimeoutThatIsOverDoesNotKeepItsThreadAlive() throws Exception {
    assertCollectedAfter(() -> Timeouts.call(LONG, () -> "in time"));
  }

  private static void assertCollectedAfter(Callable<?> body) throws Exception {
    FutureTask<?> task = new FutureTask<>(body);
    Reference<Thread> thread = new WeakReference<>(Thread.ofPlatform().daemon().start(task));
    task.get();
    until(
        () -> {
          System.gc();
          return thread.refersTo(null);
        });
  }

  @Test
  void aSleepWithoutALimitLastsUntilAWakeup() throws Exception {
    RubyThread<Void> sleeper = Waits.parked(() -> RubyThread.sleep());
    assertThat(sleeper.status()).isEqualTo(RubyThread.Status.SLEEPING);
    sleeper.wakeup();
    assertThat(sleeper.join(Waits.LONG)).isTrue();
  }
}
