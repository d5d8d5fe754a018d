package dev.rubato.ractor;

import static dev.rubato.ractor.Fixtures.exitOf;
import static dev.rubato.ractor.Fixtures.quiet;
import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.Timeouts;
import dev.rubato.error.IsolationException;
import dev.rubato.error.PortClosedException;
import dev.rubato.error.RactorFailedException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.race.Races;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HandlerTest {
  record Echo(int value, Port<Integer> reply) {}

  static final List<String> SHARED = new ArrayList<>();

  private static void echo(Echo request) throws InterruptedException {
    request.reply().send(84 / request.value());
  }

  private static int ask(Ractor<Echo, ?> ractor, int value) throws InterruptedException {
    return ractor.<Integer>ask(reply -> new Echo(value, reply), LONG);
  }

  static void awaitRest(Ractor<?, ?> ractor) {
    until(() -> ractor.life.first() == null && ractor.inboxSize() == 0);
  }

  @Test
  void stateIsCopiedAndBecomesTheValue() throws Exception {
    List<String> original = new ArrayList<>(List.of("first"));
    Ractor<String, List<String>> ractor = Ractor.serve(original, (copy, word) -> copy.add(word));
    ractor.send("second");
    ractor.send(null);
    ractor.finish();
    assertThat(ractor.value()).containsExactly("first", "second", null);
    assertThat(original).containsExactly("first");
    assertThatThrownBy(() -> ractor.send("late")).isInstanceOf(PortClosedException.class);
  }

  @Test
  void oneThatNeverGetsAMessageEndsInEitherWay() throws Exception {
    Ractor<String, Void> finished = Ractor.serve(_ -> {});
    Ractor<String, Void> stopped = Ractor.serve(_ -> {});
    finished.finish();
    stopped.stop();
    assertThat(finished.value()).isNull();
    assertThat(exitOf(stopped).reason()).isEqualTo(Exit.Reason.STOPPED);
  }

  @Test
  void isolationIsChecked() {
    List<String> captured = new ArrayList<>();
    assertThatThrownBy(() -> Ractor.<String>serve(word -> captured.add(word)))
        .isInstanceOf(IsolationException.class)
        .hasMessageContaining("Ractor.serve(state");
    assertThatThrownBy(() -> Ractor.<String>serve(word -> SHARED.add(word)))
        .isInstanceOf(IsolationException.class)
        .hasMessageContaining("SHARED");
  }

  static final class Leak implements Runnable {
    @Override
    public void run() {
      SHARED.add("leak");
    }
  }

  @Test
  void codeThatAMessageBringsIsChecked() {
    Ractor<Runnable, Void> runner = Ractor.serve(task -> task.run());
    assertThatThrownBy(() -> runner.send(new Leak())).isInstanceOf(IsolationException.class);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 64, Integer.MAX_VALUE})
  void messagesFromManySendersArriveOnceAndInOrder(int capacity) throws Exception {
    int senders = 8;
    int each = 20_000;
    Ractor<Integer, int[]> receiver =
        Ractor.builder()
            .inboxCapacity(capacity)
            .serve(
                new int[senders],
                (received, message) -> {
                  if (message / senders != received[message % senders]++) {
                    throw new IllegalStateException("out of order: " + message);
                  }
                });
    List<Sender<Integer>> outs = receiver.inbox().senders(senders);
    for (int i = 0; i < senders; i++) {
      Sender<Integer> out = outs.get(i);
      Ractor.<Integer>serve(
              first -> {
                for (int n = 0; n < each; n++) {
                  out.send(n * senders + first);
                }
                out.finish();
              })
          .send(i);
    }
    assertThat(receiver.value()).containsOnly(each);
  }

  @Test
  void failureReachesAskersJoinersAndMonitors() throws Exception {
    Ractor<Echo, Void> ractor = quiet().serve(HandlerTest::echo);
    assertThat(ask(ractor, 2)).isEqualTo(42);
    assertThatThrownBy(() -> ask(ractor, 0)).hasCauseInstanceOf(ArithmeticException.class);
    assertThatThrownBy(ractor::join).isInstanceOf(RactorFailedException.class);
    assertThat(exitOf(ractor).cause()).isInstanceOf(ArithmeticException.class);
    assertThat(Ractor.select(ractor).isFailed()).isTrue();
  }

  @Test
  void restartGetsFreshStateAndTheRestOfTheInbox() throws Exception {
    Ractor<Integer, List<Integer>> ractor =
        quiet()
            .restartOnFailure(1)
            .serve(new ArrayList<>(List.of(7)), (seen, divisor) -> seen.add(84 / divisor));
    for (int divisor : List.of(1, 0, 2, 4)) {
      ractor.send(divisor);
    }
    ractor.finish();
    assertThat(ractor.value()).containsExactly(7, 42, 21);
  }

  @Test
  void restartedHandlerRestsAgain() throws Exception {
    Ractor<Echo, Void> ractor = quiet().restartOnFailure(1).serve(HandlerTest::echo);
    assertThatThrownBy(() -> ask(ractor, 0)).isInstanceOf(RactorFailedException.class);
    assertThat(ask(ractor, 2)).isEqualTo(42);
    awaitRest(ractor);
  }

  @Test
  void stopEndsABlockedHandlerAndLeavesTheRestUnread() throws Exception {
    Port<String> events = new Port<>();
    Ractor<Integer, Void> ractor =
        Ractor.serve(
            _ -> {
              try {
                events.send("began");
                Thread.sleep(LONG);
              } finally {
                events.send("unwound");
              }
            });
    ractor.send(1);
    ractor.send(2);
    assertThat(events.receive()).isEqualTo("began");
    ractor.stop();
    assertThat(events.receive()).isEqualTo("unwound");
    assertThatThrownBy(ractor::value).isInstanceOf(CancellationException.class);
    assertThat(ractor.unread()).containsExactly(2);
  }

  @Test
  void stopThatRacesASendLosesNoMessageAndHitsNoOtherRactor() throws Exception {
    Ractor<Echo, Void> bystander = Ractor.serve(HandlerTest::echo);
    for (int round = 0; round < 5_000; round++) {
      AtomicInteger handled = new AtomicInteger();
      Ractor<Integer, Void> victim = Ractor.serve(_ -> handled.incrementAndGet());
      victim.send(round);
      bystander.send(new Echo(1, new Port<>()));
      if (round % 2 == 0) {
        victim.finish();
      }
      victim.stop();
      victim.join();
      assertThat(handled.get() + victim.unread().size()).isOne();
    }
    assertThat(ask(bystander, 2)).isEqualTo(42);
  }

  @Test
  void handlersThatBlockInJdkCodeAllOverlap() throws Exception {
    int count = 1_000;
    CountDownLatch all = new CountDownLatch(count);
    List<Ractor<CountDownLatch, Void>> ractors = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      ractors.add(
          Ractor.serve(
              latch -> {
                latch.countDown();
                latch.await();
              }));
      ractors.getLast().send(all);
    }
    for (Ractor<?, ?> ractor : ractors) {
      awaitRest(ractor);
      ractor.finish();
      ractor.join();
    }
    assertThat(all.getCount()).isZero();
  }

  @Test
  void handlersThatSpinHoldUpNoOther() throws Exception {
    AtomicBoolean released = new AtomicBoolean();
    Ractor<String, Void> releaser = Ractor.serve(_ -> released.set(true));
    AtomicInteger spinning = new AtomicInteger();
    int count = Runtime.getRuntime().availableProcessors() + 1;
    List<Ractor<String, Void>> spinners = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      spinners.add(
          Ractor.serve(
              word -> {
                if (spinning.incrementAndGet() == count) {
                  releaser.send(word);
                }
                while (!released.get()) {
                  Thread.onSpinWait();
                }
              }));
      spinners.getLast().send("go");
      spinners.getLast().finish();
    }
    for (Ractor<?, ?> spinner : spinners) {
      spinner.join();
    }
    assertThat(released).isTrue();
  }

  @Test
  void handlerMayAskSelectAndTimeOutAndStillRests() throws Exception {
    Ractor<Echo, Void> inner = Ractor.serve(HandlerTest::echo);
    Ractor<Echo, Void> outer =
        Ractor.serve(
            request -> {
              Port<Integer> own = new Port<>();
              own.send(ask(inner, request.value()));
              try {
                Timeouts.run(SHORT, () -> Thread.sleep(LONG));
              } catch (TimeoutExpiredException expected) {
                request.reply().send(Ractor.select(own).value());
              }
            });
    assertThat(ask(outer, 2)).isEqualTo(42);
    awaitRest(outer);
    assertThat(ask(outer, 4)).isEqualTo(21);
  }

  private static final RactorLocal<int[]> CALLS = new RactorLocal<>();

  @Test
  void portsAndLocalsLastFromMessageToMessageAndEndWithIt() throws Exception {
    Port<Object> out = new Port<>();
    Ractor<String, List<Port<Integer>>> ractor =
        Ractor.serve(
            new ArrayList<Port<Integer>>(),
            (ports, _) -> {
              int calls = ++CALLS.computeIfAbsent(() -> new int[1])[0];
              if (ports.isEmpty()) {
                ports.add(new Port<>());
                out.send(ports.getFirst());
              } else {
                out.send(calls + ports.getFirst().receive());
              }
            });
    ractor.send("make");
    @SuppressWarnings("unchecked")
    Port<Integer> theirs = (Port<Integer>) out.receive();
    awaitRest(ractor);
    theirs.send(40);
    ractor.send("read");
    assertThat(out.receive()).isEqualTo(42);
    ractor.finish();
    ractor.join();
    assertThat(theirs.isClosed()).isTrue();
  }

  @Test
  void handlerKnowsItsOwnRactor() throws Exception {
    Ractor<Integer, List<String>> ractor =
        Ractor.builder()
            .name("countdown")
            .serve(
                new ArrayList<>(),
                (seen, left) -> {
                  seen.add(Ractor.current().name() + left);
                  if (left > 0) {
                    Ractor.<Integer>self().send(left - 1);
                  } else {
                    Ractor.current().finish();
                  }
                });
    ractor.send(1);
    assertThat(ractor.value()).containsExactly("countdown1", "countdown0");
  }

  @Test
  void oneThatNobodyCanReachIsCollected() throws Exception {
    Ractor<Echo, Void> ractor = Ractor.serve(HandlerTest::echo);
    assertThat(ask(ractor, 2)).isEqualTo(42);
    assertThat(ractor.join(Duration.ZERO)).isFalse();
    WeakReference<Object> weak = new WeakReference<>(ractor);
    ractor = null;
    until(
        () -> {
          System.gc();
          return weak.refersTo(null);
        });
  }

  @Test
  void explorerFindsBothOrdersOfTwoSenders() {
    assertThat(
            Races.outcomes(
                () -> {
                  Ractor<String, StringBuilder> log =
                      Ractor.serve(new StringBuilder(), (text, word) -> text.append(word));
                  Ractor<String, Void> relay = Ractor.serve(word -> log.send(word));
                  relay.send("a");
                  log.send("b");
                  relay.finish();
                  relay.join();
                  log.finish();
                  return log.value().toString();
                }))
        .containsExactlyInAnyOrder("ab", "ba");
  }

  @Test
  void explorerTakesAnIdleHandlerForNoDeadlock() {
    assertThat(Races.outcomes(() -> ask(Ractor.serve(HandlerTest::echo), 2))).containsExactly(42);
  }

  @Test
  void explorerSeesEachMessageHandledOrUnreadAtAStop() {
    assertThat(
            Races.outcomes(
                () -> {
                  AtomicInteger handled = new AtomicInteger();
                  Ractor<Integer, Void> ractor = Ractor.serve(_ -> handled.incrementAndGet());
                  ractor.send(1);
                  ractor.send(2);
                  ractor.stop();
                  ractor.join();
                  return handled.get() + " " + ractor.unread();
                }))
        .containsExactlyInAnyOrder("0 [1, 2]", "1 [2]", "2 []");
  }
}
