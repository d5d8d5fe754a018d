package dev.rubato.ractor;

import static dev.rubato.ractor.Fixtures.exitOf;
import static dev.rubato.ractor.Fixtures.obedient;
import static dev.rubato.ractor.Fixtures.quiet;
import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.error.IsolationException;
import dev.rubato.error.PortClosedException;
import dev.rubato.error.RactorFailedException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.race.Races;
import dev.rubato.ractor.Fixtures.Order;
import dev.rubato.ractor.Fixtures.Verb;
import dev.rubato.sharing.Owned;
import dev.rubato.sync.ThreadQueue;
import dev.rubato.testing.Caller;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AskAsyncTest {
  record Echo(Object value, Port<Object> reply) {}

  private final CountDownLatch gate = new CountDownLatch(1);

  private static CompletableFuture<String> ask(Sender<Order> ractor, Verb verb) {
    return ractor.askAsync(reply -> new Order(verb, reply), LONG);
  }

  private static CompletableFuture<Object> ask(Ractor<Echo, ?> ractor, Object value, Duration t) {
    return ractor.askAsync(reply -> new Echo(value, reply), t);
  }

  /** Reads nothing before the gate opens, and returns all that it has echoed. */
  private static Ractor<Echo, List<Object>> echo(RactorBuilder builder, CountDownLatch gate) {
    return builder.start(
        inbox -> {
          gate.await();
          List<Object> seen = new ArrayList<>();
          for (Echo echo : inbox) {
            seen.add(echo.value());
            echo.reply().send(echo.value());
          }
          return seen;
        });
  }

  private static Ractor<Order, Void> obedientAfter(RactorBuilder builder, CountDownLatch gate) {
    return builder.spawn(
        inbox -> {
          gate.await();
          Fixtures.obey(inbox);
        });
  }

  @ParameterizedTest
  @EnumSource
  void replyCompletesTheFutureWithACopy(Caller caller) throws Throwable {
    Ractor<Echo, List<Object>> echo = echo(quiet(), gate);
    gate.countDown();
    int[] original = {1};
    caller.run(
        () -> {
          assertThat(ask(echo, original, LONG).get()).isEqualTo(original).isNotSameAs(original);
          assertThat(ask(echo, null, LONG).join()).isNull();
        });
    echo.finish();
  }

  @Test
  void twentyThousandWaitWithoutThreadsAndThroughARestart() throws Exception {
    CountDownLatch first = gate;
    CountDownLatch second = new CountDownLatch(1);
    AtomicInteger runs = new AtomicInteger();
    Ractor<Order, Void> ractor =
        quiet()
            .restartOnFailure(1)
            .spawn(
                inbox -> {
                  (runs.incrementAndGet() == 1 ? first : second).await();
                  Fixtures.obey(inbox);
                });
    Ractor<Object, Integer> asker =
        Ractor.start(
            _ -> {
              CompletableFuture<String> fatal = ask(ractor, Verb.FAIL);
              List<CompletableFuture<Integer>> lengths = new ArrayList<>();
              while (lengths.size() < 20_000) {
                lengths.add(ask(ractor, Verb.ANSWER).thenApply(String::length));
              }
              assertThat(RubyThread.list()).hasSize(1);
              first.countDown();
              until(() -> fatal.isDone() && RubyThread.list().size() == 1);
              assertThat(lengths.stream().filter(CompletableFuture::isDone).count()).isZero();
              second.countDown();
              return lengths.stream().mapToInt(CompletableFuture::join).sum();
            });
    assertThat(asker.value()).isEqualTo(20_000 * "answer".length());
    ractor.finish();
  }

  @Test
  void failureForGoodFailsEveryRequest() throws Exception {
    Ractor<Order, Void> ractor = obedientAfter(quiet().inboxCapacity(2), gate);
    List<CompletableFuture<String>> futures =
        new ArrayList<>(
            List.of(ask(ractor, Verb.FAIL), ask(ractor, Verb.ANSWER), ask(ractor, Verb.ANSWER)));
    futures.add(ask(ractor, Verb.ANSWER));
    gate.countDown();
    exitOf(ractor);
    futures.add(ask(ractor, Verb.ANSWER));
    for (CompletableFuture<String> future : futures) {
      assertThatThrownBy(future::get)
          .cause()
          .isInstanceOf(RactorFailedException.class)
          .hasCauseInstanceOf(IOException.class);
    }
  }

  @Test
  void restartFailsOnlyTheRequestsThatTheFailedRunHasRead() throws Exception {
    Ractor<Order, Void> ractor = obedientAfter(quiet().restartOnFailure(2), gate);
    List<CompletableFuture<String>> read =
        List.of(ask(ractor, Verb.IGNORE), ask(ractor, Verb.FAIL), ask(ractor, Verb.FAIL));
    CompletableFuture<String> unread = ask(ractor, Verb.ANSWER);
    gate.countDown();
    assertThat(unread.get()).isEqualTo("answer");
    for (CompletableFuture<String> future : read) {
      assertThatThrownBy(future::get).hasCauseInstanceOf(RactorFailedException.class);
    }
    ractor.finish();
  }

  @Test
  void endWithoutAReplyIsAClosedPort() {
    Ractor<Order, Void> ractor = obedient(quiet());
    assertThatThrownBy(ask(ractor, Verb.RETURN)::get).hasCauseInstanceOf(PortClosedException.class);
    assertThatThrownBy(ask(ractor, Verb.ANSWER)::get).hasCauseInstanceOf(PortClosedException.class);
  }

  @Test
  void keyedSenderAsksTheRactorOfTheKey() throws Exception {
    Sender<Order> keyed = Sender.byKey(List.of(obedient(quiet()), obedient(quiet())), _ -> "key");
    assertThat(keyed.<String>ask(reply -> new Order(Verb.ANSWER, reply), LONG)).isEqualTo("answer");
    assertThatThrownBy(ask(keyed, Verb.FAIL)::get).hasCauseInstanceOf(RactorFailedException.class);
    assertThatThrownBy(() -> keyed.<String>ask(reply -> new Order(Verb.ANSWER, reply), LONG))
        .isInstanceOf(RactorFailedException.class);
    keyed.finish();
  }

  @Test
  void plainPortIsNotAnsweredByTheRunAfterARestart() throws Exception {
    Port<Port<Order>> ports = new Port<>();
    CountDownLatch asked = gate;
    Ractor<Object, Void> ractor =
        quiet()
            .restartOnFailure(1)
            .spawn(
                _ -> {
                  Port<Order> own = Port.bounded(2);
                  ports.send(own);
                  asked.await();
                  Fixtures.obey(own);
                });
    Port<Order> port = ports.receive();
    CompletableFuture<String> answered = ask(port, Verb.ANSWER);
    List<CompletableFuture<String>> lost =
        Stream.of(Verb.FAIL, Verb.ANSWER, Verb.ANSWER, Verb.ANSWER).map(v -> ask(port, v)).toList();
    asked.countDown();
    assertThat(answered.get()).isEqualTo("answer");
    for (CompletableFuture<String> future : lost) {
      assertThatThrownBy(future::get).hasCauseInstanceOf(RactorFailedException.class);
    }
    assertThatThrownBy(ask(port, Verb.ANSWER)::get).hasCauseInstanceOf(RactorFailedException.class);
    Sender<Order> finished = ports.receive().senders(2).getFirst();
    finished.finish();
    assertThatThrownBy(ask(finished, Verb.ANSWER)::get)
        .hasCauseInstanceOf(PortClosedException.class);
    ractor.stop();
  }

  @Test
  void fullInboxKeepsTheOrderAndNotTheCaller() throws Exception {
    Ractor<Echo, List<Object>> echo = echo(quiet().inboxCapacity(1), gate);
    List<Integer> numbers = IntStream.range(0, 100).boxed().toList();
    List<CompletableFuture<Object>> futures =
        numbers.stream().map(n -> ask(echo, n, LONG)).toList();
    gate.countDown();
    echo.send(new Echo("last", new Port<>()));
    echo.finish();
    assertThat(futures).map(CompletableFuture::join).isEqualTo(numbers);
    assertThat(echo.value()).startsWith(numbers.toArray()).endsWith("last");
  }

  @Test
  void requestThatWaitsForRoomLeavesAtATimeoutACancelOrAFinishAndMovesNothing() throws Exception {
    Ractor<Echo, List<Object>> echo = echo(quiet().inboxCapacity(1), gate);
    CompletableFuture<Object> sent = ask(echo, "sent", LONG);
    Owned<int[]> box = Owned.copyOf(new int[] {7});
    assertThatThrownBy(ask(echo, box, SHORT)::get)
        .hasCauseInstanceOf(TimeoutExpiredException.class);
    assertThat(ask(echo, box, LONG).cancel(false)).isTrue();
    CompletableFuture<Object> refused = ask(echo, box, LONG);
    echo.finish();
    assertThatThrownBy(refused::get)
        .hasCauseInstanceOf(PortClosedException.class)
        .hasMessageContaining("was not sent");
    assertThat(box.take()).containsExactly(7);
    gate.countDown();
    assertThat(sent.get()).isEqualTo("sent");
    assertThat(echo.value()).containsExactly("sent");
  }

  @Test
  void lateReplyDoesTheRactorNoHarm() throws Exception {
    Ractor<Echo, List<Object>> echo = echo(quiet(), gate);
    assertThatThrownBy(ask(echo, "expired", Duration.ZERO)::get)
        .hasCauseInstanceOf(TimeoutExpiredException.class);
    CompletableFuture<Object> cancelled = ask(echo, "cancelled", LONG);
    cancelled.cancel(true);
    gate.countDown();
    echo.finish();
    assertThat(echo.value()).containsExactly("expired", "cancelled");
    assertThat(cancelled).isCancelled();
  }

  @Test
  void messageThatCannotCrossIsRefusedAtOnceAndLeavesNothingToWaitFor() throws Exception {
    Ractor<Echo, List<Object>> echo = echo(quiet(), gate);
    try (GlobalLock lock = GlobalLock.create()) {
      assertThatThrownBy(() -> lock.call(() -> ask(echo, Thread.currentThread(), LONG)))
          .isInstanceOf(IsolationException.class);
    }
    echo.stop();
  }

  @Test
  void stagesRunInTheAskersRactorAndMayWait() throws Exception {
    CountDownLatch attached = gate;
    Ractor<Echo, List<Object>> echo = echo(quiet(), attached);
    Ractor<Object, List<Object>> asker =
        Ractor.start(
            _ -> {
              CompletableFuture<Object> first = ask(echo, 1, LONG);
              CompletableFuture<Object> second = ask(echo, 2, LONG).thenApply(n -> n);
              CompletableFuture<List<Object>> stage =
                  first.thenApply(n -> List.of(n, second.join(), Ractor.current()));
              attached.countDown();
              until(stage::isDone); // A join might run the stage itself.
              return stage.join();
            });
    assertThat(asker.value()).containsExactly(1, 2, asker);
    echo.finish();
  }

  @Test
  void stagesOfAHandlerShareItsStateAndItsLock() throws Exception {
    Ractor<Echo, Void> echo = Ractor.serve(request -> request.reply().send(request.value()));
    CountDownLatch staged = new CountDownLatch(10_000);
    Ractor<Echo, int[]> adder =
        Ractor.serve(
            new int[1],
            (sum, request) -> {
              if (request.reply() != null) {
                request.reply().send(sum[0]);
                return;
              }
              sum[0]++;
              var _ =
                  ask(echo, request.value(), LONG)
                      .thenAccept(n -> sum[0] += (Integer) n)
                      .thenRun(staged::countDown);
            });
    for (int i = 0; i < 10_000; i++) {
      adder.send(new Echo(2, null));
    }
    staged.await();
    assertThat(ask(adder, null, LONG).get()).isEqualTo(30_000);
    adder.finish();
  }

  @Test
  void stageThatIsAddedAsTheReplyArrivesRunsOnceAndInTheAskersRactor() throws Exception {
    Ractor<Order, Void> ractor = obedient(quiet());
    for (int round = 0; round < 50_000; round++) {
      CompletableFuture<String> reply = ask(ractor, Verb.ANSWER);
      for (int spins = round % 64; spins > 0; spins--) {
        Thread.onSpinWait();
      }
      // The future is not told of a stage that is added in this way.
      assertThat(CompletableFuture.anyOf(reply, reply).thenApply(_ -> Ractor.current()).join())
          .isSameAs(Ractor.main());
    }
    ractor.finish();
  }

  @Test
  void askersEndCancelsItsFuturesAndWaitsForTheirStages() throws Exception {
    Ractor<Echo, List<Object>> echo = echo(quiet(), gate);
    Port<String> log = new Port<>();
    Ractor.spawn(
            _ -> {
              CompletableFuture<Object> first = ask(echo, 1, LONG);
              CompletableFuture<String> second = ask(echo, 2, LONG).handle((_, _) -> " second");
              var _ = first.handle((_, _) -> log.trySend(first.state() + second.join()));
            })
        .join();
    assertThat(log.receive(Duration.ZERO)).isEqualTo("CANCELLED second");
    echo.stop();
  }

  @Test
  void closeOfTheAskersLockWaitsForTheStages() throws Exception {
    Ractor<Echo, List<Object>> echo = echo(quiet(), gate);
    List<Object> replies = new ArrayList<>();
    GlobalLock lock = GlobalLock.create();
    var _ = lock.call(() -> ask(echo, "reply", LONG).thenAccept(replies::add));
    RubyThread<Void> closer = parked(lock::close);
    assertThat(closer.isAlive()).isTrue();
    gate.countDown();
    closer.join();
    assertThat(replies).containsExactly("reply");
    echo.finish();
  }

  @Test
  void closedWorldThatWaitsForAStageIsNoDeadlock() throws Exception {
    Ractor<Echo, List<Object>> silent = echo(quiet(), gate);
    try (GlobalLock lock = GlobalLock.closedWorld()) {
      lock.run(
          () -> {
            var queue = new ThreadQueue<Throwable>();
            var _ = ask(silent, 1, SHORT).whenComplete((_, failure) -> queue.add(failure));
            assertThat(queue.take()).isInstanceOf(TimeoutExpiredException.class);
          });
    }
    silent.stop();
  }

  @Test
  void cancelAgainstTheReplyRunsTheStageOnlyIfItLoses() {
    assertThat(
            Races.configure()
                .maxSchedules(2_000)
                .outcomes(
                    () -> {
                      Ractor<Echo, Void> echo = Ractor.serve(e -> e.reply().send(e.value()));
                      List<Object> log = new ArrayList<>();
                      try (GlobalLock lock = GlobalLock.create()) {
                        lock.run(
                            () -> {
                              CompletableFuture<Object> reply = ask(echo, "reply", LONG);
                              var _ = reply.thenAccept(log::add);
                              RubyThread.pass();
                              log.add(reply.cancel(false));
                            });
                      }
                      echo.finish();
                      return Set.copyOf(log);
                    }))
        .containsExactlyInAnyOrder(Set.of(true), Set.of("reply", false));
  }

  @Test
  void explorerMeetsEachOutcomeOnVirtualTime() {
    assertThat(
            Races.configure()
                .maxSchedules(1_000)
                .outcomes(
                    () -> {
                      Ractor<Order, Void> ractor =
                          obedient(quiet().inboxCapacity(1).restartOnFailure(1));
                      List<CompletableFuture<String>> futures = new ArrayList<>();
                      for (Verb verb : List.of(Verb.FAIL, Verb.ANSWER, Verb.IGNORE)) {
                        futures.add(
                            ask(ractor, verb).exceptionally(e -> e.getClass().getSimpleName()));
                      }
                      List<String> outcomes =
                          futures.stream().map(CompletableFuture::join).toList();
                      ractor.finish();
                      return outcomes;
                    }))
        .containsExactly(List.of("RactorFailedException", "answer", "TimeoutExpiredException"));
  }
}
