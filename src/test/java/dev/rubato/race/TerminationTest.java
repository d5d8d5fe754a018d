package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DEADLOCK;
import static dev.rubato.race.RaceReport.Kind.LIVELOCK;
import static dev.rubato.race.RaceReport.Kind.NONDETERMINISM;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.start;
import static dev.rubato.race.Threads.together;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.function.Action;
import dev.rubato.race.Threads.Counter;
import dev.rubato.testing.Waits;
import java.io.ByteArrayOutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.CharacterIterator;
import java.text.StringCharacterIterator;
import java.util.Collections;
import java.util.LinkedList;
import java.util.List;
import java.util.Spliterator;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Code that spins, never ends, or escapes: the search must end, and say what it saw. */
class TerminationTest {
  private static final Explorer BRIEF = Races.configure().maxSchedules(100).maxSteps(200_000);

  @Test
  void spinOnAFlagIsSearchedExhaustively() {
    assertProven(
        () -> {
          AtomicBoolean flag = new AtomicBoolean();
          start(
              () -> {
                HOURS.sleep(1);
                flag.set(true);
              });
          while (!flag.get()) {
            Thread.sleep(10);
          }
        });
  }

  @Test
  void spinWithItsTestAtTheBottomEnds() {
    assertProven(
        () -> {
          AtomicBoolean flag = new AtomicBoolean();
          start(() -> flag.set(true));
          do {
            Thread.onSpinWait();
          } while (!flag.get());
        });
  }

  @Test
  void spinLockIsSearchedExhaustively() {
    assertOutcomes(
        () -> {
          AtomicBoolean held = new AtomicBoolean();
          Counter counter = new Counter();
          together(
              () -> {
                while (!held.compareAndSet(false, true)) {
                  Thread.onSpinWait();
                }
                counter.value++;
                held.set(false);
              },
              () -> {
                while (held.getAndSet(true)) {
                  Thread.onSpinWait();
                }
                counter.value++;
                held.set(false);
              });
          return counter.value;
        },
        2);
  }

  @Test
  void spinThatCountsItsTurnsEndsAndIsNotCalledExhaustive() {
    RaceReport report =
        BRIEF.explore(
            () -> {
              AtomicBoolean flag = new AtomicBoolean();
              start(
                  () -> {
                    HOURS.sleep(1);
                    flag.set(true);
                  });
              for (long turns = 0; turns >= 0 && !flag.get(); turns++) {
                Thread.onSpinWait();
              }
            });
    assertThat(report.failed()).as("%s", report).isFalse();
    assertThat(report.exhaustive()).isFalse();
  }

  @Test
  void loopThatGivesUpIsNoLivelock() {
    assertProven(
        () -> {
          AtomicBoolean flag = new AtomicBoolean();
          start(flag::get);
          int misses = 0;
          while (true) {
            if (flag.get()) {
              misses = 0;
            } else if (++misses > 5) {
              break;
            }
          }
        });
  }

  private record Tree(List<Tree> children) {
    void visit() {
      for (Tree child : children) {
        child.visit();
      }
    }
  }

  @Test
  void loopThatRecursesIsNoSpin() {
    assertProven(
        () -> {
          Tree leaf = new Tree(List.of());
          Tree root = new Tree(List.of(new Tree(List.of(leaf)), leaf));
          together(root::visit, root::visit);
        });
  }

  @Test
  @SuppressWarnings("JdkObsolete") // Only a linked list can give null for an item.
  void loopWhoseProgressIsInsideTheJdkIsNoSpin() {
    List<RaceAction> loops =
        List.of(
            () -> {
              Spliterator<Integer> items = List.of(1, 2, 3, 4).spliterator();
              while (items.tryAdvance(_ -> {})) {}
            },
            () -> {
              var text = new StringCharacterIterator("abcd");
              while (text.next() != CharacterIterator.DONE) {}
            },
            () -> {
              var flags = new ConcurrentLinkedQueue<>(List.of(false, false, false, false));
              while (flags.poll() != null) {}
            },
            () -> {
              var nulls = new LinkedList<>(Collections.nCopies(4, null));
              while (!nulls.isEmpty()) {
                nulls.poll();
              }
            },
            () -> {
              var lock = new ReentrantLock();
              while (lock.getHoldCount() < 4) {
                lock.lock();
              }
              while (lock.isHeldByCurrentThread()) {
                lock.unlock();
              }
            });
    for (RaceAction loop : loops) {
      assertProven(() -> together(loop::run, loop::run));
    }
  }

