package dev.rubato.race;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.race.RaceReport.Kind;
import dev.rubato.sync.ClosableQueue;
import dev.rubato.sync.SizedQueue;
import dev.rubato.sync.ThreadQueue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What a check of linearizability compares, excuses, prints and replays. */
@Timeout(120)
class LinearizabilityTest {
  private static final List<Integer> ITEMS = List.of(1, 2);
  private static final Explorer BRIEF = Races.configure().maxSchedules(2_000);

  private static Linearizability<AtomicInteger> racyTickets() {
    return Races.linearizability(() -> new AtomicInteger())
        .operation(
            "next",
            counter -> {
              int ticket = counter.get();
              counter.set(ticket + 1);
              return ticket;
            });
  }

  private static RaceReport assertFails(Kind kind, Linearizability<?> check) {
    RaceReport report = check.explore();
    assertThat(report.kind()).as("%s", report).isEqualTo(kind);
    assertThat(check.replay(report.token()).kind()).isEqualTo(kind);
    return report;
  }

  @Test
  void failureIsShrunkToATableWithAColumnForEachThread() {
    assertThat(racyTickets().explore().toString())
        .startsWith(
            """
            Not linearizable: no order of these calls, one at a time, gives their results.

            main | thread-1        | thread-2
            -----+-----------------+------------
                 | next() ...      |
                 |                 | next() -> 0
                 | ... next() -> 0 |

            The order in which they returned gives next() -> 1 in place of next() -> 0.
            """);
  }

  @Test
  void checkThrowsWithTheTokenInItsFirstLine() {
    String token = racyTickets().explore().token();

    assertThatThrownBy(racyTickets()::check)
        .isInstanceOf(AssertionError.class)
        .satisfies(
            e -> assertThat(e.getMessage().lines().findFirst().orElseThrow()).contains(token));
  }

  @Test
  void storedTokenReplaysAlsoAfterAnOperationIsAdded() {
    RaceReport report =
        racyTickets()
            .operation("get", AtomicInteger::get)
            .replay("l1-_0x0_0x0_-1h92rp8-r2-en5pi6nk4oivxz9jktf");

    assertThat(report.failure()).hasMessageContaining("Not linearizable");
  }

