package dev.rubato.ractor;

import static dev.rubato.ractor.Fixtures.drain;
import static dev.rubato.ractor.Fixtures.exitOf;
import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.IsolationException;
import dev.rubato.error.PortClosedException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.testing.Caller;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PortTest {
  @Test
  void messageIsCopiedAtTheMomentOfTheSend() throws Exception {
    Port<List<Integer>> port = new Port<>();
    List<Integer> list = new ArrayList<>(List.of(1));
    port.send(list);
    list.add(2);
    assertThat(port.receive()).containsExactly(1);
  }

  @Test
  void shareableMessageCrossesByReference() throws Exception {
    Port<List<Integer>> port = new Port<>();
    List<Integer> list = List.of(1, 2, 3);
    port.send(list);
    assertThat(port.receive()).isSameAs(list);
  }

  @Test
  void refusedMessageLeavesThePortUsable() throws Exception {
    Port<Object> port = Port.bounded(1);
    assertThatThrownBy(() -> port.send(List.of(Thread.currentThread())))
        .isInstanceOf(IsolationException.class);
    assertThat(port.trySend("next")).isTrue();
    assertThat(port.receive()).isEqualTo("next");
  }

  @Test
  void capacityAndSenderCountMustBePositive() {
    assertThatIllegalArgumentException().isThrownBy(() -> Port.bounded(0));
    assertThatIllegalArgumentException().isThrownBy(() -> Ractor.builder().inboxCapacity(-1));
    assertThatIllegalArgumentException().isThrownBy(() -> new Port<>().senders(0));
  }

  @ParameterizedTest
  @EnumSource
  void fullPortMakesItsSenderWait(Caller caller) throws Exception {
    Port<Integer> port = Port.bounded(1);
    port.send(1);
    assertThat(port.trySend(-1)).isFalse();
    assertThat(port.send(-2, SHORT)).isFalse();
    Future<Void> sender = caller.start(() -> port.send(2));
    until(() -> port.channel.waiting() == 1);
    assertThat(port.receive()).isEqualTo(1);
    sender.get();
    port.close();
    assertThat(port.trySend(-3)).isFalse();
    assertThat(drain(port)).containsExactly(2);
  }

  @Test
  void boundedInboxHoldsBackSendersUntilTheBodyReads() throws Exception {
    Port<Port<String>> gates = new Port<>();
    Ractor<Integer, List<Integer>> ractor =
        Ractor.builder()
            .inboxCapacity(1)
            .start(
                inbox -> {
                  Port<String> gate = new Port<>();
                  gates.send(gate);
                  gate.receive();
                  return drain(inbox);
                });
    assertThat(ractor.trySend(1)).isTrue();
    assertThat(ractor.trySend(-1)).isFalse();
    assertThat(ractor.send(-2, SHORT)).isFalse();
    gates.receive().send("read");
    assertThat(ractor.send(2, LONG)).isTrue();
    ractor.finish();
    assertThat(ractor.value()).containsExactly(1, 2);
  }

  @ParameterizedTest
  @EnumSource
  void closeWakesAWaitingReceiver(Caller caller) {
    Port<String> port = new Port<>();
    Future<String> receiver = caller.start(() -> port.receive());
    Future<String> timed = caller.start(() -> port.receive(LONG));
    until(() -> port.channel.waiting() == 2);
    port.close();
    assertThatThrownBy(receiver::get).hasCauseInstanceOf(PortClosedException.class);
    assertThatThrownBy(timed::get).hasCauseInstanceOf(PortClosedException.class);
  }

  @Test
  void closeTurnsAwayAWaitingSender() throws Exception {
    Port<Integer> port = Port.bounded(1);
    port.send(1);
    RubyThread<Void> sender = parked(() -> port.send(2));
    port.close();
    assertThatThrownBy(sender::join).isInstanceOf(PortClosedException.class);
    assertThat(drain(port)).containsExactly(1);
  }

  @Test
  void killedSenderHasSentNothing() throws Exception {
    Port<Integer> port = Port.bounded(1);
    port.send(1);
    RubyThread<Void> sender = parked(() -> port.send(2));
    sender.kill();
    sender.join();
    assertThat(port.receive()).isEqualTo(1);
    port.close();
    assertThat(drain(port)).isEmpty();
  }

  @Test
  void sendersToABoundedPortAreTurnedAwayWhenItsOwnerEnds() throws Exception {
    for (int round = 0; round < 300; round++) {
      Port<Port<Integer>> ports = new Port<>();
      Ractor<Object, Object> owner =
          Ractor.start(
              inbox -> {
                ports.send(Port.bounded(1));
                return inbox.receive();
              });
      Port<Integer> port = ports.receive();
      port.send(0);
      List<Future<Void>> senders = new ArrayList<>();
      for (Caller caller : Caller.values()) {
        senders.add(caller.start(() -> port.send(1)));
      }
      int waiting = round % (senders.size() + 1); // The others race the end.
      until(() -> port.channel.waiting() >= waiting);
      owner.stop();
      for (Future<Void> sender : senders) {
        assertThatThrownBy(sender::get).hasCauseInstanceOf(PortClosedException.class);
      }
      assertThat(port.isClosed()).isTrue();
    }
  }

  @Test
  void senderToABoundedInboxIsTurnedAwayWhenTheRactorEnds() throws Exception {
    Ractor<Integer, Void> ractor =
        Ractor.builder().inboxCapacity(1).spawn(_ -> RubyThread.sleep(LONG));
    ractor.send(1);
    RubyThread<Void> sender = parked(() -> ractor.send(2));
    ractor.stop();
    assertThatThrownBy(sender::join).isInstanceOf(PortClosedException.class);
    assertThat(exitOf(ractor).reason()).isEqualTo(Exit.Reason.STOPPED);
  }

  @Test
  void anotherRactorMayFinishTheStreamThatItCannotClose() throws Exception {
    Port<String> port = new Port<>();
    Ractor.spawn(
        _ -> {
          port.send("one");
          port.send(null);
          port.finish();
        });
    assertThat(drain(port)).containsExactly("one", null);
    assertThatThrownBy(port.iterator()::next).isInstanceOf(NoSuchElementException.class);
  }

  @Test
  void portWithSeveralSendersClosesWhenTheLastFinishes() throws Exception {
    Port<Integer> port = new Port<>();
    List<Sender<Integer>> senders = port.senders(2);
    Sender<Integer> early = senders.getFirst();
    early.send(1);
    early.finish();
    early.finish();
    assertThat(port.isClosed()).isFalse();
    assertThat(early.trySend(-1)).isFalse();
    assertThatThrownBy(() -> early.send(-2)).isInstanceOf(PortClosedException.class);
    Ractor.spawn(
        senders.getLast(),
        (late, _) -> {
          late.send(2, LONG);
          late.finish();
        });
    assertThat(drain(port)).containsExactly(1, 2);
  }

  @Test
  void interruptedReceiveLeavesTheMessage() throws Exception {
    Port<String> port = new Port<>();
    port.send("kept");
    Thread.currentThread().interrupt();
    assertThatThrownBy(port.iterator()::hasNext).isInstanceOf(CancellationException.class);
    assertThatThrownBy(port::receive).isInstanceOf(InterruptedException.class);
    assertThat(port.receive(Duration.ZERO)).isEqualTo("kept");
  }

  @ParameterizedTest
  @EnumSource
  void timeoutOrInterruptThatRacesAReceiveLosesNothing(Caller caller) throws Throwable {
    int count = 3_000;
    Port<Integer> port = Port.bounded(1);
    caller.run(
        () -> {
          Thread receiver = Thread.currentThread();
          Thread.ofPlatform().daemon().start(() -> sendAndInterrupt(port, count, receiver));
          List<Integer> received = new ArrayList<>();
          for (int attempt = 0; received.size() < count; attempt++) {
            Duration timeout = Duration.ofNanos(attempt % 50 * 200L);
            try {
              received.add(
                  attempt % 2 == 0 ? port.receive(timeout) : Ractor.select(timeout, port).value());
            } catch (TimeoutExpiredException | InterruptedException _) {
              // It must have taken nothing.
            }
          }
          assertThat(received).isEqualTo(IntStream.range(0, count).boxed().toList());
        });
  }

  private static void sendAndInterrupt(Port<Integer> port, int count, Thread receiver) {
    try {
      for (int i = 0; i < count; i++) {
        if (i % 3 == 0) {
          receiver.interrupt();
        }
        port.send(i);
      }
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  @ParameterizedTest
  @EnumSource
  void timeoutAroundAReceiveLosesNothing(Caller caller) throws Throwable {
    List<Integer> sent = IntStream.range(0, 500).boxed().toList();
    Port<Integer> port = new Port<>();
    Ractor.spawn(
        sent,
        (messages, _) -> {
          for (int message : messages) {
            RubyThread.sleep(Duration.ofNanos(100_000));
            port.send(message);
          }
          port.finish();
        });
    caller.run(
        () -> {
          List<Integer> received = new ArrayList<>();
          for (int attempt = 0; !port.channel.isDrained(); attempt++) {
            Duration limit = Duration.ofNanos(10_000L * (1 + attempt % 20));
            try {
              received.add(Timeouts.call(limit, () -> port.receive()));
            } catch (TimeoutExpiredException | PortClosedException _) {
              // It must have taken nothing.
            }
          }
          assertThat(received).isEqualTo(sent);
        });
  }

  @Test
  void killThatRacesAReceiveLosesNothing() throws Exception {
    for (int round = 0; round < 1_000; round++) {
      Port<Integer> port = new Port<>();
      List<Integer> received = new ArrayList<>();
      RubyThread<Boolean> receiver = RubyThread.start(() -> received.add(port.receive()));
      Future<Void> sender = Caller.VIRTUAL_THREAD.start(() -> port.send(1));
      receiver.kill();
      receiver.join();
      sender.get();
      port.close();
      received.addAll(drain(port));
      assertThat(received).containsExactly(1);
    }
  }

  @Test
  void sendThatRacesACloseIsReceivedOrRefused() throws Exception {
    for (int round = 0; round < 300; round++) {
      Port<Integer> port = Port.bounded(1 + round % 4);
      Ractor<Object, Integer> sender =
          Ractor.start(
              _ -> {
                int sent = 0;
                try {
                  for (; ; sent++) {
                    port.send(sent);
                  }
                } catch (PortClosedException _) {
                  return sent;
                }
              });
      port.receive();
      port.close();
      assertThat(drain(port)).isEqualTo(IntStream.range(1, sender.value()).boxed().toList());
    }
  }
}
