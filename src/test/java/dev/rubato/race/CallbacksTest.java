package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DEADLOCK;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertLosesUpdate;
import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.together;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.function.Action;
import dev.rubato.race.Threads.Counter;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

/** The program's own code, where the JDK calls it under a lock. */
class CallbacksTest {
  private static Logger loggerWith(Consumer<LogRecord> listener) {
    Logger logger = Logger.getAnonymousLogger();
    logger.setUseParentHandlers(false);
    logger.addHandler(
        new Handler() {
          @Override
          public void publish(LogRecord record) {
            listener.accept(record);
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        });
    return logger;
  }

  /** The stream holds its monitor around each write. */
  private static PrintStream printingTo(Runnable listener) {
    return new PrintStream(
        new OutputStream() {
          @Override
          public void write(int b) {
            listener.run();
          }
        });
  }

  private static void withOut(Runnable listener, Action<?>... actions) throws InterruptedException {
    System.setOut(printingTo(listener));
    together(actions);
  }

  @Test
  void handlerOfALoggerCanSwitch() {
    assertLosesUpdate(
        () -> {
          Counter lines = new Counter();
          Logger logger = loggerWith(_ -> lines.value++);
          together(() -> logger.info("a"), () -> logger.info("b"));
          return lines.value;
        });
  }

  @Test
  void everyOrderOfWhatIsHeardIsTried() {
    assertOutcomes(
        () -> {
          Queue<String> heard = new ConcurrentLinkedQueue<>();
          Logger logger = loggerWith(record -> heard.add(record.getMessage()));
          together(() -> logger.info("a"), () -> logger.info("b"));
          return String.join("", heard);
        },
        "ab",
        "ba");
  }

  @Test
  void realMonitorOrdersTheCallbacksUnderIt() {
    PrintStream before = System.out;
    assertOutcomes(
        () -> {
          Counter bytes = new Counter();
          withOut(() -> bytes.value++, () -> System.out.print('a'), () -> System.out.print('b'));
          return bytes.value;
        },
        2);
    assertThat(System.out).isSameAs(before);
  }

  private static void printUnderALock() throws InterruptedException {
    Object lock = new Object();
    Counter bytes = new Counter();
    Runnable count =
        () -> {
          synchronized (lock) {
            bytes.value++;
          }
        };
    withOut(
        count,
        () -> System.out.print('a'),
        () -> {
          synchronized (lock) {
            System.out.print('b');
          }
        });
  }

  @Test
  void deadlockThroughARealMonitorIsFoundAndReplays() {
    RaceReport report = assertFails(DEADLOCK, CallbacksTest::printUnderALock);
    assertThat(report.toString()).contains("PrintStream", "held by thread-1", "held by thread-2");
    String token = requireNonNull(report.token());
    assertThat(Races.replay(token, CallbacksTest::printUnderALock).kind()).isEqualTo(DEADLOCK);
  }

  private static int load(int one, int other) throws InterruptedException {
    Map<Integer, Integer> map = new ConcurrentHashMap<>();
    AtomicInteger calls = new AtomicInteger();
    Function<Integer, Integer> loader =
        key -> {
          calls.set(calls.get() + 1);
          return key;
        };
    together(() -> map.computeIfAbsent(one, loader), () -> map.computeIfAbsent(other, loader));
    return calls.get();
  }

  @Test
  void functionsOfAConcurrentMapOverlapOnlyForDifferentKeys() {
    assertOutcomes(() -> load(1, 1), 1);
    assertOutcomes(() -> load(1, 2), 1, 2);
  }

  @Test
  void functionsThatComputeInEachOthersMapDeadlock() {
    assertFails(
        DEADLOCK,
        () -> {
          Map<Integer, Integer> one = new ConcurrentHashMap<>();
          Map<Integer, Integer> other = new ConcurrentHashMap<>();
          together(
              () -> one.computeIfAbsent(1, _ -> other.merge(1, 1, Integer::sum)),
              () -> other.computeIfAbsent(1, _ -> one.merge(1, 1, Integer::sum)));
        });
  }

  @Test
  void plainLoggingIsNoStep() {
    RaceReport report =
        Races.explore(
            () -> {
              Logger logger = Logger.getLogger("quiet");
              together(() -> logger.fine("a"), () -> logger.fine("b"));
            });
    assertThat(report.exhaustive()).isTrue();
    assertThat(report.schedules()).isOne();
  }
}
