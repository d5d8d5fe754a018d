package dev.rubato;

import dev.rubato.function.Action;
import dev.rubato.testing.Caller;
import dev.rubato.testing.ChildJvm;
import java.util.concurrent.CompletableFuture;
import java.time.Duration;
import org.junit.jupiter.params.provider.EnumSource;
import dev.rubato.fiber.Fiber;
import java.net.InetAddress;
import static dev.rubato.testing.Waits.LONG;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import static dev.rubato.testing.Waits.SHORT;
import java.net.ServerSocket;
import dev.rubato.sync.SizedQueue;
import java.net.Socket;
import org.junit.jupiter.api.Test;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.error.TimeoutExpiredException;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static dev.rubato.testing.Waits.parked;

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
      assertThat(client.isClosed()).as("the JDK closes a socket whose read is interrupted").isTrue();
    }
  }

  @Test
  void swallowingTheInterruptDoesNotSwallowTheKill() throws Exception {
    ThreadQueue<String> queue = new ThreadQueue<>();
    RubyThread<Void> thread =
        parked(
            () -> {
              catchThrowable(() -> Thread.sleep(LONG));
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
    RubyThread<String> thread = parked(future::join);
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
            Duration limit = Duration.ofNanos(1 + i % 40 * 10_000L);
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
                  Duration.ofMillis(100),
                  () -> {
                    self.yield(null);
                    RubyThread.stop();
                  });
              return null;
            });
    fiber.resume(null);
    RubyThread.sleep(Duration.ofMillis(150));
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
