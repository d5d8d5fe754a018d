package dev.rubato.libraries;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.rubato.error.IsolationException;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.RactorPool;
import dev.rubato.sharing.Sharing;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.function.ThrowingConsumer;

/**
 * The kinds of row in a library's table. A table keeps its constants in a local interface, whose
 * fields are static and final, so that no library is set up for another's test.
 */
final class Rows {
  private static final Duration DEADLINE = Duration.ofSeconds(60);

  private Rows() {}

  static List<DynamicNode> table(DynamicNode... rows) {
    return List.of(rows);
  }

  static DynamicNode row(String name, Executable check) {
    return dynamicTest(name, () -> assertTimeoutPreemptively(DEADLINE, check, name));
  }

  /** The body gives its answer twice: a library's caches are fuller the second time. */
  static DynamicNode gives(String name, Object answer, Ractor.Body<Void, Object> body) {
    return row(
        name,
        () -> {
          assertThat(Ractor.start(body).value()).as(name).isEqualTo(answer);
          assertThat(Ractor.start(body).value()).as(name).isEqualTo(answer);
        });
  }

  /** The job gives its answer for an argument, which is shared or copied. */
  static <A> DynamicNode gives(String name, Object answer, A argument, RactorPool.Job<A, ?> job) {
    return row(name, () -> assertThat((Object) job(argument, job)).as(name).isEqualTo(answer));
  }

  /** The body is refused, by an error that names the culprit. */
  static DynamicNode refuses(String culprit, Ractor.Body<Void, Object> body) {
    return row("refuses " + culprit, () -> assertRefused(culprit, () -> Ractor.start(body).join()));
  }

  /** The job is refused with this argument, by an error that names the culprit. */
  static <A> DynamicNode refuses(String culprit, A argument, RactorPool.Job<A, ?> job) {
    return row("refuses " + culprit, () -> assertRefused(culprit, () -> job(argument, job)));
  }

  /** Each value may be a constant, and crosses by reference. */
  static DynamicNode shares(Object... values) {
    return each(
        "shares",
        values,
        value -> {
          assertThat(Sharing.whyNotShareable(value)).isEmpty();
          assertThat(thereAndBack(value)).isSameAs(value);
        });
  }

  /** No value may be a constant. */
  static DynamicNode neverShares(Object... values) {
    return each("never shares", values, Rows::assertNotShareable);
  }

  /** No value may be a constant, and each comes back from a job as an equal copy. */
  static DynamicNode copies(Object... values) {
    return each(
        "copies",
        values,
        value -> {
          assertNotShareable(value);
          assertThat(thereAndBack(value)).isNotSameAs(value).isEqualTo(value);
        });
  }

  /** Each value comes back from a job as itself or as an equal copy. */
  static DynamicNode carries(Object... values) {
    return each("carries", values, value -> assertThat(thereAndBack(value)).isEqualTo(value));
  }

  /** Each value was meant to be shared, so it crosses by reference or not at all. */
  static DynamicNode neverCopies(Object... values) {
    return each(
        "never copies",
        values,
        value -> {
          if (!Sharing.isShareable(value)) {
            assertRefused("", () -> Sharing.copy(value));
          }
        });
  }

  static <A, R> R job(A argument, RactorPool.Job<A, R> job) throws Exception {
    try (var pool = RactorPool.create(1)) {
      return pool.submit(argument, job).get();
    }
  }

  private static Object thereAndBack(Object value) throws Exception {
    return job(value, same -> same);
  }

  private static DynamicNode each(String verb, Object[] values, ThrowingConsumer<Object> check) {
    return dynamicContainer(
        verb,
        Arrays.stream(values)
            .map(value -> row(verb + " " + value.getClass().getName(), () -> check.accept(value))));
  }

  private static void assertNotShareable(Object value) {
    assertThat(Sharing.isShareable(value)).as("sharing a %s", value.getClass()).isFalse();
  }

  private static void assertRefused(String culprit, Executable code) {
    Throwable failure = catchThrowable(code::execute);
    Throwable refusal =
        Stream.iterate(failure, cause -> cause != null, Throwable::getCause)
            .filter(IsolationException.class::isInstance)
            .findFirst()
            .orElseThrow(() -> new AssertionError("not refused: " + culprit, failure));
    assertThat(refusal).hasMessageContaining(culprit);
  }
}
