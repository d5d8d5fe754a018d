package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.EXCEPTION;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.start;
import static dev.rubato.race.Threads.together;
import static dev.rubato.race.Threads.unchecked;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.fiber.Generator;
import dev.rubato.function.Action;
import dev.rubato.race.Threads.Counter;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.SizedQueue;
import dev.rubato.testing.ChildJvm;
import java.io.File;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Reports, shrinking and tokens. */
class ReplayTest {
  /**
   * Users keep tokens in their tests. If one of these stops working, raise the format's version.
   */
  private static final String LOST_UPDATE = "r1-en5pi7nr6nmuh7y64ec";

  private static final String LOST_UPDATE_2 = "r2-en5pi7nr6nmuh86cjs1";

  private static final String RUBY = "r1-sw4jub0kv840jji9s6o1xo07f";
  private static final String MIXED = "r1-8nqnardjwfxaee070ie27xcn98s22t9nmnid4n3xy61hqew";

  private static final String LOCKS =
      "r1-2tenbjauld6g13hp6s5gv2pq6oz2tlg2ikz133v8urgpuvn4dec2gd3hs22as40fwx";
  private static final String SIGNALS =
      "r1-1fe86jl66vateaq0wl9vbxnjhb3w6qm7xxx46h4875ezksdbpo3dzikd5mnw";
  private static final String FUTURES =
      "r1-3yfxlh575anynsy9waucnl180cnks5f1gg06kikbr51ci1bfxhk3bt7agdp3fdd7lsm5i";
  private static final String HANDLES = "r1-vcwodpgesjlrwrfx5mveit";

  /** Uses Rubato's own switch points: a Mutex, a queue, a fiber, a Ractor and a port. */
  private static String ruby() throws InterruptedException {
    StringBuilder log = new StringBuilder();
    Mutex mutex = new Mutex();
    SizedQueue<String> queue = new SizedQueue<>(1);
    Port<String> port = new Port<>();
    try (GlobalLock lock = GlobalLock.create()) {
      for (String name : List.of("a", "b")) {
        Ractor.spawn(_ -> port.send(name));
        lock.start(
            () -> {
              mutex.synchronize(() -> log.append(name));
              queue.push(Generator.<String>of(out -> out.yield(name)).next());
            });
      }
      String popped = queue.pop() + queue.pop();
      return log + " " + popped + " " + port.receive() + port.receive();
    }
  }

  private static void lostUpdate() throws InterruptedException {
    Counter counter = new Counter();
    Thread other = start(() -> counter.value += 1);
    counter.value += 1;
    other.join();
    if (counter.value != 2) {
      throw new IllegalStateException("lost an update");
    }
  }

  /** Uses a pool, a monitor, a Ruby thread, a timeout and a random number. */
  @SuppressWarnings("JdkObsolete") // For its monitor.
  private static String mixed() throws Exception {
    StringBuffer log = new StringBuffer();
    BlockingQueue<Integer> queue = new LinkedBlockingQueue<>();
    RubyThread<?> ruby = RubyThread.start(() -> log.append("ruby "));
    try (ExecutorService pool = Executors.newFixedThreadPool(2)) {
      pool.execute(() -> queue.add(new Random().nextInt(100)));
      pool.execute(() -> log.append("pool "));
      log.append(queue.poll(10, MILLISECONDS)).append(' ');
    }
    ruby.join();
    return log.toString();
  }

  /** Uses a ReentrantLock, its condition, a latch, and wait and notify. */
  @SuppressWarnings({"JdkObsolete", "WaitNotInLoop"}) // For its monitor, and each way to wake.
  private static String locks() throws InterruptedException {
    StringBuffer log = new StringBuffer();
    ReentrantLock lock = new ReentrantLock();
    Condition changed = lock.newCondition();
    CountDownLatch latch = new CountDownLatch(1);
    together(
        () -> {
          lock.lock();
          try {
            log.append(changed.await(5, MILLISECONDS));
          } finally {
            lock.unlock();
          }
          latch.countDown();
        },
        () -> {
          if (lock.tryLock()) {
            try {
              changed.signal();
            } finally {
              lock.unlock();
            }
          }
          synchronized (log) {
            log.append('n').notifyAll();
          }
        },
        () -> {
          synchronized (log) {
            log.wait(5);
          }
          log.append(latch.await(5, MILLISECONDS));
        });
    return log.toString();
  }

