package dev.rubato.ractor;

import static dev.rubato.ractor.Fixtures.drain;
import static dev.rubato.ractor.Fixtures.exitOf;
import static dev.rubato.ractor.Fixtures.quiet;
import static dev.rubato.ractor.ScheduledSend.Status.CANCELLED;
import static dev.rubato.ractor.ScheduledSend.Status.PENDING;
import static dev.rubato.ractor.ScheduledSend.Status.REFUSED;
import static dev.rubato.ractor.ScheduledSend.Status.SENT;
import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.until;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.RubyThread;
import dev.rubato.error.IsolationException;
import dev.rubato.error.MovedException;
import dev.rubato.error.PortClosedException;
import dev.rubato.race.Explorer;
import dev.rubato.race.Races;
import dev.rubato.sharing.Owned;
import dev.rubato.sharing.Sharing;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TimedSendTest {
  private static final Duration TICK = Duration.ofMillis(1);

  private final Explorer explorer = Races.configure().maxSchedules(2_000);

  /** Returns once timers that are set now have had time to tick many times. */
  private static void letTimersRun() throws InterruptedException {
    Port<String> clock = new Port<>();
    clock.sendAfter(SHORT, "rung");
    clock.receive();
  }

  @Test
  void messageIsCopiedAtTheCallAndNeverComesEarly() throws Exception {
    Port<List<Integer>> port = new Port<>();
    List<Integer> list = new ArrayList<>(List.of(1));
    long start = System.nanoTime();
    ScheduledSend send = port.sendAfter(SHORT, list);
    list.add(2);
    assertThat(port.receive()).containsExactly(1);
    assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(SHORT.toNanos());
    assertThat(send.status()).isEqualTo(SENT);
    assertThat(send.cancel()).isFalse();
  }

  @Test
  void eachTickIsAFreshCopy() throws Exception {
    Port<List<Integer>> port = new Port<>();
    List<Integer> list = new ArrayList<>(List.of(1));
    ScheduledSend send = port.sendEvery(TICK, list);
    list.clear();
    for (int i = 0; i < 5; i++) {
      List<Integer> tick = port.receive();
      assertThat(tick).containsExactly(1);
      tick.add(2);
    }
    assertThat(send.cancel()).isTrue();
  }

  @Test
  void nullAndOddDelaysAreTaken() throws Exception {
    Port<String> port = new Port<>();
    ScheduledSend never = port.sendAfter(ChronoUnit.FOREVER.getDuration(), "never");
    port.sendAfter(Duration.ofDays(-1), "at once");
    ScheduledSend nulls = port.sendEvery(Duration.ofNanos(1), null);
    assertThat(port.receive()).isEqualTo("at once");
    assertThat(port.receive()).isNull();
    assertThat(port.receive()).isNull();
    assertThat(nulls.cancel() && never.cancel()).isTrue();
    assertThatIllegalArgumentException().isThrownBy(() -> port.sendEvery(ZERO, "busy"));
  }

  @Test
  void sendsWithOneDelayKeepTheirOrderEvenBehindAFullPort() throws Exception {
    Port<Integer> port = Port.bounded(3);
    IntStream.range(0, 20_000).forEach(i -> port.sendAfter(TICK, i));
    for (int i = 0; i < 20_000; i++) {
      assertThat(port.receive()).isEqualTo(i);
    }
  }

  @Test
  void ticksDoNotPileUpBehindAFullPortNorHoldUpOthers() throws Exception {
    Port<String> port = Port.bounded(1);
    ScheduledSend send = port.sendEvery(TICK, "tick");
    until(() -> port.channel.waiting() == 1);
    letTimersRun();
    assertThat(port.channel.waiting()).isEqualTo(1);
    assertThat(send.cancel()).isTrue();
    port.close();
    assertThat(drain(port)).containsExactly("tick");
  }

  @Test
  void slowCopyHoldsUpNoOtherTimer() throws Exception {
    class Slow {
      int copies;
    }
    Semaphore allowed = new Semaphore(2);
    Sharing.copyWith(
        Slow.class,
        slow -> {
          allowed.acquireUninterruptibly();
          Slow copy = new Slow();
          copy.copies = slow.copies + 1;
          return copy;
        });
    Port<Slow> port = new Port<>();
    ScheduledSend send = port.sendEvery(TICK, new Slow());
    port.receive();
    until(allowed::hasQueuedThreads);
    letTimersRun();
    allowed.release(Integer.MAX_VALUE / 2);
    assertThat(port.receive().copies).isEqualTo(2);
    send.cancel();
  }

  @Test
  void cancelAgainstTheTimerIsTrueJustWhenNothingArrives() throws Exception {
    Port<Integer> port = new Port<>();
    List<Integer> sent = new ArrayList<>();
    for (int i = 0; i < 20_000; i++) {
      if (!port.sendAfter(ZERO, i).cancel()) {
        sent.add(i);
      }
    }
    letTimersRun();
    port.close();
    assertThat(drain(port)).isEqualTo(sent);
  }

  @Test
  void closeEndsEveryKindOfSend() throws Exception {
    Port<String> port = Port.bounded(1);
    port.send("first");
    ScheduledSend inLine = port.sendAfter(ZERO, "in line");
    until(() -> port.channel.waiting() == 1);
    List<ScheduledSend> all =
        List.of(inLine, port.sendAfter(LONG, "late"), port.sendEvery(LONG, "tick"));
    assertThat(all).allMatch(send -> send.status() == PENDING);
    port.finish();
    assertThat(all).allMatch(send -> !send.cancel() && send.status() == REFUSED);
    assertThat(drain(port)).containsExactly("first");
    assertThatThrownBy(() -> port.sendAfter(ZERO, "")).isInstanceOf(PortClosedException.class);
  }

  @Test
  void repeatingSendToAClosedPortIsCollected() {
    Port<String> port = new Port<>();
    WeakReference<ScheduledSend> send = new WeakReference<>(port.sendEvery(TICK, "tick"));
    port.close();
    until(
        () -> {
          System.gc();
          return send.get() == null;
        });
  }

  @Test
  void finishOfOneOfSeveralSendersEndsOnlyItsOwnSends() throws Exception {
    Port<String> port = new Port<>();
    List<Sender<String>> senders = port.senders(2);
    ScheduledSend first = senders.get(0).sendEvery(LONG, "first");
    senders.get(0).finish();
    senders.get(1).sendAfter(TICK, "second");
    assertThat(first.status()).isEqualTo(REFUSED);
    assertThat(port.receive()).isEqualTo("second");
  }

  @Test
  void boxMovesAtTheCallButCannotRepeat() throws Exception {
    Port<Owned<int[]>> port = new Port<>();
    Owned<int[]> box = Owned.copyOf(new int[] {7});
    assertThatThrownBy(() -> port.sendEvery(TICK, box)).isInstanceOf(IsolationException.class);
    port.sendAfter(TICK, box);
    assertThatThrownBy(box::take).isInstanceOf(MovedException.class);
    assertThat(port.receive().take()).containsExactly(7);
  }

  @Test
  void makersEndStopsRepeatsButNotSingleSends() throws Exception {
    Port<String> port = new Port<>();
    List<ScheduledSend> sends =
        Ractor.start(
                _ ->
                    List.of(
                        port.sendEvery(LONG, "tick"),
                        port.sendAfter(LONG, "late"),
                        new Port<>().sendAfter(LONG, "to itself"),
                        port.sendAfter(SHORT, "soon")))
            .value();
    assertThat(port.receive()).isEqualTo("soon");
    assertThat(sends).map(ScheduledSend::status).containsExactly(CANCELLED, PENDING, REFUSED, SENT);
  }

  @Test
  void restartCancelsTheFailedRunsTimersButNotThoseOfOthers() throws Exception {
    Port<ScheduledSend> made = new Port<>();
    Ractor<String, Void> ractor =
        quiet()
            .restartOnFailure(1)
            .spawn(
                inbox -> {
                  made.send(inbox.sendAfter(LONG, "once"));
                  made.send(inbox.sendEvery(LONG, "tick"));
                  throw new IllegalStateException(inbox.receive());
                });
    ScheduledSend outside = ractor.sendAfter(LONG, "outside");
    ractor.send("fail");
    assertThat(List.of(made.receive(), made.receive(), made.receive(), made.receive(), outside))
        .map(ScheduledSend::status)
        .containsExactly(CANCELLED, CANCELLED, PENDING, PENDING, PENDING);
    ractor.stop();
    exitOf(ractor);
    assertThat(outside.status()).isEqualTo(REFUSED);
  }

  /** Sets timers in a handler, lets it idle between ticks, and then fails and finishes it. */
  private static String timersOfAHandler(Duration period) throws InterruptedException {
    Port<String> ticks = Port.bounded(1);
    Port<ScheduledSend> made = new Port<>();
    Ractor<String, Void> handler =
        quiet()
            .restartOnFailure(1)
            .serve(
                order -> {
                  if (order.equals("fail")) {
                    throw new IllegalStateException();
                  }
                  made.send(ticks.sendEvery(period, "tick"));
                  made.send(ticks.sendAfter(Duration.ofDays(1), "once"));
                });
    handler.sendAfter(period, "set");
    String seen = ticks.receive() + ticks.receive();
    handler.send("fail");
    handler.send("set");
    handler.finish();
    handler.join();
    made.close();
    return seen + drain(made).stream().map(ScheduledSend::status).toList();
  }

  @Test
  void handlersTimersLastWhileItIsIdleAndEndAsABodysDo() throws Exception {
    String expected = "ticktick[CANCELLED, CANCELLED, CANCELLED, PENDING]";
    assertThat(timersOfAHandler(TICK)).isEqualTo(expected);
    assertThat(explorer.outcomes(() -> timersOfAHandler(ofHours(1)))).containsExactly(expected);
  }

  @Test
  void explorerKeepsOneThreadsOrderOnVirtualTime() {
    assertThat(
            explorer.outcomes(
                () -> {
                  Port<String> port = Port.bounded(1);
                  port.sendAfter(ofHours(1), "d");
                  port.sendAfter(SHORT, "b");
                  port.sendAfter(SHORT, "c");
                  port.sendAfter(ZERO, "a").status();
                  String first = port.receive() + port.receive() + port.receive();
                  return first.replace("a", "") + port.receive();
                }))
        .containsExactly("bcd");
  }

  @Test
  void explorerRacesACancelAgainstTheTimer() {
    assertThat(
            explorer.outcomes(
                () -> {
                  Port<String> port = new Port<>();
                  boolean cancelled = port.sendAfter(SHORT, "sent").cancel();
                  RubyThread.sleep(ofHours(1));
                  port.close();
                  return cancelled + " " + drain(port);
                }))
        .containsExactlyInAnyOrder("true []", "false [sent]");
  }

  @Test
  void explorerTicksAtAFixedRateAndEndsWithATimerLeft() {
    assertThat(
            explorer.outcomes(
                () -> {
                  Port<int[]> port = new Port<>();
                  long start = System.nanoTime();
                  port.sendEvery(ofHours(1), new int[1]);
                  int sum = ++port.receive()[0] + ++port.receive()[0] + ++port.receive()[0];
                  return sum + " " + Duration.ofNanos(System.nanoTime() - start).toHours();
                }))
        .containsExactly("3 3");
  }

  @Test
  void explorerSeesARestartCancelATimer() {
    assertThat(
            explorer.outcomes(
                () -> {
                  Port<String> port = new Port<>();
                  Ractor<Boolean, Void> ractor =
                      quiet()
                          .restartOnFailure(1)
                          .spawn(
                              inbox -> {
                                boolean fails = inbox.receive();
                                port.sendAfter(SHORT, fails ? "failed" : "returned");
                                if (fails) {
                                  throw new IllegalStateException();
                                }
                              });
                  ractor.send(true);
                  ractor.send(false);
                  RubyThread.sleep(ofHours(1));
                  port.close();
                  return drain(port).toString();
                }))
        .containsExactlyInAnyOrder("[returned]", "[failed, returned]");
  }
}
