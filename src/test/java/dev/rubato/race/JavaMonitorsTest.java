package dev.rubato.race;

import static dev.rubato.race.RaceReport.Kind.DEADLOCK;
import static dev.rubato.race.Threads.assertFails;
import static dev.rubato.race.Threads.assertOutcomes;
import static dev.rubato.race.Threads.assertProven;
import static dev.rubato.race.Threads.start;
import static dev.rubato.race.Threads.together;
import static dev.rubato.race.Threads.unchecked;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

/** {@code synchronized}, {@code wait} and {@code notify}. */
class JavaMonitorsTest {
  private static final class Account {
    private int balance;

    synchronized void add(int amount) {
      if (amount < 0) {
        throw new IllegalArgumentException();
      }
      assertThat(Thread.holdsLock(this)).isTrue();
      balance += amount;
    }

    synchronized void moveTo(Account other) {
      other.add(balance);
    }
  }

  @Test
  void synchronizedMethodExcludesAndUnlocksOnFailure() {
    assertOutcomes(
        () -> {
          Account account = new Account();
          together(
              () -> account.add(1),
              () -> account.add(1),
              () -> assertThatThrownBy(() -> account.add(-1)));
          return account.balance;
        },
        2);
  }

  @Test
  void lockOrderDeadlockSaysWhoHoldsWhat() {
    RaceReport report =
        assertFails(
            DEADLOCK,
            () -> {
              Account a = new Account();
              Account b = new Account();
              together(() -> a.moveTo(b), () -> b.moveTo(a));
            });
    assertThat(report.toString())
        .containsPattern(
            "thread-1 waits for Account#2 at JavaMonitorsTest.java:\\d+, held by thread-2 since JavaMonitorsTest.java:\\d+")
        .contains("thread-2 waits for Account at", "main waits for the end of thread-1");
  }

  @Test
  @SuppressWarnings("WaitNotInLoop") // The bug to find.
  void lostNotifyIsADeadlockEvenAfterTheBodyHasEnded() {
    RaceReport report =
        assertFails(
            DEADLOCK,
            () -> {
              Object monitor = new Object();
              start(
                  () -> {
                    synchronized (monitor) {
                      monitor.wait();
                    }
                  });
              synchronized (monitor) {
                monitor.notify();
              }
            });
    assertThat(report.toString()).contains("thread-1 waits for a signal on monitor (Object)");
  }

  @Test
  @SuppressWarnings("WaitNotInLoop") // Each waiter is woken once.
  void notifyMayWakeAnyWaiter() {
    assertOutcomes(
        () -> {
          Object monitor = new Object();
          BlockingQueue<String> woken = new LinkedBlockingQueue<>();
          for (String name : List.of("first", "second")) {
            Thread.ofVirtual()
                .start(
                    unchecked(
                        () -> {
                          synchronized (monitor) {
                            monitor.wait();
                          }
                          woken.add(name);
                        }));
            SECONDS.sleep(5);
          }
          synchronized (monitor) {
            monitor.notify();
          }
          return woken.take();
        },
        "first",
        "second");
  }

  @Test
  void waitWithoutTheMonitorIsRefused() {
    assertProven(
        () ->
            assertThatThrownBy(new Object()::wait)
                .isInstanceOf(IllegalMonitorStateException.class));
  }
}
