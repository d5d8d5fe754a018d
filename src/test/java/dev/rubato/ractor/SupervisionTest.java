package dev.rubato.ractor;

import static dev.rubato.ractor.Fixtures.exitOf;
import static dev.rubato.ractor.Fixtures.quiet;
import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.fiber.Fiber;
import dev.rubato.race.Races;
import dev.rubato.sharing.Owned;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Back-off, the children of a failed run, unread messages and what a Ractor inherits. */
class SupervisionTest {
  enum Form {
    BODY,
    HANDLER;

    <M> Ractor<M, Void> start(RactorBuilder builder, Ractor.Handler<M> handler) {
      return this == HANDLER
          ? builder.serve(handler)
          : builder.spawn(
              inbox -> {
                for (M message : inbox) {
                  handler.handle(message);
                }
              });
    }
  }

  private static void fail(Object message) {
    throw new IllegalStateException("told to fail by " + message);
  }

  @Test
  void pausesDoubleUpToTheLongestAndStartAfreshAfterALongRun() {
    Backoff backoff = new Backoff(100, 1_000);
    assertThat(LongStream.generate(() -> backoff.next(0, 0)).limit(6))
        .containsExactly(100L, 200L, 400L, 800L, 800L, 800L);
    assertThat(backoff.next(0, 1)).isEqualTo(1_000);
    assertThat(backoff.next(1_001, 1)).isEqualTo(125);
    assertThat(new Backoff(100, 100).next(0, 1)).isEqualTo(100);
    assertThat(new Backoff(Long.MAX_VALUE, Long.MAX_VALUE).next(0, 1)).isEqualTo(Long.MAX_VALUE);
  }

  @ParameterizedTest
  @EnumSource
  void backoffRunsOnVirtualTime(Form form) {
    assertThat(
            Races.outcomes(
                () -> {
                  Ractor<Integer, Void> ractor =
                      form.start(
                          quiet()
                              .restartOnFailure(2)
                              .backoff(Duration.ofHours(1), Duration.ofHours(10)),
                          SupervisionTest::fail);
                  long began = System.nanoTime();
                  for (int i = 0; i < 3; i++) {
                    ractor.send(i);
                  }
                  exitOf(ractor);
                  return Duration.ofNanos(System.nanoTime() - began).toHours();
                }))
        .containsExactly(3L);
  }

  @ParameterizedTest
  @EnumSource
  void stopEndsThePause(Form form) throws Exception {
    Ractor<Integer, Void> ractor =
        form.start(quiet().restartOnFailure(1).backoff(LONG, LONG), SupervisionTest::fail);
    Life first = ractor.life;
    ractor.send(1);
    until(() -> ractor.life != first);
    ractor.send(2);
    assertThat(ractor.inboxSize()).isOne();
    ractor.stop();
    assertThat(exitOf(ractor).reason()).isEqualTo(Exit.Reason.STOPPED);
    assertThat(ractor.unread()).containsExactly(2);
  }

  @Test
  void badBackoffIsRefused() {
    assertThatIllegalArgumentException().isThrownBy(() -> quiet().backoff(Duration.ZERO, LONG));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> quiet().backoff(LONG, Duration.ofSeconds(1)));
    assertThatThrownBy(() -> quiet().backoff(LONG, LONG).serve(_ -> {}))
        .hasMessageContaining("restartOnFailure");
  }

  static final class Lazy {
    static final Ractor<String, Void> SERVICE = Ractor.serve(_ -> {});

    private Lazy() {}
  }

  @ParameterizedTest
  @EnumSource
  void restartStopsWhatTheFailedRunStartedButNotWhatAClassDid(Form form) throws Exception {
    Port<Object> started = new Port<>();
    Ractor<Boolean, Void> parent =
        form.start(
            quiet().restartOnFailure(1),
            fatal -> {
              if (fatal) {
                fail("the test");
              }
              Lazy.SERVICE.send("hello");
              started.send(RactorPool.create(1));
              started.send(Ractor.serve(_ -> {}));
              started.send(
                  Ractor.spawn(
                      inbox -> {
                        started.send(Ractor.spawn(Port::receive));
                        inbox.receive();
                      }));
            });
    parent.send(false);
    RactorPool pool = (RactorPool) started.receive();
    List<Object> old = List.of(started.receive(), started.receive(), started.receive());
    parent.send(true);
    parent.send(false);
    RactorPool next = (RactorPool) started.receive();
    assertThat(old).noneMatch(child -> ((Ractor<?, ?>) child).isAlive());
    assertThatThrownBy(() -> pool.submit(1, one -> one))
        .isInstanceOf(RejectedExecutionException.class);
    assertThat(Lazy.SERVICE.isAlive()).isTrue();
    List<Object> fresh = List.of(started.receive(), started.receive(), started.receive());
    parent.finish();
    parent.join();
    assertThat(fresh).allMatch(child -> ((Ractor<?, ?>) child).isAlive());
    fresh.forEach(child -> ((Ractor<?, ?>) child).stop());
    next.stop();
  }

  @ParameterizedTest
  @EnumSource
  void failureCountsWhatItLeavesAndTheFirstToAskGetsIt(Form form) throws Exception {
    CountDownLatch sent = new CountDownLatch(1);
    Port<Throwable> reported = new Port<>();
    Ractor<Object, Void> ractor =
        form.start(
            Ractor.builder(),
            message -> {
              Thread.currentThread().setUncaughtExceptionHandler((_, e) -> reported.trySend(e));
              sent.await();
              fail(message);
            });
    ractor.send("fatal");
    ractor.send(null);
    ractor.send(new ArrayList<>(List.of("copied")));
    assertThatThrownBy(ractor::unread).hasMessageContaining("has yet to end");
    sent.countDown();
    assertThatThrownBy(ractor::join).hasMessageContaining("2 unread messages");
    assertThat(reported.receive().getSuppressed())
        .singleElement()
        .asString()
        .contains("2 unread messages");
    assertThat(ractor.inboxSize()).isEqualTo(2);
    assertThat(ractor.unread()).containsExactly(null, List.of("copied"));
    assertThat(ractor.unread()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void newRactorHasACopyOfTheFiberStorageThatCanCross(Form form) throws Exception {
    List<String> tags = new ArrayList<>(List.of("original"));
    Owned<int[]> box = Owned.create(() -> new int[] {1});
    Port<String> out = new Port<>();
    Map<String, Object> storage = Map.of("tags", tags, "box", box, "thread", new Thread(() -> {}));
    Ractor<Boolean, Void> ractor =
        Fiber.<Void, Ractor<Boolean, Void>>create(
                storage,
                (_, _) ->
                    form.start(
                        quiet().restartOnFailure(1),
                        fatal -> {
                          out.send(Fiber.storage().toString());
                          ((List<?>) Fiber.get("tags")).clear();
                          if (fatal) {
                            fail("the test");
                          }
                        }))
            .resume(null);
    for (boolean fatal : List.of(false, true, false)) {
      ractor.send(fatal);
    }
    assertThat(List.of(out.receive(), out.receive(), out.receive()))
        .containsExactly("{tags=[original]}", "{tags=[]}", "{tags=[original]}");
    assertThat(tags).containsExactly("original");
    assertThat(box.isMoved()).isFalse();
    ractor.finish();
  }
}