  /** Uses parking, an interrupt, a sleep, the clock, a timed join and a busy wait. */
  @SuppressWarnings("JdkObsolete") // For its monitor.
  private static String signals() throws InterruptedException {
    StringBuffer log = new StringBuffer();
    AtomicInteger turn = new AtomicInteger();
    Thread parker =
        start(
            () -> {
              LockSupport.parkNanos(1_000);
              log.append(Thread.interrupted());
              while (turn.get() == 0) {
                Thread.onSpinWait();
              }
              log.append(System.nanoTime());
            });
    together(
        () -> LockSupport.unpark(parker),
        () -> {
          Thread.sleep(1);
          parker.interrupt();
        });
    turn.set(1);
    parker.join(1);
    log.append(parker.isAlive());
    parker.join();
    return log.toString();
  }

  /** Uses a scheduled pool, its futures and a CompletableFuture. */
  @SuppressWarnings("JdkObsolete") // For its monitor.
  private static String futures() throws Exception {
    StringBuffer log = new StringBuffer();
    try (ScheduledExecutorService pool = Executors.newScheduledThreadPool(2)) {
      Future<?> late = pool.schedule(() -> log.append("late "), 1, MILLISECONDS);
      Future<?> soon = pool.submit(() -> log.append("soon "));
      CompletableFuture<String> stage =
          CompletableFuture.supplyAsync(() -> "made ")
              .completeOnTimeout("overdue ", 1, MILLISECONDS)
              .thenApply(made -> made + soon.isDone());
      log.append(late.cancel(true)).append(stage.get());
      soon.get();
    }
    return log.toString();
  }

  /** Uses a var handle, reflection, an array that is passed to the JDK and a concurrent map. */
  private static String handles() throws Exception {
    Counter counter = new Counter();
    VarHandle value = MethodHandles.lookup().findVarHandle(Counter.class, "value", int.class);
    int[] cells = new int[2];
    Map<Integer, String> seen = new ConcurrentHashMap<>();
    together(
        () -> {
          Arrays.fill(cells, (int) value.getAndAdd(counter, 1) + 1);
          seen.putIfAbsent(0, "first");
        },
        () -> {
          Counter.class.getDeclaredField("value").setInt(counter, 5);
          seen.put(seen.size(), Arrays.toString(cells.clone()));
        });
    return counter.value + " " + seen;
  }

  @Test
  void reportShowsTheInterleavingWithValuesAndLines() {
    assertThatThrownBy(() -> Races.check(ReplayTest::lostUpdate))
        .isInstanceOf(AssertionError.class)
        .hasCause(new IllegalStateException("lost an update"))
        .satisfies(
            failure ->
                assertThat(failure.getMessage().replaceAll("java:\\d+", "java:N"))
                    .isEqualTo(
                        """
            main failed at ReplayTest.java:N: java.lang.IllegalStateException: lost an update [token r2-en5pi7nr6nmuh86cjs1]

            Data race on Counter.value: nothing orders these two.
              main reads it at ReplayTest.java:N
              thread-1 writes it at ReplayTest.java:N
            Guard it with a lock, or make it volatile or atomic. If the race is harmless, mark the field @BenignRace.

            main                    | thread-1                | where
            ------------------------+-------------------------+------
            start thread-1          |                         | Threads.java:N
            read Counter.value -> 0 |                         | ReplayTest.java:N  <- race
                                    | read Counter.value -> 0 | ReplayTest.java:N
                                    | write Counter.value = 1 | ReplayTest.java:N  <- race
            write Counter.value = 1 |                         | ReplayTest.java:N
            thread-1.join()         |                         | ReplayTest.java:N
            read Counter.value -> 1 |                         | ReplayTest.java:N

            Found after 2 schedules, 1 of them sampled at random.
            Replay it with Races.replay("r2-en5pi7nr6nmuh86cjs1", body)"""));
  }