  @Test
  void tokenThatIsMistypedOrAnotherChecksIsRefused() {
    String token = racyTickets().explore().token();
    var renamed =
        Races.linearizability(() -> new AtomicInteger()).operation("get", AtomicInteger::get);
    var fixed =
        Races.linearizability(() -> new AtomicInteger())
            .operation("next", AtomicInteger::getAndIncrement);

    for (String wrong :
        List.of(
            "",
            token.substring(1),
            token.replace("0x0", "0x1"),
            token.replace("0x0", "7x0"),
            token.replaceFirst("_0x0", ""))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> racyTickets().replay(wrong))
          .withMessageContaining("mistyped");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> renamed.replay(token))
        .withMessageContaining("renamed");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> fixed.replay(token))
        .withMessageContaining("stale");
  }

  @Test
  void callMustSeeOneThatReturnedBeforeItBeganEvenIfTheyShareNothing() {
    // One at a time, every call is made by the same thread.
    RaceReport report =
        assertFails(
            Kind.EXCEPTION,
            Races.linearizability(() -> ThreadLocal.withInitial(() -> 0))
                .action("set", ITEMS, ThreadLocal::set)
                .operation("get", ThreadLocal::get));

    assertThat(report.toString()).contains("get() -> 0");
  }

  @Test
  void exceptionIsAResultLikeAnyOther() {
    BRIEF
        .linearizability(ConcurrentLinkedQueue<Integer>::new)
        .operation("add", Arrays.asList(1, null), Queue::add)
        .operation("remove", queue -> queue.remove())
        .check();

    RaceReport report =
        assertFails(
            Kind.EXCEPTION,
            Races.linearizability(ConcurrentLinkedQueue<Integer>::new)
                .action("add", ITEMS, Queue::add)
                .action(
                    "drop",
                    queue -> {
                      if (!queue.isEmpty()) {
                        queue.remove();
                      }
                    }));
    assertThat(report.toString()).contains("drop() throws NoSuchElementException");
  }

  @Test
  void operationThatOnlyThrowsIsNamed() {
    var removing = BRIEF.linearizability(() -> List.of(1)).action("clear", List::clear);

    assertThat(removing.operation("size", List::size).explore().toString())
        .contains("threw at every call: clear (java.lang.UnsupportedOperationException)");
    assertThatIllegalArgumentException()
        .isThrownBy(removing::check)
        .withMessageContaining("every call threw");
  }

  @Test
  void oneMethodReferenceServesTwoClassesOfStructure() {
    BRIEF
        .linearizability(ConcurrentLinkedQueue<Integer>::new)
        .operation("peek", Queue::peek)
        .check();
    BRIEF
        .linearizability(() -> new ArrayBlockingQueue<String>(1))
        .operation("peek", Queue::peek)
        .check();
  }

  @Test
  void failedAssertionIsNoResult() {
    RaceReport report =
        assertFails(
            Kind.EXCEPTION,
            Races.linearizability(Object::new)
                .action(
                    "fail",
                    _ -> {
                      throw new AssertionError("invariant");
                    }));

    assertThat(report.failure()).hasMessage("invariant");
  }

  @Test
  void mapOfTheJdkPassesAndTheReportSaysWhatWasNotSeen() {
    RaceReport report =
        BRIEF
            .linearizability(ConcurrentHashMap<Integer, Integer>::new)
            .operation("merge", ITEMS, (map, key) -> map.merge(key, 1, Integer::sum))
            .operation("remove", ITEMS, (map, key) -> map.remove(key))
            .operation("get", ITEMS, Map::get)
            .explore();

    assertThat(report.failed()).as("%s", report).isFalse();
    assertThat(report.exhaustive()).isFalse();
    assertThat(report.toString()).contains("each call into the JDK as one step");
  }

  @Test
  void checkThenActOnAMapOfTheJdkFails() {
    assertFails(
        Kind.EXCEPTION,
        Races.linearizability(ConcurrentSkipListMap<Integer, Integer>::new)
            .operation(
                "claim",
                ITEMS,
                (map, key) -> {
                  boolean isFree = !map.containsKey(key);
                  map.put(key, 1);
                  return isFree;
                }));
  }

  static final class Unguarded {
    private final Deque<Integer> items = new ArrayDeque<>();
    private int hint;

    void push(int item) {
      hint = item;
      items.push(item);
    }
  }

  @Test
  void raceOnAnUnsafeObjectFailsThoughAHarmlessOneComesFirst() {
    RaceReport report =
        assertFails(
            Kind.DATA_RACE,
            Races.linearizability(Unguarded::new).action("push", ITEMS, Unguarded::push));

    assertThat(report.toString()).contains("Data race on items (ArrayDeque)");
  }

  @Test
  void raceOnAFieldThatChangesNoResultIsOnlyListed() {
    RaceReport report =
        BRIEF
            .linearizability(Unguarded::new)
            .action("set", ITEMS, (box, value) -> box.hint = value)
            .operation("get", box -> box.hint)
            .explore();

    assertThat(report.failed()).isFalse();
    assertThat(report.toString()).contains("data races changed no result", "Unguarded.hint");
  }

  @Test
  void callMayWaitWhereItWouldWaitAlone() {
    BRIEF
        .linearizability(() -> new ArrayBlockingQueue<Integer>(1))
        .action("put", ITEMS, BlockingQueue::put)
        .operation("take", BlockingQueue::take)
        .check();
    BRIEF
        .linearizability(() -> new CountDownLatch(5))
        .action("countDown", CountDownLatch::countDown)
        .action("await", latch -> latch.await())
        .check();
  }

  static final class Permits {
    private int free;

    synchronized void release() {
      if (free++ == 0) {
        notify();
      }
    }

    synchronized void acquire() throws InterruptedException {
      while (free == 0) {
        wait();
      }
      free--;
    }
  }

  @Test
  void lostWakeUpIsADeadlock() {
    RaceReport report =
        assertFails(
            Kind.DEADLOCK,
            Races.linearizability(Permits::new)
                .action("release", Permits::release)
                .action("acquire", Permits::acquire));

    assertThat(report.toString()).contains("acquire() ...");
  }

  @Test
  void waitThatNothingCouldEndIsADeadlockAlthoughItHappensAloneToo() {
    assertFails(
        Kind.DEADLOCK,
        Races.linearizability(() -> new Semaphore(1))
            .action("neverReleases", lock -> lock.acquire())
            .operation("look", Semaphore::availablePermits));
  }

  @Test
  void loopThatNeverEndsIsALivelock() {
    assertFails(
        Kind.LIVELOCK,
        Races.configure()
            .maxSteps(2_000)
            .linearizability(() -> new AtomicInteger())
            .action(
                "spin",
                count -> {
                  while (count.incrementAndGet() != 0) {
                    Thread.onSpinWait();
                  }
                }));
  }

  record Point(int x, int y) {}

  enum Colour {
    RED,
    GREEN
  }

  static final class Handle {}

  static final class Shelf {
    private final List<Object> items = new ArrayList<>();

    synchronized Shelf add(Object item) {
      items.add(item);
      return this;
    }

    synchronized Object[] all() {
      return items.toArray();
    }
  }

  @Test
  void resultsAreComparedByContentsAndArgumentsByIdentity() {
    BRIEF
        .linearizability(Shelf::new)
        .operation(
            "add",
            List.of(new Point(1, 2), Colour.RED, new Handle(), new Handle(), new int[] {1}),
            Shelf::add)
        .operation("all", Shelf::all)
        .operation("queue", shelf -> new ArrayDeque<>(List.of(shelf.all())))
        .operation("first", shelf -> Arrays.stream(shelf.all()).findFirst())
        .check();
  }

  @Test
  void resultWithoutEqualsIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(
            Races.linearizability(Object::new).operation("make", _ -> new Handle())::explore)
        .withMessageContainingAll("Handle from \"make\"", "action()");
  }

  @Test
  void randomResultIsNotBlamedOnTheSchedule() {
    RaceReport report =
        Races.linearizability(Object::new)
            .operation("draw", _ -> ThreadLocalRandom.current().nextInt())
            .explore();

    assertThat(report.kind()).as("%s", report).isEqualTo(Kind.NONDETERMINISM);
  }

  @Test
  void checkNeedsOperationsAndArguments() {
    var empty = Races.linearizability(Object::new);

    assertThatIllegalStateException().isThrownBy(empty::check).withMessageContaining("operation()");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> empty.operation("equals", List.of(), Object::equals))
        .withMessageContaining("no arguments");
  }

  private static <Q extends ClosableQueue<Integer>> Linearizability<Q> asQueue(
      RaceComputation<Q> factory) {
    return Races.configure()
        .maxSchedules(10_000)
        .linearizability(factory)
        .operation("offer", ITEMS, (queue, item) -> queue.offer(item))
        .action("put", ITEMS, (queue, item) -> queue.put(item))
        .operation("poll", queue -> queue.poll())
        .operation("take", queue -> queue.take())
        .operation("peek", queue -> queue.peek())
        .operation("size", queue -> queue.size())
        .operation("remove", ITEMS, (queue, item) -> queue.remove(item))
        .action("clear", queue -> queue.clear())
        .action("close", queue -> queue.close())
        .operation("isClosed", queue -> queue.isClosed());
  }

  @Test
  void threadQueueIsLinearizable() {
    asQueue(() -> new ThreadQueue<Integer>()).check();
  }

  @Test
  void sizedQueueIsLinearizable() {
    asQueue(() -> new SizedQueue<Integer>(2))
        .action("setMax", List.of(1, 3), SizedQueue::setMax)
        .check();
  }
}
