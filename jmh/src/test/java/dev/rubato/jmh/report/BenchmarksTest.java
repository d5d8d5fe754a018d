package dev.rubato.jmh.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.rubato.jmh.Post;
import dev.rubato.jmh.TimerBenchmark;
import dev.rubato.jmh.actors.ActorWork;
import dev.rubato.jmh.actors.Fib;
import dev.rubato.jmh.actors.Ring;
import dev.rubato.sharing.Sharing;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Timeout(120)
class BenchmarksTest {
  private static final Meter IN_THIS_JVM =
      new Meter(options -> Meter.SMOKE.overrides().apply(options).forks(0), 120);

  static Stream<Cell> programs() {
    return Rows.all().rows.stream()
        .filter(
            row ->
                ActorWork.class.isAssignableFrom(row.own.type())
                    || row.own.type() == TimerBenchmark.class)
        .flatMap(
            row ->
                Stream.concat(
                    row.usualCells().stream(), Stream.of(row.own.with("post", Post.COPIED))))
        .filter(cell -> !cell.options().matches(".*(THREAD_PER_CORE|ONE_THREAD).*"))
        .map(cell -> cell.type() == Fib.class ? cell : cell.with("-opi 3000"))
        .distinct();
  }

  /** Each checks its own result, and a wrong one fails the measurement. */
  @ParameterizedTest
  @MethodSource("programs")
  void programGetsItsResult(Cell cell) {
    assertThat(IN_THIS_JVM.measure(cell).wall()).isPositive();
  }

  /** In a JVM of its own, since JMH would keep the failed state for the next run. */
  @Test
  void aWrongResultFailsTheMeasurement() {
    Cell halfALap = Cell.of(Ring.class, "handlers").with("-opi 900");

    assertThatIllegalStateException()
        .isThrownBy(() -> Meter.SMOKE.measure(halfALap))
        .withMessage(halfALap + " failed")
        .withStackTraceContaining("the result is 600, and should be 900");
  }

  @Test
  void aBenchmarkThatOverrunsIsEnded() {
    Cell endless = Cell.of(Ring.class, "kotlin").with("dispatcher", "ONE_THREAD").with("-w 1m");

    assertThatIllegalStateException()
        .isThrownBy(() -> new Meter(options -> options, 3).measure(endless))
        .withMessageContaining("took over 3 s");
    assertThat(ProcessHandle.current().children()).isEmpty();
  }

  @Test
  void onlyCopiedMessagesAreCopied() {
    Object parcel = Post.COPIED.wrap("text");

    assertThat(Sharing.copy(parcel)).isNotSameAs(parcel).extracting(Post::open).isEqualTo("text");
    assertThat(Sharing.isShareable(Post.SHAREABLE.wrap("text"))).isTrue();
  }
}
