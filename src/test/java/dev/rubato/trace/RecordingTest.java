package dev.rubato.trace;

import static dev.rubato.trace.Script.lanes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Generator;
import dev.rubato.internal.engine.thread.Tracer.Activity;
import dev.rubato.ractor.Ractor;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.ChildJvm;
import dev.rubato.testing.Waits;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RecordingTest {
  private static final Duration NAP = Duration.ofMillis(20);
  private static final ThreadQueue<String> PINNED_ON = new ThreadQueue<>();

  private final GlobalLock lock = GlobalLock.create(Waits.LONG);
  private final AtomicBoolean released = new AtomicBoolean();

  @AfterEach
  void endThreads() {
    released.set(true);
    lock.close();
  }

  private void spin() {
    while (!released.get()) {
      Thread.onSpinWait();
    }
  }

  /** Returns a thread that holds the lock until it is released. */
  private RubyThread<?> hog() throws InterruptedException {
    CountDownLatch holding = new CountDownLatch(1);
    RubyThread<?> hog =
        lock.start(
            () -> {
              holding.countDown();
              spin();
            });
    holding.await();
    return hog;
  }

  private static List<Activity> activities(Recording recording) {
    return lanes(recording.trace()).getFirst().spans.stream().map(Span::activity).toList();
  }

  @Test
  void tellsHoldingFromWaitingAndCountsTheWaitersOfTheMoment() throws Exception {
    try (Recording recording = Recording.start(lock)) {
      RubyThread<?> hog = hog();
      List<RubyThread<Integer>> others = List.of(lock.start(() -> 1), lock.start(() -> 2));
      Thread.sleep(NAP);

      assertThat(recording.usage(lock).waiters()).isEqualTo(2);
      assertThat(recording.usage(hog).running()).isGreaterThanOrEqualTo(NAP);
      assertThat(recording.usage(others.getFirst()).waiting()).isGreaterThanOrEqualTo(NAP);
      assertThat(recording.usage(others.getFirst()).running()).isZero();

      released.set(true);
      RubyThread.values(others);
      Usage usage = recording.usage(lock);
      assertThat(usage.waiters()).isZero();
      assertThat(usage.switches()).isEqualTo(3);
      assertThat(usage.longestWait()).isGreaterThanOrEqualTo(NAP);
      assertThat(recording.usage(lock)).as("once all have been joined").isEqualTo(usage);
    }
  }

  @Test
  void seesWhatThreadsWereDoingWhenItStarted() throws Exception {
    ThreadQueue<String> queue = new ThreadQueue<>();
    RubyThread<?> blocked = Waits.settled(lock.start(() -> queue.pop()));
    RubyThread<?> hog = hog();
    RubyThread<?> waiter = lock.start(() -> 1);
    try (Recording one = Recording.start(lock);
        Recording all = Recording.start()) {
      for (Recording recording : List.of(one, all)) {
        recording.close();
        Duration whole = recording.trace().duration();
        assertThat(recording.usage(hog).running()).isEqualTo(whole);
        assertThat(recording.usage(waiter).waiting()).isEqualTo(whole);
        assertThat(recording.usage(blocked).blocked()).isEqualTo(whole);
        assertThat(recording.usage(lock).waiters()).isOne();
      }
    } finally {
      queue.close();
    }
  }

  @Test
  void seesARactorThatWasBusyAllAlong() throws Exception {
    CountDownLatch running = new CountDownLatch(1);
    CountDownLatch enough = new CountDownLatch(1);
    Ractor<Void, Integer> busy =
        Ractor.start(
            _ -> {
              running.countDown();
              while (enough.getCount() > 0) {
                Thread.onSpinWait();
              }
              return 0;
            });
    running.await();
    Trace trace = Recording.of(() -> {}).trace();
    enough.countDown();
    busy.join();

    assertThat(trace.locks())
        .filteredOn(group -> group.name().equals("Ractor " + busy.name()))
        .singleElement()
        .satisfies(group -> assertThat(group.usage().running()).isEqualTo(trace.duration()));
  }

  @Test
  void followsAThreadThroughBlockingAndWithout() throws Exception {
    try (Recording recording = Recording.start(lock)) {
      CountDownLatch go = new CountDownLatch(1);
      RubyThread<?> thread =
          lock.start(
              () -> {
                go.await();
                GlobalLock.without(this::spin);
              });
      Waits.until(() -> recording.usage(thread).blocked().isPositive());
      go.countDown();
      Waits.until(() -> recording.usage(thread).outside().isPositive());
      released.set(true);
      thread.join();

      assertThat(activities(recording))
          .containsSubsequence(
              Activity.WAITING,
              Activity.RUNNING,
              Activity.BLOCKED,
              Activity.WAITING,
              Activity.RUNNING,
              Activity.OUTSIDE,
              Activity.RUNNING);
    }
  }

  @Test
  void passIsASwitchAndNoBlock() throws Exception {
    try (Recording recording = Recording.start(lock)) {
      lock.run(
          () -> {
            for (int i = 0; i < 10; i++) {
              RubyThread.pass();
            }
          });

      assertThat(recording.usage(lock).switches()).isEqualTo(11);
      assertThat(recording.usage(lock).blocked()).isZero();
    }
  }

  @Test
  void switchBetweenFibersIsNoSwitch() throws Exception {
    try (Recording recording = Recording.start(lock)) {
      Generator.Body<Integer> ones =
          out -> {
            for (int i = 0; i < 1_000; i++) {
              out.yield(1);
            }
          };

      assertThat(lock.call(() -> Generator.of(ones).stream().count())).isEqualTo(1_000);
      assertThat(activities(recording)).containsExactly(Activity.WAITING, Activity.RUNNING);
    }
  }

  @Test
  void threadIsBlockedWhenAllItsTasksAre() throws Exception {
    try (Recording recording = Recording.start(lock)) {
      CountDownLatch go = new CountDownLatch(1);
      AtomicBoolean spinning = new AtomicBoolean();
      RubyThread<?> thread =
          lock.start(
              () ->
                  Async.run(
                      task -> {
                        task.spawn(() -> go.await());
                        task.spawn(
                            () -> {
                              spinning.set(true);
                              spin();
                            });
                      }));
      Waits.until(spinning::get);
      Activity whileOneRuns = activities(recording).getLast();
      released.set(true);
      Waits.until(() -> activities(recording).getLast() == Activity.BLOCKED);
      go.countDown();
      thread.join();

      assertThat(whileOneRuns).isEqualTo(Activity.RUNNING);
      assertThat(lanes(recording.trace())).hasSize(1);
    }
  }

  static final class Initialising {
    static {
      try {
        PINNED_ON.pop();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }

    private Initialising() {}
  }

  /** Runs the initialiser of a new copy of the class, since each copy runs it only once. */
  private static void waitPinned() throws IOException, IllegalAccessException {
    try (var code = RecordingTest.class.getResourceAsStream("RecordingTest$Initialising.class")) {
      MethodHandles.lookup().defineHiddenClass(code.readAllBytes(), true, ClassOption.NESTMATE);
    }
  }

  @Test
  void pinnedWaitThatGaveUpTheLockIsBlocked() throws Exception {
    try (Recording recording = Recording.start(lock)) {
      RubyThread<?> pinned = lock.start(() -> waitPinned());
      try {
        Waits.until(() -> PINNED_ON.numWaiting() == 1);
        Waits.until(() -> activities(recording).getLast() == Activity.BLOCKED);
      } finally {
        PINNED_ON.push("go");
      }

      pinned.join();
      assertThat(activities(recording).getLast()).isEqualTo(Activity.RUNNING);
    }
  }

  @Test
  void neverShowsTwoHoldersOrAGapWhileOtherRecordingsComeAndGo() throws Exception {
    try (Recording recording = Recording.start(lock)) {
      List<RubyThread<Void>> threads = new ArrayList<>();
      for (int i = 0; i < 8; i++) {
        threads.add(
            lock.start(
                () -> {
                  for (int round = 0; round < 500; round++) {
                    RubyThread.pass();
                    GlobalLock.without(Thread::onSpinWait);
                    Thread.sleep(Duration.ofNanos(1));
                  }
                }));
      }
      for (int i = 0; i < 50; i++) {
        try (Recording brief = Recording.builder().only(lock).maxSpans(100).start()) {
          assertThat(brief.usage(lock).waiters()).isBetween(0, 8);
          lanes(brief.trace()).forEach(RecordingTest::assertUnbroken);
        }
      }
      RubyThread.values(threads);
      Trace trace = recording.trace();

      assertThat(lanes(trace)).hasSize(8).allSatisfy(RecordingTest::assertUnbroken);
      List<Span> holds =
          lanes(trace).stream()
              .flatMap(lane -> lane.spans.stream())
              .filter(span -> span.activity() == Activity.RUNNING)
              .sorted(Comparator.comparingLong(Span::start).thenComparingLong(Span::end))
              .toList();
      assertThat(holds).hasSizeGreaterThan(8 * 1_000);
      for (int i = 1; i < holds.size(); i++) {
        assertThat(holds.get(i).start()).isGreaterThanOrEqualTo(holds.get(i - 1).end());
      }
      assertThat(trace.total().running().toNanos())
          .isEqualTo(holds.stream().mapToLong(span -> span.end() - span.start()).sum());
    }
  }

  private static void assertUnbroken(Trace.Lane lane) {
    for (int i = 1; i < lane.spans.size(); i++) {
      assertThat(lane.spans.get(i).start()).isEqualTo(lane.spans.get(i - 1).end());
    }
  }

  @Test
  void overlappingRecordingsEachSeeTheirOwnTime() throws Exception {
    try (Recording early = Recording.start(lock)) {
      lock.run(() -> RubyThread.current().setName("first"));
      try (Recording late = Recording.start(lock)) {
        lock.run(() -> RubyThread.current().setName("both"));
        early.close();
        lock.run(() -> RubyThread.current().setName("last"));

        assertThat(lanes(early.trace())).map(Trace.Lane::name).containsExactly("first", "both");
        assertThat(lanes(late.trace())).map(Trace.Lane::name).containsExactly("both", "last");
      }
    }
  }

  @Test
  void closedRecordingStandsStill() throws Exception {
    RubyThread<?> hog = hog();
    Recording recording = Recording.of(() -> {});
    String table = recording.trace().toString();
    hog.setName("renamed");
    released.set(true);
    hog.join();
    recording.close();

    assertThat(recording.trace()).hasToString(table);
  }

  @Test
  void bodyThatThrowsKeepsItsException() {
    IOException failure = new IOException();

    assertThatThrownBy(
            () ->
                Recording.of(
                    () -> {
                      throw failure;
                    }))
        .isSameAs(failure);
  }

  @Test
  void refusesToAnswerForWhatItDidNotRecord() throws Exception {
    try (GlobalLock other = GlobalLock.none();
        Recording recording = Recording.start(lock)) {
      RubyThread<Integer> stranger = other.start(() -> 1);
      stranger.join();

      assertThat(recording.usage(lock).switches()).isZero();
      assertThatThrownBy(() -> recording.usage(other))
          .isInstanceOf(NoSuchElementException.class)
          .hasMessageContaining("Recording.start(lock)");
      assertThatThrownBy(() -> recording.usage(stranger))
          .isInstanceOf(NoSuchElementException.class)
          .hasMessageContaining(stranger.name());
    }
  }

  @Test
  void refusesLimitsOutOfRange() {
    assertThatThrownBy(() -> Recording.builder().maxSpans(Integer.MAX_VALUE))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("maxSpans");
    assertThatThrownBy(() -> Recording.builder().maxEndedThreads(0))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("maxEndedThreads is 0");
  }

  @Test
  void keepsNoResultOfAnEndedThread() throws Exception {
    try (Recording recording = Recording.start(lock)) {
      WeakReference<Object> result = new WeakReference<>(lock.call(() -> new Object()));
      lock.run(() -> {});

      Waits.until(
          () -> {
            System.gc();
            return result.refersTo(null);
          });
      assertThat(lanes(recording.trace())).hasSize(2);
    }
  }

  static final class MillionThreads {
    private MillionThreads() {}

    public static void main(String[] args) throws InterruptedException {
      GlobalLock lock = GlobalLock.create();
      try (Recording recording = Recording.start()) {
        lock.run(
            () -> {
              for (int i = 1; i < 1_000_000; i++) {
                RubyThread.start(() -> {});
                if (i % 100 == 0) {
                  RubyThread.pass();
                }
              }
            });
        lock.close();
        Trace trace = recording.trace();
        System.out.print(lanes(trace).size() + " kept, " + trace.dropped().threads() + " dropped");
        System.out.print(", all counted: " + (recording.usage(lock).switches() > 1_000_000));
      }
    }
  }

  @Test
  void millionShortThreadsFitInASmallHeap() throws Exception {
    assertThat(ChildJvm.run(MillionThreads.class, "-Xmx40m", "-XX:+UseSerialGC").cleanOutput())
        .isEqualTo("10000 kept, 990000 dropped, all counted: true");
  }
}
