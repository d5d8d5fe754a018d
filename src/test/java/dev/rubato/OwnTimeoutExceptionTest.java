package dev.rubato;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rubato.RubyThread.Timing;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Generator;
import dev.rubato.function.Action;
import dev.rubato.race.Races;
import dev.rubato.testing.Caller;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A time limit that throws the caller's own exception. */
class OwnTimeoutExceptionTest {
  private final AtomicInteger made = new AtomicInteger();

  private IOException tooSlow() {
    made.incrementAndGet();
    return new IOException("too slow");
  }

  private void assertExpires(Duration limit, Action<?> body) {
    made.set(0);
    assertThatThrownBy(() -> Timeouts.run(limit, this::tooSlow, body))
        .isExactlyInstanceOf(IOException.class)
        .hasMessage("too slow");
    assertThat(made).hasValue(1);
    assertThat(Thread.currentThread().isInterrupted()).isFalse();
  }

  @ParameterizedTest
  @EnumSource
  void itIsMadeOnceAndEndsEveryKindOfBody(Caller caller) throws Throwable {
    List<Action<?>> bodies =
        List.of(
            RubyThread::stop,
            () -> Thread.sleep(LONG),
            () -> assertThat(catchThrowable(() -> Thread.sleep(LONG))).isNotNull(),
            () -> Timeouts.run(LONG, () -> Thread.sleep(LONG)),
            () -> Timeouts.run(LONG, IllegalStateException::new, RubyThread::stop),
            () -> Generator.of(_ -> Thread.sleep(LONG)).next(),
            () -> Generator.of(_ -> RubyThread.stop()).forEach(_ -> {}),
            () -> Async.run(_ -> Thread.sleep(LONG)),
            () -> {
              while (true) {
                GlobalLock.checkpoint();
              }
            });
    caller.run(
        () -> {
          bodies.forEach(body -> assertExpires(SHORT, body));
          assertExpires(Duration.ZERO, () -> {});
        });
  }

  @Test
  void itShowsWhereTheBodyWas() {
    assertThatThrownBy(() -> Timeouts.run(SHORT, this::tooSlow, RubyThread::stop))
        .hasStackTraceContaining(".itShowsWhereTheBodyWas(");
  }

  @Test
  void itIsNotMadeForABodyThatIsInTime() throws IOException {
    assertThat(Timeouts.call(LONG, this::tooSlow, () -> 1)).isEqualTo(1);
    assertThat(made).hasValue(0);
  }

  /** Returns the exception of the limit around it, whenever that comes. */
  private static Throwable awaitExpiry() {
    return catchThrowable(RubyThread::stop);
  }

  @Test
  void aBodyThatHasCaughtItMayThrowAnother() {
    assertThatThrownBy(
            () ->
                Timeouts.run(
                    SHORT,
                    this::tooSlow,
                    () -> {
                      throw new IllegalStateException(awaitExpiry());
                    }))
        .isInstanceOf(IllegalStateException.class)
        .hasCauseInstanceOf(IOException.class);
  }

  @Test
  void anOuterLimitStillHoldsForABodyThatHasCaughtIt() {
    Action<?> stubborn =
        () -> {
          try {
            RubyThread.stop();
          } catch (Exception caught) {
            RubyThread.stop();
          }
        };
    Action<?> inner = () -> Timeouts.run(Duration.ofNanos(1), this::tooSlow, stubborn);
    assertThatThrownBy(() -> Timeouts.run(SHORT.multipliedBy(10), inner))
        .isInstanceOf(TimeoutExpiredException.class);
  }

  @Test
  void aRuleForItsTypeHoldsItBack() throws Exception {
    AtomicBoolean finished = new AtomicBoolean();
    Action<?> masked =
        () -> {
          until(RubyThread.current()::hasPendingInterrupt);
          Thread.sleep(1);
          finished.set(true);
        };
    Action<?> limited =
        () -> {
          masked.run();
          RubyThread.handleInterrupt(IOException.class, Timing.IMMEDIATE, () -> RubyThread.stop());
        };
    GlobalLock.create()
        .run(
            () ->
                RubyThread.handleInterrupt(
                    IOException.class, Timing.NEVER, () -> assertExpires(SHORT, limited)));
    assertThat(finished).isTrue();
  }

  @Test
  void aSupplierThatFailsStillEndsTheBody() {
    assertThatThrownBy(() -> Timeouts.run(SHORT, () -> null, RubyThread::stop))
        .isInstanceOf(NullPointerException.class)
        .hasMessageContaining("supplier");
  }

  @Test
  void theExplorerRunsItInVirtualTime() {
    Races.check(
        () -> {
          String outcome;
          try {
            outcome =
                Timeouts.call(
                    LONG,
                    () -> new IOException("slow"),
                    () -> {
                      RubyThread.stop();
                      return "woken";
                    });
          } catch (IOException e) {
            outcome = e.getMessage();
          }
          assertThat(outcome).isEqualTo("slow");
        });
  }
}
