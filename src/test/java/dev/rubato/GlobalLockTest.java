package dev.rubato;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.settled;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.function.Action;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.Exclusion;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GlobalLockTest {
  private final GlobalLock lock = GlobalLock.create(LONG);

  @Test
  void holdersNeverOverlapAndSeeEachOthersWrites() throws Exception {
    Exclusion section = new Exclusion();
    List<RubyThread<Void>> threads = new ArrayList<>();
    for (int t = 0; t < 8; t++) {
      threads.add(
          lock.start(
              () -> {
                for (int i = 0; i < 5_000; i++) {
                  section.visit();
                  switch (i % 4) {
                    case 0 -> RubyThread.pass();
                    case 1 -> GlobalLock.without(Thread::onSpinWait);
                    case 2 -> Thread.sleep(Duration.ofNanos(i % 100 == 2 ? 1 : 0));
                    default -> GlobalLock.checkpoint();
                  }
                }
              }));
    }
    RubyThread.values(threads);
    assertThat(section.overlaps()).isZero();
    assertThat(section.visits()).isEqualTo(40_000);
  }

  @Test
  void theLockIsHandedOnInOrderOfArrival() throws Exception {
    List<Integer> order = new ArrayList<>();
    lock.run(
        () ->
            RubyThread.values(
                IntStream.range(0, 4)
                    .mapToObj(
                        id ->
                            RubyThread.start(
                                () -> {
                                  for (int round = 0; round < 3; round++) {
                                    order.add(id);
                                    RubyThread.pass();
                                  }
                                }))
                    .toList()));
    assertThat(order).containsExactly(0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3);
  }

  @Test
  void threadsOfNoneRunAtTheSameTime() throws Exception {
    AtomicInteger arrived = new AtomicInteger();
    try (GlobalLock none = GlobalLock.none()) {
      none.run(
          () -> {
            RubyThread.start(() -> meet(arrived, 2));
            meet(arrived, 2);
          });
    }
    assertThat(arrived).hasValue(2);
  }

  static void meet(AtomicInteger arrived, int parties) {
    arrived.incrementAndGet();
    while (arrived.get() < parties) {
      Thread.onSpinWait();
    }
  }

  /** The waiter can only finish if its wait lets the other thread have the lock. */
  private void assertReleases(Action<?> wait, Action<?> release) throws Exception {
    List<String> events = new ArrayList<>();
    lock.run(
        () -> {
          RubyThread<Void> other =
              RubyThread.start(
                  () -> {
                    events.add("other ran");
                    release.run();
                  });
          wait.run();
          events.add("wait ended");
          other.join();
        });
    assertThat(events).containsExactly("other ran", "wait ended");
  }

  @Test
  void unmodifiedSocketsAndPipesReleaseTheLock() throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket server = new ServerSocket(0, 1, loopback);
        Socket client = new Socket(loopback, server.getLocalPort());
        Socket peer = server.accept()) {
      assertReleases(() -> client.getInputStream().read(), () -> peer.getOutputStream().write(1));
      assertReleases(
          () -> server.accept().close(), () -> new Socket(loopback, server.getLocalPort()).close());
    }
    Pipe pipe = Pipe.open();
    try (var source = pipe.source();
        var sink = pipe.sink()) {
      assertReleases(
          () -> source.read(ByteBuffer.allocate(1)), () -> sink.write(ByteBuffer.allocate(1)));
    }
  }

  @Test
  void unmodifiedSleepsAndConcurrencyUtilitiesReleaseTheLock() throws Exception {
    assertReleases(() -> Thread.sleep(1), () -> {});
    CountDownLatch latch = new CountDownLatch(1);
    assertReleases(latch::await, latch::countDown);
    Semaphore semaphore = new Semaphore(0);
    assertReleases(semaphore::acquire, semaphore::release);
    LinkedBlockingQueue<Integer> queue = new LinkedBlockingQueue<>();
    assertReleases(queue::take, () -> queue.put(1));
    CompletableFuture<Integer> future = new CompletableFuture<>();
    assertReleases(future::join, () -> future.complete(1));
  }

  @Test
  void waitingOnAMonitorReleasesTheLock() throws Exception {
    boolean[] notified = {false};
    assertReleases(
        () -> {
          synchronized (notified) {
            while (!notified[0]) {
              notified.wait();
            }
          }
        },
        () -> {
          synchronized (notified) {
            notified[0] = true;
            notified.notifyAll();
          }
        });
  }

  @Test
  void withoutReleasesTheLockAroundCodeThatNeverUnmounts() throws Exception {
    AtomicInteger arrived = new AtomicInteger();
    assertReleases(() -> GlobalLock.without(() -> meet(arrived, 2)), () -> meet(arrived, 2));
  }

  @Test
  void withoutNestsKeepsTheExceptionTypeAndRetakesTheLock() throws Exception {
    IOException failure = new IOException("disk");
    AtomicBoolean otherRan = new AtomicBoolean();
    lock.run(
        () -> {
          Action<IOException> failing =
              () -> {
                throw failure;
              };
          assertThatThrownBy(() -> GlobalLock.without(() -> GlobalLock.without(failing)))
              .isSameAs(failure);
          RubyThread.start(() -> otherRan.set(true));
          spinFor(Duration.ofMillis(30));
          assertThat(otherRan).isFalse();
        });
    assertThat(GlobalLock.without(() -> "plain thread")).isEqualTo("plain thread");
  }

  private static void spinFor(Duration time) {
    for (long start = System.nanoTime(); System.nanoTime() - start < time.toNanos(); ) {
      GlobalLock.checkpoint();
    }
  }

  @Test
  void aCheckpointPassesOnlyWhenTheTimesliceIsOver() throws Exception {
    Duration timeslice = Duration.ofMillis(40);
    long start = System.nanoTime();
    GlobalLock.create(timeslice)
        .run(
            () -> {
              RubyThread<Void> other = RubyThread.start(() -> {});
              AtomicBoolean ran = new AtomicBoolean();
              RubyThread.start(() -> ran.set(true));
              while (!ran.get()) {
                GlobalLock.checkpoint();
              }
              other.join();
            });
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(timeslice);
  }

  @Test
  void aLoopThatOnlyPollsTheLibraryStillSharesTheLock() throws Exception {
    ThreadQueue<String> queue = new ThreadQueue<>();
    GlobalLock.create(Duration.ofMillis(1))
        .run(
            () -> {
              RubyThread.start(() -> queue.push("item"));
              while (queue.isEmpty()) {
                Thread.onSpinWait();
              }
            });
    assertThat(queue).containsExactly("item");
  }

  @Test
  void callThrowsTheBodysOwnCheckedException() {
    IOException failure = new IOException("refused");
    assertThatThrownBy(
            () ->
                lock.call(
                    () -> {
                      throw failure;
                    }))
        .isSameAs(failure);
  }

  @Test
  void interruptingACallKillsItsThread() throws Exception {
    Thread caller = Thread.currentThread();
    CountDownLatch unwound = new CountDownLatch(1);
    assertThatThrownBy(
            () ->
                lock.run(
                    () -> {
                      try {
                        caller.interrupt();
                        RubyThread.sleep(LONG);
                      } finally {
                        unwound.countDown();
                      }
                    }))
        .isInstanceOf(InterruptedException.class);
    unwound.await();
  }

  @Test
  void closeWaitsForThreadsAndTheirChildrenThenRefusesMore() {
    AtomicBoolean childRan = new AtomicBoolean();
    Thread closer = Thread.currentThread();
    lock.start(
        () -> {
          until(() -> closer.getState() == Thread.State.WAITING);
          RubyThread.start(
              () -> {
                RubyThread.pass();
                childRan.set(true);
              });
        });
    lock.close();
    assertThat(childRan).isTrue();
    assertThatIllegalStateException()
        .isThrownBy(() -> lock.start(() -> childRan.set(false)))
        .withMessageContaining("closed");
    lock.close();
    assertThat(childRan).isTrue();
  }

  @Test
  void anInterruptedCloseKillsTheThreads() {
    RubyThread<Void> sleeper = settled(lock.start(() -> Thread.sleep(LONG)));
    Thread.currentThread().interrupt();
    lock.close();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(sleeper.status()).isEqualTo(RubyThread.Status.FINISHED);
  }

  @Test
  void badArgumentsAreRefusedWithTheRemedy() {
    assertThatIllegalStateException()
        .isThrownBy(() -> lock.run(lock::close))
        .withMessageContaining("its own threads");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> GlobalLock.create(Duration.ZERO))
        .withMessageContaining("RubyThread.pass()");
  }
}