  @Test
  void failingScheduleIsShrunkToTheSwitchesThatMatter() {
    RaceReport report =
        assertFails(
            EXCEPTION,
            () -> {
              AtomicInteger noise = new AtomicInteger();
              AtomicInteger counter = new AtomicInteger();
              Action<?> work =
                  () -> {
                    noise.incrementAndGet();
                    noise.incrementAndGet();
                    counter.set(counter.get() + 1);
                    noise.incrementAndGet();
                  };
              together(work, work, work, work);
              assertThat(counter).hasValue(4);
            });
    List<Integer> columns =
        report
            .toString()
            .lines()
            .filter(line -> line.matches(".*\\|.*(noise|counter)\\..*"))
            .map(line -> Math.max(line.indexOf("noise."), line.indexOf("counter.")))
            .toList();
    assertThat(columns).hasSize(20);
    long switches =
        IntStream.range(1, columns.size())
            .filter(i -> !columns.get(i).equals(columns.get(i - 1)))
            .count();
    assertThat(switches).as("%s", report).isLessThanOrEqualTo(5);
    assertThat(report.token()).hasSizeLessThan(32);
  }

  @Test
  void crowdOfThreadsGetsAFewColumnsAndAShortToken() {
    RaceReport report =
        assertFails(
            EXCEPTION,
            () -> {
              AtomicInteger first = new AtomicInteger();
              AtomicInteger second = new AtomicInteger();
              for (int i = 0; i < 100; i++) {
                start(
                    () -> {
                      first.set(1);
                      second.set(1);
                    });
              }
              start(() -> assertThat(first.get()).isLessThanOrEqualTo(second.get()));
            });
    assertThat(report.toString()).contains("thread-101 failed", "second.get() -> 0");
    assertThat(report.toString().lines()).hasSizeLessThan(60);
    assertThat(report.token()).hasSizeLessThan(40);
  }

  @Test
  void storedTokensStillReplay() {
    assertThat(Races.replay(LOST_UPDATE, ReplayTest::lostUpdate).failure())
        .hasMessage("lost an update");
    assertThat(Races.replay(LOST_UPDATE_2, ReplayTest::lostUpdate).failure())
        .hasMessage("lost an update");
    assertThat(Races.replayValue(MIXED, ReplayTest::mixed)).isEqualTo("ruby 97pool  ");
    assertThat(Races.replayValue(RUBY, ReplayTest::ruby)).isEqualTo("ba ab ba");
  }

  @Test
  void storedTokensStillReplayThroughEachModel() {
    assertThat(Races.replayValue(LOCKS, ReplayTest::locks)).isEqualTo("falsenfalse");
    assertThat(Races.replayValue(SIGNALS, ReplayTest::signals)).isEqualTo("true1001000true");
    assertThat(Races.replayValue(FUTURES, ReplayTest::futures))
        .isEqualTo("truelate overdue falsesoon ");
    assertThat(Races.replayValue(HANDLES, ReplayTest::handles)).isEqualTo("6 {0=first, 1=[6, 6]}");
  }

  static final class ReplayOften {
    public static void main(String[] arguments) {
      Set<String> seen = new TreeSet<>();
      for (int i = 0; i < 1_000; i++) {
        seen.add(Races.replayValue(System.getProperty("token"), ReplayTest::mixed));
      }
      System.out.println(seen);
    }
  }

  @Test
  void tokenReplaysAThousandTimesInANewJvm() throws Exception {
    Outcomes<String> outcomes = Races.configure().maxSchedules(1_200).outcomes(ReplayTest::mixed);
    String last = List.copyOf(outcomes).getLast();
    assertThat(ChildJvm.run(ReplayOften.class, "-Dtoken=" + outcomes.tokenFor(last)).cleanOutput())
        .isEqualTo("[" + last + "]");
  }

  @Test
  void everySlipInATokenIsNoticed() {
    for (int i = 3; i < LOST_UPDATE.length(); i++) {
      char other = LOST_UPDATE.charAt(i) == 'a' ? 'b' : 'a';
      for (String slip :
          List.of(
              LOST_UPDATE.substring(0, i),
              LOST_UPDATE.substring(0, i) + other + LOST_UPDATE.substring(i + 1))) {
        assertThatThrownBy(() -> Races.replay(slip, ReplayTest::lostUpdate))
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessageContaining("mistyped");
      }
    }
  }

