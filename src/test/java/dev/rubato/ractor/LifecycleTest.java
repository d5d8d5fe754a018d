package dev.rubato.ractor;

import static dev.rubato.ractor.Fixtures.ask;
import static dev.rubato.ractor.Fixtures.exitOf;
import static dev.rubato.ractor.Fixtures.obedient;
import static dev.rubato.ractor.Fixtures.quiet;
import static dev.rubato.ractor.Fixtures.tell;
import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.error.DeadlockException;
import dev.rubato.error.PortClosedException;
import dev.rubato.error.RactorFailedException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.ractor.Fixtures.Order;
import dev.rubato.ractor.Fixtures.Verb;
import dev.rubato.testing.Caller;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LifecycleTest {
  @Test
  void nameIsGivenToTheFirstThreadOrMadeUp() throws Exception {
    Ractor<Object, String> named =
        Ractor.builder().name("indexer").start(_ -> Thread.currentThread().getName());
    assertThat(named.value()).isEqualTo("indexer");
    assertThat(named).hasToString("Ractor[indexer]");
    assertThat(Ractor.start(_ -> 1).name()).matches("ractor-\\d+");
  }

  @Test
  void ractorsRunInParallel() throws Exception {
    AtomicInteger arrived = new AtomicInteger();
    Ractor.Body<Object, Integer> meet =
        _ -> {
          arrived.incrementAndGet();
          while (arrived.get() < 2) {
            Thread.onSpinWait();
          }
          return arrived.get();
        };
    Ractor<Object, Integer> first = Ractor.start(meet);
    assertThat(List.of(Ractor.start(meet).value(), first.value())).containsOnly(2);
  }

  @Test
  void timedWaitsLeaveTheRactorRunning() throws Exception {
    Ractor<String, String> ractor =
        Ractor.start(
            inbox -> {
              Port<String> silent = new Port<>();
              assertThatThrownBy(() -> silent.receive(SHORT))
                  .isInstanceOf(TimeoutExpiredException.class);
              return inbox.receive();
            });
    assertThat(ractor.join(SHORT)).isFalse();
    assertThatThrownBy(() -> ractor.value(SHORT)).isInstanceOf(TimeoutExpiredException.class);
    assertThat(ractor.isAlive()).isTrue();
    ractor.send("result");
    assertThat(ractor.value(LONG)).isEqualTo("result");
    assertThat(ractor.isAlive()).isFalse();
  }

  @Test
  void waitThatCouldNeverEndIsRefused() throws Exception {
    assertThatThrownBy(Ractor.main()::join).isInstanceOf(DeadlockException.class);
    assertThatThrownBy(quiet().spawn(_ -> Ractor.current().join())::join)
        .hasCauseInstanceOf(DeadlockException.class);
    assertThatIllegalStateException().isThrownBy(Ractor.main()::stop);
  }

  @Test
  void shareableValueGoesToEveryRactorThatAsks() throws Exception {
    Ractor<Object, List<Integer>> done = Ractor.start(_ -> List.of(1, 2, 3));
    assertThat(done.value()).isSameAs(Ractor.start(_ -> done.value()).value());
  }

  @Test
  void everyoneGetsACopyOfTheFailureOfTheirOwn() throws Exception {
    Ractor<Order, Void> ractor = obedient(quiet());
    tell(ractor, Verb.FAIL);
    Throwable first = exitOf(ractor).cause();
    first.addSuppressed(new IllegalStateException("a change by one holder"));
    assertThat(exitOf(ractor).cause()).isInstanceOf(IOException.class).hasNoSuppressedExceptions();
  }

  @Test
  void failureGoesToTheUncaughtExceptionHandlerByDefault() throws Exception {
    AtomicInteger reports = new AtomicInteger();
    Ractor<Object, Void> ractor =
        Ractor.spawn(
            _ -> {
              Thread.currentThread().setUncaughtExceptionHandler((_, _) -> reports.addAndGet(1));
              throw new IOException("loud");
            });
    assertThatThrownBy(ractor::join).isInstanceOf(RactorFailedException.class);
    assertThat(reports).hasValue(1);
  }

  @Test
  void fullPortStillGetsItsExitAndAClosedOneDoesNoHarm() throws Exception {
    Port<Object> full = Port.bounded(1);
    Port<Exit> closed = new Port<>();
    Ractor<Order, Void> ractor = obedient(quiet());
    full.send("filler");
    ractor.monitor(closed);
    ractor.monitor(full);
    closed.close();
    ractor.finish();
    until(() -> full.channel.size() == 2);
    assertThat(full.receive()).isEqualTo("filler");
    assertThat(full.receive()).isEqualTo(new Exit(ractor, Exit.Reason.RETURNED, null));
  }

  @Test
  void portThatNoLongerMonitorsIsNotTold() throws Exception {
    Port<Exit> former = new Port<>();
    Ractor<Order, Void> ractor = obedient(quiet());
    ractor.monitor(former);
    assertThat(ractor.unmonitor(former)).isTrue();
    assertThat(ractor.unmonitor(former)).isFalse();
    ractor.finish();
    until(() -> ractor.life.end.isDone());
    assertThat(former.channel.size()).isZero();
  }

  @Test
  void monitorThatRacesTheEndIsToldOnceAndAgreesWithJoin() throws Exception {
    Port<Exit> exits = new Port<>();
    for (int round = 0; round < 5_000; round++) {
      Ractor<Object, Integer> ractor = Ractor.start(_ -> 1);
      if (round % 2 == 0) {
        ractor.monitor(exits);
      } else {
        ractor.join();
        assertThat(ractor.monitor(exits)).isFalse();
      }
      assertThat(exits.receive().ractor()).isSameAs(ractor);
      assertThat(ractor.isAlive()).isFalse();
    }
  }

  @Test
  void stopEndsEveryKindOfWaitAndRunsFinallyBlocks() throws Exception {
    List<Ractor.Block<Object>> waits =
        List.of(
            Port::receive,
            inbox -> inbox.forEach(_ -> {}),
            _ -> Thread.sleep(LONG),
            _ -> new CountDownLatch(1).await(),
            _ -> {
              while (true) {
                GlobalLock.checkpoint();
              }
            });
    for (Ractor.Block<Object> wait : waits) {
      Port<String> log = new Port<>();
      Ractor<Object, Void> ractor =
          Ractor.spawn(
              inbox -> {
                try {
                  log.send("started");
                  wait.run(inbox);
                } finally {
                  log.send("cleaned up");
                }
              });
      log.receive();
      until(() -> wait == waits.getLast() || ractor.life.first().isSleeping());
      ractor.stop();
      ractor.join();
      assertThat(log.receive(Duration.ZERO)).isEqualTo("cleaned up");
      assertThat(exitOf(ractor)).isEqualTo(new Exit(ractor, Exit.Reason.STOPPED, null));
      assertThatThrownBy(ractor::value).isInstanceOf(CancellationException.class);
    }
  }

  @Test
  void stopAfterTheEndChangesNothing() throws Exception {
    Ractor<Object, Integer> ractor = Ractor.start(_ -> 1);
    ractor.join();
    ractor.stop();
    assertThat(ractor.value()).isEqualTo(1);
  }

  @Test
  void failureKillsThreadsUnderOtherLocksToo() throws Exception {
    CountDownLatch unwound = new CountDownLatch(1);
    Ractor<Object, Void> ractor =
        quiet()
            .spawn(
                _ -> {
                  CountDownLatch started = new CountDownLatch(1);
                  GlobalLock.none()
                      .start(
                          () -> {
                            try {
                              started.countDown();
                              RubyThread.sleep(LONG);
                            } finally {
                              unwound.countDown();
                            }
                          });
                  started.await();
                  throw new IOException("down");
                });
    assertThat(exitOf(ractor).reason()).isEqualTo(Exit.Reason.FAILED);
    assertThat(unwound.getCount()).isZero();
  }

  @Test
  void handleOfAnEndedRactorKeepsNeitherArgumentNorLocalsNorMessagesOnceTaken() throws Exception {
    RactorLocal<Object> local = new RactorLocal<>();
    Ractor<Object, List<WeakReference<Object>>> ractor =
        Ractor.start(
            new int[1],
            (argument, inbox) -> {
              local.set(new int[1]);
              inbox.send(new int[1]);
              return List.of(
                  new WeakReference<>(argument),
                  new WeakReference<>(local.get()),
                  new WeakReference<>(inbox.channel.peek()));
            });
    List<WeakReference<Object>> references = ractor.value();
    assertThat(ractor.unread().size()).isOne();
    until(
        () -> {
          System.gc();
          return references.stream().allMatch(reference -> reference.refersTo(null));
        });
    assertThat(ractor.isAlive()).isFalse();
    assertThat(local.get()).isNull();
  }

  @ParameterizedTest
  @EnumSource
  void askReturnsTheReply(Caller caller) throws Throwable {
    Ractor<Order, Void> ractor = obedient(quiet());
    caller.run(() -> assertThat(ask(ractor, Verb.ANSWER)).isEqualTo("answer"));
    ractor.finish();
  }

  @Test
  void askFailsAtOnceWhenTheRactorEnds() throws Exception {
    Ractor<Order, Void> failing = obedient(quiet());
    for (Verb verb : List.of(Verb.FAIL, Verb.ANSWER)) {
      assertThatThrownBy(() -> ask(failing, verb))
          .isInstanceOf(RactorFailedException.class)
          .hasRootCauseMessage("told to fail");
    }
    assertThatThrownBy(() -> ask(obedient(quiet()), Verb.RETURN))
        .isInstanceOf(PortClosedException.class);

    Ractor<Order, Void> stopped = obedient(quiet());
    RubyThread<String> asker = parked(() -> ask(stopped, Verb.IGNORE));
    stopped.stop();
    assertThatThrownBy(asker::join).isInstanceOf(PortClosedException.class);
  }

  @Test
  void askFailsAtOnceWhenTheReplyPortIsFinished() {
    Ractor<Port<String>, Void> ractor = Ractor.spawn(inbox -> inbox.forEach(Port::finish));
    assertThatThrownBy(() -> ractor.<String>ask(reply -> reply, LONG))
        .isInstanceOf(PortClosedException.class)
        .hasMessageContaining("without replying");
    ractor.finish();
  }

  @Test
  void replyThatIsTheLastActOfARactorIsNotLost() throws Exception {
    for (int round = 0; round < 3_000; round++) {
      Ractor<Port<String>, Void> ractor = Ractor.spawn(inbox -> inbox.receive().send("last"));
      assertThat(ractor.<String>ask(reply -> reply, LONG)).isEqualTo("last");
    }
  }

  @Test
  void actorOutlivesAReplyToAClientThatTimedOutAndEnded() throws Exception {
    CountDownLatch clientGone = new CountDownLatch(1);
    Ractor<Order, Void> actor =
        Ractor.spawn(
            inbox -> {
              clientGone.await();
              Fixtures.obey(inbox);
            });
    Ractor<Object, String> client =
        quiet().start(_ -> actor.<String>ask(reply -> new Order(Verb.ANSWER, reply), SHORT));
    assertThatThrownBy(client::join).hasCauseInstanceOf(TimeoutExpiredException.class);
    clientGone.countDown();
    assertThat(ask(actor, Verb.ANSWER)).isEqualTo("answer");
    actor.finish();
  }

  @Test
  void timeLimitOfAnAskCoversTheWaitForRoom() throws Exception {
    Ractor<Order, Void> deaf = quiet().inboxCapacity(1).spawn(_ -> RubyThread.sleep(LONG));
    tell(deaf, Verb.IGNORE);
    assertThatThrownBy(() -> deaf.<String>ask(reply -> new Order(Verb.ANSWER, reply), SHORT))
        .isInstanceOf(TimeoutExpiredException.class);
    deaf.stop();
  }

  @Test
  void stopRightAfterTheStartEndsAWaitOfTheJdksAndRunsFinallyBlocks() throws Exception {
    for (int round = 0; round < 500; round++) {
      CountDownLatch left = new CountDownLatch(1);
      Ractor<Void, Void> ractor =
          Ractor.spawn(
              _ -> {
                try {
                  new CountDownLatch(1).await();
                } finally {
                  left.countDown();
                }
              });
      ractor.stop();

      assertThat(Fixtures.exitOf(ractor).reason()).isEqualTo(Exit.Reason.STOPPED);
      assertThat(left.getCount()).isZero();
    }
  }
}
