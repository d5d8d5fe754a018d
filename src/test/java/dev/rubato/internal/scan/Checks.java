package dev.rubato.internal.scan;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.error.IsolationException;
import java.io.Serializable;
import org.assertj.core.api.AbstractThrowableAssert;

/** Assertions about what {@link Bodies} says of a body. */
final class Checks {
  interface Body extends Serializable {
    Object run() throws Exception;
  }

  private Checks() {}

  static void check(Body body) {
    Bodies.check(body, "the body", "Pass it as the argument.");
  }

  /** Checks twice, since the second answer comes from the cache. */
  static void assertPasses(Body body) {
    assertThatNoException().isThrownBy(() -> check(body));
    assertThatNoException().isThrownBy(() -> check(body));
  }

  static AbstractThrowableAssert<?, ?> assertRefused(Body body) {
    assertThatExceptionOfType(IsolationException.class).isThrownBy(() -> check(body));
    return assertThatThrownBy(() -> check(body)).isInstanceOf(IsolationException.class);
  }

  static AbstractThrowableAssert<?, ?> assertReaches(String field, Body body) {
    return assertRefused(body).hasMessageStartingWith("the body reaches " + field + ", ");
  }
}
