package dev.rubato.libraries.races;

import static dev.rubato.libraries.races.Verdicts.assertFailsAndReplays;
import static dev.rubato.libraries.races.Verdicts.assertPasses;
import static dev.rubato.libraries.races.Verdicts.both;
import static dev.rubato.libraries.races.Verdicts.twice;
import static dev.rubato.race.RaceReport.Kind.DATA_RACE;
import static dev.rubato.race.RaceReport.Kind.DEADLOCK;
import static dev.rubato.race.RaceReport.Kind.EXCEPTION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.inOrder;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.Appender;
import ch.qos.logback.core.AppenderBase;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import dev.rubato.libraries.races.Verdicts.Box;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.mockito.InOrder;

/** The user's code under Logback and Mockito, which are not rewritten. */
@SuppressWarnings("DirectInvocationOnMock") // The threads stand for the code under test.
class ToolCallbacksTest {
  interface Mailer {
    int send(String to);
  }

  private static Logger loggerWith(boolean isSynchronized, Runnable listener) {
    Appender<ILoggingEvent> appender =
        isSynchronized
            ? new AppenderBase<>() {
              @Override
              protected void append(ILoggingEvent event) {
                listener.run();
              }
            }
            : new UnsynchronizedAppenderBase<>() {
              @Override
              protected void append(ILoggingEvent event) {
                listener.run();
              }
            };
    Logger logger = new LoggerContext().getLogger("audit");
    appender.start();
    logger.addAppender(appender);
    return logger;
  }

  private static void countLines(boolean isSynchronized) throws Exception {
    Box lines = new Box();
    Logger logger = loggerWith(isSynchronized, () -> lines.value++);
    twice(() -> logger.info("hello"));
    assertThat(lines.value).isEqualTo(2);
  }

  @Test
  void onlyASynchronizedAppenderMayKeepAPlainCount() {
    assertThat(assertPasses(() -> countLines(true))).contains("was exhaustive");
    assertFailsAndReplays(EXCEPTION, () -> countLines(false));
  }

  @Test
  void appenderThatTakesALockOfItsCallersDeadlocks() {
    assertFailsAndReplays(
        DEADLOCK,
        () -> {
          Box lines = new Box();
          Logger logger =
              loggerWith(
                  true,
                  () -> {
                    synchronized (lines) {
                      lines.value++;
                    }
                  });
          both(
              () -> logger.info("outside"),
              () -> {
                synchronized (lines) {
                  logger.info("inside");
                }
              });
        });
  }

  @Test
  void mockCountsCallsFromTwoThreads() {
    assertPasses(
        () -> {
          Mailer mailer = mock(Mailer.class);
          twice(() -> mailer.send("ann"));
          verify(mailer, times(2)).send("ann");
        });
  }

  @Test
  void eitherThreadMayGetAMocksFirstAnswer() {
    assertFailsAndReplays(
        EXCEPTION,
        () -> {
          Mailer mailer = mock(Mailer.class);
          when(mailer.send("ann")).thenReturn(1, 2);
          both(() -> mailer.send("ann"), () -> assertThat(mailer.send("ann")).isOne());
        });
  }

  @Test
  void threadsSwitchBetweenASignalAndACallOnAMock() {
    assertFailsAndReplays(
        EXCEPTION,
        () -> {
          Mailer mailer = mock(Mailer.class);
          CountDownLatch early = new CountDownLatch(1);
          both(
              () -> {
                early.countDown();
                mailer.send("ann");
              },
              () -> {
                early.await();
                mailer.send("bob");
              });
          InOrder order = inOrder(mailer);
          order.verify(mailer).send("ann");
          order.verify(mailer).send("bob");
        });
  }

  @Test
  void answersRunSideBySide() {
    assertFailsAndReplays(
        DATA_RACE,
        () -> {
          Mailer mailer = mock(Mailer.class);
          Box sent = new Box();
          doAnswer(_ -> sent.value++).when(mailer).send("ann");
          twice(() -> mailer.send("ann"));
        });
  }
}
