package dev.rubato.ractor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.error.PortClosedException;
import dev.rubato.error.RactorFailedException;
import dev.rubato.race.Explorer;
import dev.rubato.race.Races;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/**
 * Runs the races of Ractors and pools under the explorer, which also proves that they run there.
 */
class ExploredTest {
  record Ping(boolean fatal, Port<String> reply) {}

  private final Explorer explorer = Races.configure().maxSchedules(2_000);

  private static Ractor<Ping, Void> restarting() {
    return Ractor.builder()
        .restartOnFailure(1)
        .reportOnException(false)
        .spawn(
            inbox -> {
              for (Ping ping : inbox) {
                if (ping.fatal()) {
                  throw new IllegalStateException("fatal ping");
                }
                ping.reply().send("pong");
              }
            });
  }

  private static String ask(Ractor<Ping, ?> ractor, boolean fatal) throws InterruptedException {
    try {
      return ractor.<String>ask(reply -> new Ping(fatal, reply), Duration.ofHours(1));
    } catch (RactorFailedException _) {
      return "failed";
    }
  }

  @Test
  void stopAgainstARestartEndsTheRactor() {
    assertThat(
            explorer.outcomes(
                () -> {
                  Ractor<Ping, Void> ractor = restarting();
                  Port<Exit> exits = new Port<>();
                  ractor.send(new Ping(true, null));
                  ractor.stop();
                  ractor.monitor(exits);
                  return exits.receive().reason();
                }))
        .containsExactlyInAnyOrder(Exit.Reason.STOPPED, Exit.Reason.FAILED);
  }

  @Test
  void askAgainstARestartFailsOnlyIfItWasTheCause() {
    assertThat(
            explorer.outcomes(
                () -> {
                  Ractor<Ping, Void> ractor = restarting();
                  RubyThread<String> fatal = RubyThread.start(() -> ask(ractor, true));
                  String answers = ask(ractor, false) + " " + fatal.value();
                  ractor.finish();
                  return answers;
                }))
        .containsExactly("pong failed");
  }

  @Test
  void senderAgainstTheEndOfABoundedPortsOwnerIsTurnedAway() {
    assertThat(
            explorer.outcomes(
                () -> {
                  Port<Port<Integer>> ports = new Port<>();
                  Ractor.spawn(_ -> ports.send(Port.bounded(1)));
                  Port<Integer> port = ports.receive();
                  int sent = 0;
                  try {
                    for (; ; sent++) {
                      port.send(sent);
                    }
                  } catch (PortClosedException _) {
                    return sent;
                  }
                }))
        .containsExactlyInAnyOrder(0, 1);
  }

  @Test
  void mainRactorKeepsNothingFromOneScheduleToTheNext() {
    assertThat(
            explorer.outcomes(
                () -> {
                  Ractor.spawn(_ -> Ractor.main().send("first"));
                  Ractor.spawn(_ -> Ractor.main().send("second"));
                  return Ractor.<String>receive();
                }))
        .containsExactlyInAnyOrder("first", "second");
    assertThat(Ractor.main().inbox.channel.size()).isZero();
  }

  @Test
  void mapKeepsItsOrderWhileItsJobsRunInAnyOrder() {
    assertThat(
            explorer.outcomes(
                () -> {
                  AtomicInteger tickets = new AtomicInteger();
                  try (RactorPool pool = RactorPool.create(2)) {
                    return pool.map(List.of("a", "b"), item -> item + tickets.incrementAndGet());
                  }
                }))
        .containsExactlyInAnyOrder(List.of("a1", "b2"), List.of("a2", "b1"));
  }

  @Test
  void submitAgainstCloseIsRefusedOrRunOnce() {
    assertThat(
            explorer.outcomes(
                () -> {
                  AtomicInteger runs = new AtomicInteger();
                  RactorPool pool = RactorPool.create(1);
                  RubyThread<Void> closer = RubyThread.start(pool::close);
                  try {
                    CompletableFuture<Integer> job = pool.submit(runs, n -> n.incrementAndGet());
                    closer.join();
                    return "ran " + job.getNow(null);
                  } catch (RejectedExecutionException _) {
                    closer.join();
                    return "refused " + runs;
                  }
                }))
        .containsExactlyInAnyOrder("ran 1", "refused 0");
  }

  @Test
  void closeOfAPoolFollowsTheStagesThatHadEndedBeforeIt() {
    assertThat(
            explorer.outcomes(
                () -> {
                  int[] results = new int[2];
                  try (RactorPool pool = RactorPool.create(1)) {
                    var _ = pool.submit(1, n -> n).thenAccept(n -> results[0] = n);
                    var _ = pool.submit(2, n -> n).thenAccept(n -> results[1] = n);
                  }
                  return results[0] + results[1];
                }))
        .containsExactly(3);
  }

  @Test
  void closeOfALockAndEndOfARactorFollowTheThreadsThatHadEndedBeforeThem() {
    assertThat(
            explorer.outcomes(
                () -> {
                  int[] results = new int[2];
                  try (GlobalLock lock = GlobalLock.none()) {
                    lock.start(() -> results[0] = 1);
                    lock.start(() -> results[1] = 2);
                  }
                  return results[0] + results[1];
                }))
        .containsExactly(3);
    assertThat(
            explorer.outcomes(
                () ->
                    Ractor.start(
                            _ -> {
                              int[] result = new int[1];
                              GlobalLock.none().start(() -> result[0] = 1);
                              return result;
                            })
                        .value()[0]))
        .containsExactlyInAnyOrder(0, 1);
  }

  @Test
  void cancelAgainstARunningJobSparesTheNext() {
    assertThat(
            explorer.outcomes(
                () -> {
                  try (RactorPool pool = RactorPool.create(1)) {
                    pool.submit(0, item -> item).cancel(true);
                    return pool.submit(1, item -> item).get();
                  }
                }))
        .containsExactly(1);
  }

  @Test
  void lostUpdateBetweenJobsIsFound() {
    assertThat(
            explorer.outcomes(
                () -> {
                  AtomicInteger total = new AtomicInteger();
                  try (RactorPool pool = RactorPool.create(2)) {
                    pool.map(List.of(1, 2), item -> total.getAndSet(total.get() + item));
                  }
                  return total.get();
                }))
        .containsExactlyInAnyOrder(1, 2, 3);
  }

  @Test
  void scheduleThatFailsWithThePoolOpenIsReported() {
    assertThat(
            explorer
                .explore(() -> RactorPool.create(2).map(List.of(0, 1), item -> 1 / item))
                .failure())
        .isInstanceOf(ArithmeticException.class);
  }

  @Test
  void stopThatComesBeforeTheBodyBeginsStillRunsItsFinallyBlock() {
    assertThat(
            explorer.outcomes(
                () -> {
                  Port<Integer> results = new Port<>();
                  Ractor<Integer, Void> ractor =
                      Ractor.spawn(
                          inbox -> {
                            try {
                              results.send(inbox.receive());
                            } finally {
                              results.finish();
                            }
                          });
                  ractor.stop();
                  return Fixtures.exitOf(ractor).reason() + " " + results.isClosed();
                }))
        .containsExactly("STOPPED true");
  }
}
