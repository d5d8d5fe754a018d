package dev.rubato;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.quiet;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.fiber.Fiber;
import dev.rubato.function.Action;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.SizedQueue;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.Caller;
import dev.rubato.testing.ChildJvm;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Raises, kills and timeouts that meet code which knows nothing of Rubato. */
class InterruptionTest {
  private final IllegalStateException poke = new IllegalStateException("poke");

  @Test
  void aRaiseEndsAJdkWaitAndIsThrownWithTheJdksExceptionAttached() {
    RubyThread<Void> sleeper = parked(() -> Thread.sleep(LONG));
    sleeper.raise(poke);
    assertThatThrownBy(sleeper::join).isSameAs(poke);
    assertThat(poke.getSuppressed()).singleElement().isInstanceOf(InterruptedException.class);
  }

  @Test
  void aKilledThreadCanStillPushFromFinallyAfterASleepOrARead() throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket server = new ServerSocket(0, 1, loopback);
        Socket client = new Socket(loopback, server.getLocalPort())) {
      for (Action<?> wait :
          List.<Action<?>>of(() -> Thread.sleep(LONG), () -> client.getInputStream().read())) {
        SizedQueue<String> farewells = new SizedQueue<>(1);
        RubyThread<Void> thread =
            parked(
                () -> {
                  try {
                    wait.run();
                  } finally {
                    farewells.push("cleaned up");
                  }
                });
        thread.kill();
        thread.join();
        assertThat(farewells).containsExactly("cleaned up");
      }
      assertThat(client.isClosed())
          .as("the JDK closes a socket whose read is interrupted")
          .isTrue();
    }
  }

  @Test
  void swallowingTheInterruptDoesNotSwallowTheKill() throws Exception {
    ThreadQueue<String> queue = new ThreadQueue<>();
    RubyThread<Void> thread =
        parked(
            () -> {
              assertThatThrownBy(() -> Thread.sleep(LONG)).isInstanceOf(InterruptedException.class);
              while (queue.poll() == null) {
                Thread.onSpinWait();
              }
            });
    thread.kill();
    assertThat(thread.join(LONG)).isTrue();
  }

  @Test
  void aWaitThatIgnoresInterruptsEndsFirstAndTheRaiseFollows() {
    CompletableFuture<String> future = new CompletableFuture<>();
    RubyThread<Void> thread =
        parked(
            () -> {
              future.join();
              GlobalLock.checkpoint();
            });
    thread.raise(poke);
    assertThat(thread.isAlive()).isTrue();
    future.complete("late");
    assertThatThrownBy(thread::value).isSameAs(poke);
  }

  @ParameterizedTest
  @EnumSource
  void aTimeoutEndsAJdkWaitAndLeavesNoInterrupt(Caller caller) throws Throwable {
    caller.run(
        () -> {
          Throwable thrown = catchThrowable(() -> Timeouts.run(SHORT, () -> Thread.sleep(LONG)));
          assertThat(thrown).isInstanceOf(TimeoutExpiredException.class);
          assertThat(thrown.getSuppressed()).hasOnlyElementsOfType(InterruptedException.class);
          assertThatThrownBy(
                  () -> Timeouts.call(SHORT, () -> catchThrowable(() -> Thread.sleep(LONG))))
              .isInstanceOf(TimeoutExpiredException.class);
          assertThat(Thread.interrupted()).isFalse();
        });
  }

  @ParameterizedTest
  @EnumSource
  void aTimeoutThatRacesTheEndOfItsBodyNeverFiresAfterwards(Caller caller) throws Throwable {
    caller.run(
        () -> {
          int returned = 0;
          for (int i = 0; i < 1_000; i++) {
            Duration limit = i == 500 ? LONG : Duration.ofNanos(1 + i % 40 * 10_000L);
            try {
              Timeouts.run(limit, () -> LockSupport.parkNanos(50_000));
              returned++;
            } catch (TimeoutExpiredException _) {
              // Either side may win.
            }
            GlobalLock.checkpoint();
            assertThat(Thread.interrupted()).isFalse();
          }
          assertThat(returned).isPositive();
        });
  }

  @ParameterizedTest
  @EnumSource
  void aTimeoutThatRacesAPopNeverLosesTheItem(Caller caller) throws Throwable {
    SizedQueue<Integer> queue = new SizedQueue<>(1);
    Future<Void> producer =
        Caller.PLATFORM_THREAD.start(
            () -> {
              for (int i = 0; i < 2_000; i++) {
                LockSupport.parkNanos(i % 7 * 10_000L);
                queue.push(i);
              }
            });
    caller.run(
        () -> {
          for (int expected = 0; expected < 2_000; ) {
            try {
              Integer item = Timeouts.call(Duration.ofNanos(60_000), () -> queue.pop());
              assertThat(item).isEqualTo(expected++);
            } catch (TimeoutExpiredException _) {
              // The item must still be there.
            }
          }
        });
    producer.get();
  }

  @Test
  @SuppressWarnings("LockNotBeforeTry") // Who holds it at the end is the point.
  void aLateBodyThatGotAJdkLockKeepsItsResult() throws Exception {
    ReentrantLock lock = new ReentrantLock();
    lock.lock();
    RubyThread<Boolean> thread =
        quiet(
            () -> {
              Timeouts.run(SHORT, lock::lock);
              return lock.isHeldByCurrentThread();
            });
    until(thread::hasPendingInterrupt);
    lock.unlock();
    assertThat(thread.value()).isTrue();
  }

  @Test
  @SuppressWarnings("LockNotBeforeTry") // The holder's end releases it.
  void aTimeoutLeavesARealInterruptSet() throws Exception {
    Mutex mutex = new Mutex();
    RubyThread<Void> holder = parked(() -> mutex.synchronize(() -> RubyThread.stop()));
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> Timeouts.run(SHORT, mutex::lock))
        .isInstanceOf(TimeoutExpiredException.class);
    assertThat(Thread.interrupted()).isTrue();
    holder.kill();
  }

  @Test
  void aTimeoutThatMeetsAFiberSwitchDoesNotInterruptTheFibersCleanup() {
    for (int round = 0; round < 50; round++) {
      AtomicReference<Throwable> inCleanup = new AtomicReference<>();
      Fiber<Void, Void> fiber =
          Fiber.create(
              (self, _) -> {
                try {
                  while (true) {
                    self.yield(null);
                  }
                } finally {
                  inCleanup.set(catchThrowable(() -> Thread.sleep(1)));
                }
              });
      Action<RuntimeException> forever =
          () -> {
            while (true) {
              fiber.resume(null);
            }
          };
      assertThatThrownBy(() -> Timeouts.run(Duration.ofMillis(1), forever))
          .isInstanceOf(TimeoutExpiredException.class);
      assertThat(inCleanup).hasNullValue();
      assertThat(Thread.interrupted()).isFalse();
    }
  }

  @Test
  void aNotificationThatBeatsARaiseKeepsTheItem() throws Exception {
    Queue<String> items = new ArrayDeque<>();
    GlobalLock.create(LONG)
        .run(
            () -> {
              RubyThread<String> consumer =
                  parked(
                      () -> {
                        synchronized (items) {
                          while (items.isEmpty()) {
                            items.wait();
                          }
                          return items.remove();
                        }
                      });
              consumer.raise(poke);
              synchronized (items) {
                items.add("item");
                items.notifyAll();
              }
              if (catchThrowable(consumer::join) == null) {
                items.add(consumer.value());
              }
            });
    assertThat(items).containsExactly("item");
  }

  @Test
  void aSleepThatPutsTheInterruptBackDoesNotHideARaise() {
    Action<RuntimeException> politeSleep =
        () -> {
          try {
            Thread.sleep(LONG);
          } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
          }
        };
    RubyThread<Void> thread = parked(politeSleep);
    thread.raise(poke);
    assertThatThrownBy(thread::join).isSameAs(poke);
  }

  @Test
  void aTimeoutReachesTheFiberThatItsBodyResumed() {
    Fiber<Void, Void> fiber =
        Fiber.create(
            (_, _) -> {
              Thread.sleep(LONG);
              return null;
            });
    assertThatThrownBy(() -> Timeouts.call(SHORT, () -> fiber.resume(null)))
        .isInstanceOf(TimeoutExpiredException.class);
    assertThat(Thread.interrupted()).isFalse();
  }

  @Test
  void aSuspendedFibersTimeoutWaitsForThatFiber() throws Exception {
    Fiber<Void, Void> fiber =
        Fiber.create(
            (self, _) -> {
              Timeouts.run(
                  SHORT,
                  () -> {
                    // The mask is this fiber's alone. It gets it to the yield, however late.
                    RubyThread.handleInterrupt(
                        Throwable.class, RubyThread.Timing.NEVER, () -> self.yield(null));
                    RubyThread.stop();
                  });
              return null;
            });
    fiber.resume(null);
    RubyThread.sleep(SHORT.multipliedBy(10));
    assertThatThrownBy(() -> fiber.resume(null)).isInstanceOf(TimeoutExpiredException.class);
  }

  @Test
  void aHigherPriorityLengthensTheTimeslice() throws Exception {
    Duration timeslice = Duration.ofMillis(10);
    Duration held =
        GlobalLock.create(timeslice)
            .call(
                () -> {
                  RubyThread.current().setPriority(3);
                  long start = System.nanoTime();
                  RubyThread.pass();
                  RubyThread<Long> other = RubyThread.start(System::nanoTime);
                  while (other.isAlive()) {
                    Thread.onSpinWait();
                  }
                  return Duration.ofNanos(other.value() - start);
                });
    assertThat(held).isGreaterThanOrEqualTo(timeslice.multipliedBy(8));
  }

  static final class SharesTheLock {
    static void main() throws Exception {
      long start = System.nanoTime();
      GlobalLock.create()
          .run(
              () -> {
                for (RubyThread<Void> other = RubyThread.start(() -> {}); other.isAlive(); ) {
                  GlobalLock.checkpoint();
                }
              });
      System.out.println(Duration.ofNanos(System.nanoTime() - start).toMillis());
    }
  }

  @Test
  void aSystemPropertySetsTheTimeslice() throws Exception {
    ChildJvm slow = ChildJvm.run(SharesTheLock.class, "-Ddev.rubato.timeslice=700");
    assertThat(Long.parseLong(slow.cleanOutput())).isGreaterThanOrEqualTo(700);
    assertThat(ChildJvm.run(SharesTheLock.class, "-Ddev.rubato.timeslice=1s").err())
        .contains("-Ddev.rubato.timeslice=1s", "milliseconds");
  }
}
