package dev.rubato.agent;

import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.IsolationException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.fiber.Async;
import dev.rubato.ractor.Ractor;
import dev.rubato.testing.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Code that never calls Rubato is switched, killed and timed out. Each scenario would hang. */
class BusyLoopTest {
  private static final String ALL =
      "[EMPTY, LONG_COUNTER, OVERFLOW, NESTED, SWITCH, RECURSION, STREAM]";

  private static long sink;

  /** Ways to compute for ever. */
  enum Busy {
    EMPTY,
    LONG_COUNTER,
    OVERFLOW,
    NESTED,
    SWITCH,
    RECURSION,
    STREAM;

    void run() {
      switch (this) {
        case EMPTY -> {
          while (true) {}
        }
        case LONG_COUNTER -> {
          for (long i = 0; i < Long.MAX_VALUE; i++) {
            sink += i;
          }
        }
        case OVERFLOW -> sumUpTo(Integer.MAX_VALUE);
        case NESTED -> {
          for (int i = 0; i < Integer.MAX_VALUE; i++) {
            for (int j = 0; j < 10_000; j++) {
              sink = sink * 31 + j;
            }
          }
        }
        case SWITCH -> dispatch(0);
        case RECURSION -> sink = fibonacci(200);
        case STREAM -> LongStream.range(0, Long.MAX_VALUE).forEach(i -> sink += i);
      }
    }

    private static void sumUpTo(int last) {
      for (int i = 0; i <= last; i++) {
        sink += i;
      }
    }

    private static void dispatch(int opcode) {
      while (true) {
        switch (opcode) {
          case 1 -> sink++;
          case 2 -> sink--;
          default -> {}
        }
      }
    }

    private static long fibonacci(int n) {
      return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }
  }

  private static String resultOf(String scenario) throws Exception {
    return AgentJvm.resultOf(BusyLoopTest.class, scenario);
  }

  @Test
  void everyKindOfLoopSharesTheLockAndCanBeKilled() throws Exception {
    assertThat(resultOf("shareAndKill")).isEqualTo(ALL);
  }

  static Object shareAndKill() throws Exception {
    List<Busy> unwound = new ArrayList<>();
    try (GlobalLock lock = GlobalLock.create(Duration.ofMillis(50))) {
      for (Busy busy : Busy.values()) {
        RubyThread<?> thread =
            lock.start(
                () -> {
                  try {
                    busy.run();
                  } finally {
                    unwound.add(busy);
                  }
                });
        lock.run(thread::kill);
        thread.join();
      }
    }
    return unwound;
  }

  @Test
  void everyKindOfLoopTimesOutOnAPlainThread() throws Exception {
    assertThat(resultOf("timeOut")).isEqualTo(ALL);
  }

  static Object timeOut() {
    List<Busy> timedOut = new ArrayList<>();
    for (Busy busy : Busy.values()) {
      try {
        Timeouts.run(SHORT, busy::run);
      } catch (TimeoutExpiredException e) {
        timedOut.add(busy);
      }
    }
    return timedOut;
  }

  @Test
  void theTimeslicePropertyDecidesWhenALoopPasses() throws Exception {
    String[] hour = {AgentJvm.FLAG, "-Ddev.rubato.timeslice=3600000", AgentJvm.expecting(false)};
    String[] millisecond = {AgentJvm.FLAG, "-Ddev.rubato.timeslice=1", AgentJvm.expecting(true)};
    assertThat(AgentJvm.run(BusyLoopTest.class, "rivalRuns", hour).cleanOutput())
        .isEqualTo("false");
    assertThat(AgentJvm.run(BusyLoopTest.class, "rivalRuns", millisecond).cleanOutput())
        .isEqualTo("true");
  }

  static Object rivalRuns() throws Exception {
    AtomicBoolean ran = new AtomicBoolean();
    long patience = Long.getLong(AgentJvm.PATIENCE);
    return RubyThread.start(
            () -> {
              RubyThread.start(() -> ran.set(true));
              long start = System.nanoTime();
              while (!ran.get() && System.nanoTime() - start < patience) {}
              return ran.get();
            })
        .value();
  }

  @Test
  void aMaskHoldsARaiseBackFromALoop() throws Exception {
    assertThat(resultOf("masked")).isEqualTo("[masked part done, stop]");
  }

  static Object masked() throws Exception {
    List<String> events = new ArrayList<>();
    RubyThread<?> thread =
        Waits.quiet(
            () -> {
              try {
                RubyThread.handleInterrupt(
                    IllegalStateException.class,
                    RubyThread.Timing.NEVER,
                    () -> {
                      RubyThread.current().raise(new IllegalStateException("stop"));
                      spin(SHORT);
                      events.add("masked part done");
                    });
              } catch (IllegalStateException e) {
                events.add(e.getMessage());
              }
              return null;
            });
    thread.join();
    return events;
  }