  @Test
  void spinThatAnUnseenWriteEndsIsNoLivelock() {
    RaceReport report =
        BRIEF.explore(
            () -> {
              CRC32 sum = new CRC32();
              var stream = new CheckedOutputStream(new ByteArrayOutputStream(), sum);
              start(
                  () -> {
                    HOURS.sleep(1);
                    stream.write(1);
                  });
              while (sum.getValue() == 0) {
                Thread.onSpinWait();
              }
            });
    assertThat(report.failed()).as("%s", report).isFalse();
    assertThat(report.exhaustive()).isFalse();
  }

  @Test
  void spinThatNobodyCanEndIsALivelock() {
    RaceReport report =
        assertFails(
            LIVELOCK,
            () -> {
              AtomicInteger turn = new AtomicInteger();
              start(() -> turn.set(2));
              turn.set(1);
              while (turn.get() != 2) {
                Thread.onSpinWait();
              }
            });
    assertThat(report.toString()).contains("main spins");
  }

  @Test
  void endlessWorkIsALivelock() {
    RaceReport busy =
        BRIEF.explore(
            () -> {
              AtomicInteger ball = new AtomicInteger();
              Action<?> play =
                  () -> {
                    while (ball.incrementAndGet() != 0) {
                      ball.decrementAndGet();
                    }
                  };
              together(play, play);
            });
    assertThat(busy.kind()).isEqualTo(LIVELOCK);
    assertThat(busy.toString())
        .contains("200,000 steps", "is still running at TerminationTest.java");
    assertThat(
            BRIEF
                .explore(
                    () -> {
                      for (long i = 1; i != 0; i |= 1) {
                        i += 2;
                      }
                    })
                .kind())
        .isEqualTo(LIVELOCK);
  }

  @Test
  void waitForEverBesideAHeartbeatNamesTheWaiter() {
    RaceReport report =
        BRIEF.explore(
            () -> {
              var _ =
                  Executors.newScheduledThreadPool(1).scheduleAtFixedRate(() -> {}, 1, 1, SECONDS);
              new CountDownLatch(1).await();
            });
    assertThat(report.toString()).startsWith("Livelock").contains("main waits for CountDownLatch");
  }

  @Test
  void longWorkIsNoLivelock() {
    Races.configure()
        .maxSchedules(2)
        .check(
            () -> {
              AtomicInteger counter = new AtomicInteger();
              Action<?> count =
                  () -> {
                    for (int i = 0; i < 200_000; i++) {
                      counter.incrementAndGet();
                    }
                  };
              together(count, count);
              assertThat(counter).hasValue(400_000);
            });
  }

  @Test
  void daemonThatCatchesThrowableIsUnwound() {
    assertProven(
        () -> {
          BlockingQueue<Integer> queue = new LinkedBlockingQueue<>();
          Thread.ofVirtual()
              .start(
                  () -> {
                    while (true) {
                      try {
                        queue.take();
                      } catch (Throwable swallowed) {
                        System.setProperty("rubato.test.swallowed", "true");
                      }
                    }
                  });
          queue.put(1);
        });
    assertThat(System.getProperty("rubato.test.swallowed")).isNull();
  }

