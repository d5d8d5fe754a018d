package dev.rubato.ractor;

import static dev.rubato.ractor.Fixtures.ask;
import static dev.rubato.ractor.Fixtures.exitOf;
import static dev.rubato.ractor.Fixtures.obedient;
import static dev.rubato.ractor.Fixtures.quiet;
import static dev.rubato.ractor.Fixtures.tell;
import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.parked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.RubyThread;
import dev.rubato.error.RactorFailedException;
import dev.rubato.ractor.Fixtures.Order;
import dev.rubato.ractor.Fixtures.Verb;
import dev.rubato.testing.Caller;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RestartTest {
  @Test
  void handleAndUnreadMessagesSurviveUntilTheLimitIsSpent() throws Exception {
    Ractor<Order, Void> ractor = obedient(quiet().restartOnFailure(2));
    Port<Exit> exits = new Port<>();
    ractor.monitor(exits);
    tell(ractor, Verb.FAIL);
    tell(ractor, Verb.FAIL);
    assertThat(ask(ractor, Verb.ANSWER)).isEqualTo("answer");
    assertThat(exits.channel.size()).as("a restart is not an end").isZero();
    tell(ractor, Verb.FAIL);
    assertThat(exits.receive().cause()).hasMessage("told to fail");
    assertThatThrownBy(ractor::join).isInstanceOf(RactorFailedException.class);
  }

  @Test
  void eachRunGetsAFreshArgumentAndNothingOfTheRunBefore() throws Exception {
    RactorLocal<String> local = new RactorLocal<>();
    AtomicInteger liveThreads = new AtomicInteger();
    Ractor<Port<String>, List<String>> ractor =
        quiet()
            .restartOnFailure(1)
            .start(
                new ArrayList<String>(),
                (list, inbox) -> {
                  list.add("run");
                  if (inbox.channel.size() > 0) {
                    assertThat(inbox.receive().isClosed()).as("the earlier run's port").isTrue();
                    assertThat(local.get()).isNull();
                    assertThat(liveThreads).hasValue(0);
                    return list;
                  }
                  local.set("stale");
                  inbox.send(new Port<>());
                  parked(() -> sleepCounted(liveThreads));
                  throw new IOException("first run");
                });
    assertThat(ractor.value()).containsExactly("run");
  }

  private static void sleepCounted(AtomicInteger live) throws InterruptedException {
    live.incrementAndGet();
    try {
      RubyThread.sleep(LONG);
    } finally {
      live.decrementAndGet();
    }
  }

  @Test
  void returningIsNotRestarted() throws Exception {
    AtomicInteger runs = new AtomicInteger();
    assertThat(quiet().restartOnFailure(3).start(_ -> runs.incrementAndGet()).value()).isOne();
    assertThat(runs).hasValue(1);
  }

  @Test
  void restartsOutsideTheWindowDoNotCount() throws Exception {
    RestartBudget budget = new RestartBudget(2, 100);
    assertThat(LongStream.of(0, 10, 99, 100, 105, 110).mapToObj(budget::trySpend))
        .containsExactly(true, true, false, true, false, true);

    Ractor<Order, Void> ractor = obedient(quiet().restartOnFailure(1, Duration.ofNanos(1)));
    for (int i = 0; i < 5; i++) {
      tell(ractor, Verb.FAIL);
    }
    assertThat(ask(ractor, Verb.ANSWER)).isEqualTo("answer");
    ractor.finish();
  }

  @Test
  void negativeLimitAndEmptyWindowAreRefused() {
    assertThatIllegalArgumentException().isThrownBy(() -> quiet().restartOnFailure(-1));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> quiet().restartOnFailure(1, Duration.ZERO));
  }

  @Test
  void senderThatWaitsForRoomOutwaitsARestart() throws Exception {
    CountDownLatch gate = new CountDownLatch(1);
    Ractor<Order, Void> ractor =
        quiet()
            .inboxCapacity(1)
            .restartOnFailure(1)
            .spawn(
                inbox -> {
                  gate.await();
                  Fixtures.obey(inbox);
                });
    tell(ractor, Verb.FAIL);
    RubyThread<Void> first = parked(() -> tell(ractor, Verb.IGNORE));
    RubyThread<String> second = parked(() -> ask(ractor, Verb.ANSWER));
    gate.countDown();
    first.join();
    assertThat(second.value()).isEqualTo("answer");
    ractor.finish();
  }

  @Test
  void stopThatRacesARestartAlwaysEndsTheRactor() throws Exception {
    for (int round = 0; round < 2_000; round++) {
      Ractor<Order, Void> ractor = obedient(quiet().restartOnFailure(Integer.MAX_VALUE));
      for (int i = 0; i <= round % 4; i++) {
        tell(ractor, Verb.FAIL);
      }
      for (int spin = round % 200 * 20; spin > 0; spin--) {
        Thread.onSpinWait();
      }
      ractor.stop();
      assertThat(exitOf(ractor).reason()).isIn(Exit.Reason.STOPPED, Exit.Reason.FAILED);
    }
  }

  @Test
  void onlyTheAskThatTheFailedRunHadReadFails() throws Exception {
    Ractor<Order, Void> ractor = obedient(quiet().restartOnFailure(Integer.MAX_VALUE));
    List<Future<Void>> askers = new ArrayList<>();
    for (Caller caller : Caller.values()) {
      askers.add(
          caller.start(
              () -> {
                for (int round = 0; round < 300; round++) {
                  assertThatThrownBy(() -> ask(ractor, Verb.FAIL))
                      .isInstanceOf(RactorFailedException.class);
                  tell(ractor, Verb.FAIL);
                  assertThat(ask(ractor, Verb.ANSWER)).isEqualTo("answer");
                }
              }));
    }
    for (Future<Void> asker : askers) {
      asker.get();
    }
    ractor.finish();
  }

  @Test
  void unreadAskFailsWithTheLastCauseWhenTheRestartsRunOut() throws Exception {
    CountDownLatch gate = new CountDownLatch(1);
    AtomicInteger runs = new AtomicInteger();
    Ractor<Order, Void> ractor =
        quiet()
            .restartOnFailure(3)
            .spawn(
                _ -> {
                  gate.await();
                  throw new IOException("run " + runs.incrementAndGet());
                });
    RubyThread<String> asker = parked(() -> ask(ractor, Verb.ANSWER));
    gate.countDown();
    assertThatThrownBy(asker::join).hasRootCauseMessage("run 4");
  }
}