  @Test
  void aBusyTaskTimesOutUnderAFiberScheduler() throws Exception {
    assertThat(resultOf("busyTask")).isEqualTo("timed out");
  }

  static Object busyTask() throws Exception {
    try {
      Timeouts.run(SHORT, () -> Async.call(task -> task.async(_ -> Busy.fibonacci(200)).value()));
      return "returned";
    } catch (TimeoutExpiredException e) {
      return "timed out";
    }
  }

  @Test
  void aWovenRactorBodyIsStillIsolated() throws Exception {
    assertThat(resultOf("ractors")).startsWith("55, refused: ").contains("BusyLoopTest.sink");
  }

  static Object ractors() throws Exception {
    long result = Ractor.start(10, (n, _) -> Busy.fibonacci(n)).value();
    try {
      return Ractor.start(_ -> sink).value();
    } catch (IsolationException e) {
      return result + ", refused: " + e.getMessage();
    }
  }

  @Test
  void aKillThatEndsASleepLetsFinallyCallItsMethods() throws Exception {
    assertThat(resultOf("killedInSleep")).isEqualTo("[handled, cleaned]");
  }

  static Object killedInSleep() throws Exception {
    List<String> events = new ArrayList<>();
    RubyThread<?> thread =
        Waits.parked(
            () -> {
              try {
                Thread.sleep(Waits.LONG);
              } catch (InterruptedException e) {
                note(events, "handled");
                throw e;
              } finally {
                note(events, "cleaned");
              }
            });
    thread.kill();
    thread.join();
    return events;
  }

  @Test
  void aKillThatArrivesDuringCleanupWaitsForIt() throws Exception {
    assertThat(resultOf("killedInCleanup")).isEqualTo("[body, finally, body, close]");
  }

  static Object killedInCleanup() throws Exception {
    List<String> events = new ArrayList<>();
    killInFinally(events, () -> note(events, "finally"));
    killWhile(
        killed -> {
          class Resource implements AutoCloseable {
            @Override
            public void close() {
              killed.run();
              note(events, "close");
            }
          }
          try (var _ = new Resource()) {
            note(events, "body");
          }
        });
    return events;
  }

  @Test
  void anEndlessFinallyBlockCanStillBeKilled() throws Exception {
    assertThat(resultOf("endlessCleanup")).isEqualTo("[body]");
  }

  static Object endlessCleanup() throws Exception {
    List<String> events = new ArrayList<>();
    killInFinally(events, Busy.EMPTY::run);
    return events;
  }

  private static void killInFinally(List<String> events, Runnable cleanup)
      throws InterruptedException {
    killWhile(
        killed -> {
          try {
            note(events, "body");
          } finally {
            killed.run();
            cleanup.run();
          }
        });
  }

  @Test
  void aClassInitialiserIsNeitherSwitchedNorCutShort() throws Exception {
    assertThat(resultOf("killedInInitialiser")).isEqualTo("rival ran: false, value: 42");
  }

  private static Runnable duringInitialiser;
  private static volatile boolean rivalRan;

  private static final class Slow {
    static final boolean SAW_RIVAL;
    static final int VALUE;

    static {
      duringInitialiser.run();
      spin(Duration.ofMillis(300));
      SAW_RIVAL = rivalRan;
      VALUE = 42;
    }
  }

  static Object killedInInitialiser() throws Exception {
    killWhile(
        killed -> {
          duringInitialiser =
              () -> {
                RubyThread.start(() -> rivalRan = true);
                killed.run();
              };
          sink = Slow.VALUE;
        });
    return "rival ran: " + Slow.SAW_RIVAL + ", value: " + Slow.VALUE;
  }

  private interface Victim {
    /** Calling {@code killed} has the thread killed from outside, and returns once it has been. */
    void run(Runnable killed);
  }

  /** Runs the body and then an endless loop, so that this returns only if the kill arrives. */
  private static void killWhile(Victim body) throws InterruptedException {
    CountDownLatch ready = new CountDownLatch(1);

    RubyThread<?> thread =
        RubyThread.start(
            () -> {
              body.run(
                  () -> {
                    ready.countDown();
                    while (!RubyThread.current().hasPendingInterrupt()) {}
                  });
              Busy.EMPTY.run();
            });
    ready.await();
    thread.kill();

    until(() -> !thread.isAlive());
  }

  private static void note(List<String> events, String event) {
    events.add(event);
  }

  private static void spin(Duration time) {
    long start = System.nanoTime();
    while (System.nanoTime() - start < time.toNanos()) {}
  }
}