  @Test
  void daemonsThatDeadlockEachOtherAreReported() {
    assertFails(
        DEADLOCK,
        () -> {
          Object a = new Object();
          Object b = new Object();
          Thread.startVirtualThread(
              () -> {
                synchronized (a) {
                  synchronized (b) {
                    Thread.onSpinWait();
                  }
                }
              });
          Thread.startVirtualThread(
              () -> {
                synchronized (b) {
                  synchronized (a) {
                    Thread.onSpinWait();
                  }
                }
              });
        });
  }

  @Test
  void bodyThatIsNotDeterministicIsReportedWithTheFirstDifference() {
    try {
      RaceReport report =
          assertFails(
              NONDETERMINISM,
              () -> {
                AtomicInteger counter = new AtomicInteger();
                start(counter::get);
                if (System.setProperty("rubato.test.ran", "true") == null) {
                  counter.set(1);
                } else {
                  counter.incrementAndGet();
                }
              });
      assertThat(report.toString())
          .containsPattern(
              "at step 2, main came to incrementAndGet\\(\\) at TerminationTest.java:\\d+, where before it had come to set");
    } finally {
      System.clearProperty("rubato.test.ran");
    }
  }

  private static void assertEscapes(String what, RaceAction body) {
    RaceReport report = BRIEF.explore(body);
    assertThat(report.failed()).as("%s", report).isFalse();
    assertThat(report.exhaustive()).isFalse();
    assertThat(report.uncontrolled())
        .anyMatch(line -> line.contains(what) && line.contains("TerminationTest.java:"));
  }

  @Test
  void whatIsUncontrolledNeverPassesSilently(@TempDir Path directory) {
    RaceAction body = () -> assertThat(Files.exists(directory)).isTrue();
    assertEscapes("real I/O", body);
    assertThatThrownBy(() -> Races.check(body))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("allowUncontrolled");
    Races.configure().allowUncontrolled().check(body);
  }

  @Test
  void fileIsNamed(@TempDir Path directory) {
    assertEscapes(
        "real I/O: Files.writeString()",
        () -> Files.writeString(directory.resolve("file"), "text"));
  }

  @Test
  void socketIsNamedAndWaitedFor() {
    assertEscapes(
        "real I/O",
        () -> {
          try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Thread acceptor = start(() -> server.accept().close());
            new Socket(server.getInetAddress(), server.getLocalPort()).close();
            acceptor.join();
          }
        });
  }

  @Test
  void outsideThreadIsNamedAndIsNoDeadlock() {
    try (ExecutorService real = Executors.newSingleThreadExecutor()) {
      assertEscapes(
          "an executor with threads of its own",
          () -> {
            CountDownLatch done = new CountDownLatch(1);
            real.execute(done::countDown);
            done.await();
          });
    }
  }

  private static boolean explorerWaitsForTheOutside() {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Stream::of)
        .anyMatch(
            frame ->
                frame.getClassName().endsWith(".explore.run.Outside")
                    && frame.getMethodName().equals("awaitProgress"));
  }

  @Test
  void capturedFutureThatAnOutsideThreadCompletesIsNoDeadlock() throws InterruptedException {
    CompletableFuture<Integer> future = new CompletableFuture<>();
    Thread outside =
        start(
            () -> {
              Waits.until(TerminationTest::explorerWaitsForTheOutside);
              future.complete(1);
            });
    assertEscapes("from outside the test", future::join);
    outside.join();
  }

  @Test
  void stepThatNeverEndsIsReportedInsteadOfHanging() {
    AtomicBoolean stop = new AtomicBoolean();
    // This stream is made of code that is not woven, so the explorer never gets a word in.
    System.getProperties()
        .put("rubato.test.endless", Stream.generate(stop::get).takeWhile(Boolean.FALSE::equals));
    try {
      assertEscapes(
          "a step has not ended",
          () ->
              assertThat(((Stream<?>) System.getProperties().get("rubato.test.endless")).count())
                  .isPositive());
    } finally {
      System.getProperties().remove("rubato.test.endless");
      stop.set(true);
    }
  }

  @Test
  void interruptEndsASearch() {
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> Races.configure().maxSchedules(Long.MAX_VALUE).check(Math::random))
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
  }
}