  @Test
  void tokenOfOtherCodeOrAnotherFormatIsRefused() {
    assertThatThrownBy(() -> Races.replay(LOST_UPDATE, ReplayTest::mixed))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("is stale");
    assertThatThrownBy(
            () -> Races.replay(LOST_UPDATE.replace("r1-", "r3-"), ReplayTest::lostUpdate))
        .hasMessageContaining("has format r3");
    assertThatThrownBy(
            () -> Races.replay(LOST_UPDATE.replace("r1-", "r2-"), ReplayTest::lostUpdate))
        .hasMessageContaining("mistyped");
  }

  private static List<Integer> order(int increments) throws InterruptedException {
    Queue<Integer> log = new ConcurrentLinkedQueue<>();
    Function<Integer, Action<?>> writer =
        id ->
            () -> {
              for (int i = 0; i < increments; i++) {
                log.add(id);
              }
            };
    together(writer.apply(1), writer.apply(2), writer.apply(3));
    return List.copyOf(log);
  }

  @Test
  void smallSearchFindsEveryOrder() {
    Outcomes<List<Integer>> orders = Races.outcomes(() -> order(3));
    assertThat(orders).hasSize(1_680);
    assertThat(orders.exhaustive()).isTrue();
  }

  @Test
  void seedsSplitALargeSearchAndEachRepeatsItself() {
    Explorer brief = Races.configure().maxSchedules(300);
    Outcomes<List<Integer>> first = brief.seed(1).outcomes(() -> order(10));
    assertThat(first.exhaustive()).isFalse();
    assertThat(first.schedules()).isEqualTo(300);
    assertThat(brief.seed(1).outcomes(() -> order(10))).isEqualTo(first);
    assertThat(brief.seed(2).outcomes(() -> order(10)).stream().filter(first::contains))
        .hasSizeLessThan(60);
  }

  @Test
  void outcomesThrowsIfAScheduleFails() {
    assertThatThrownBy(
            () ->
                Races.outcomes(
                    () -> {
                      lostUpdate();
                      return 1;
                    }))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("lost an update");
  }

  @Test
  void badSettingsAreRefused() {
    assertThatThrownBy(() -> Races.configure().maxSchedules(0))
        .hasMessageContaining("maxSchedules must be at least 1");
    assertThatThrownBy(() -> Races.configure().maxStall(Duration.ofSeconds(-1)))
        .hasMessageContaining("maxStall");
    assertThat(Races.explore(() -> Races.check(() -> {})).failure())
        .hasMessageContaining("cannot start another");
  }

  static final class MillionSchedules {
    public static void main(String[] arguments) {
      RaceReport report =
          Races.configure()
              .maxSchedules(1_000_000)
              .explore(
                  () -> {
                    AtomicInteger counter = new AtomicInteger();
                    Thread.startVirtualThread(
                        unchecked(
                            () -> {
                              counter.addAndGet(new Random().nextInt());
                              new CountDownLatch(1).await();
                            }));
                    counter.incrementAndGet();
                  });
      System.out.println(report.failed() + " " + report.schedules());
    }
  }

  @Test
  void millionSchedulesFitInASmallHeap() throws Exception {
    assertThat(ChildJvm.run(MillionSchedules.class, "-Xmx16m", "-XX:+UseSerialGC").cleanOutput())
        .isEqualTo("false 1000000");
  }

  static final class Covered {
    public static void main(String[] arguments) {
      System.out.println(Races.explore(ReplayTest::lostUpdate).token());
      System.out.println(Races.outcomes(() -> order(1)).size());
    }
  }

  @Test
  void coverageAgentChangesNothing() throws Exception {
    String agent =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> entry.contains("org.jacoco.agent"))
            .findFirst()
            .orElseThrow();
    assertThat(
            ChildJvm.run(Covered.class, "-javaagent:" + agent + "=output=none")
                .cleanOutput()
                .lines())
        .containsExactly(LOST_UPDATE_2, "6");
  }
}
