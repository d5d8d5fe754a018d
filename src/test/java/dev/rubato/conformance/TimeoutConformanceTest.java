package dev.rubato.conformance;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.function.Action;
import dev.rubato.testing.OnRubyThread;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What CRuby's Timeout does. */
@ExtendWith(OnRubyThread.class)
class TimeoutConformanceTest {
  private final List<String> steps = new ArrayList<>();

  @Test
  void finishes_or_expires() {
    assertThat(Timeouts.call(LONG, () -> "in time")).isEqualTo("in time");
    assertThatThrownBy(() -> Timeouts.run(SHORT, RubyThread::stop))
        .isInstanceOf(TimeoutExpiredException.class);
    assertThatThrownBy(
            () ->
                Timeouts.run(
                    SHORT,
                    () -> {
                      while (true) {
                        GlobalLock.checkpoint();
                      }
                    }))
        .isInstanceOf(TimeoutExpiredException.class);
    assertThatThrownBy(() -> Timeouts.run(Duration.ZERO, () -> steps.add("ran")))
        .isInstanceOf(TimeoutExpiredException.class);
    assertThat(steps).isEmpty();
  }

  @Test
  void default_error_is_not_a_standard_error_inside() {
    assertThatThrownBy(
            () ->
                Timeouts.run(
                    SHORT,
                    () -> {
                      try {
                        RubyThread.stop();
                      } catch (Exception e) {
                        steps.add("swallowed");
                      } finally {
                        steps.add("ensure");
                      }
                    }))
        .isInstanceOf(TimeoutExpiredException.class);
    assertThat(steps).containsExactly("ensure");
  }

  @Test
  void custom_error_can_be_rescued_inside() throws IOException {
    IOException slow = new IOException("too slow");
    assertThatThrownBy(() -> Timeouts.run(SHORT, () -> slow, RubyThread::stop)).isSameAs(slow);
    assertThat(Timeouts.call(SHORT, () -> slow, () -> catchThrowable(RubyThread::stop)))
        .isSameAs(slow);
  }

  @Test
  void outer_limit_passes_inner_rescue() {
    for (Action<?> sleep : List.<Action<?>>of(RubyThread::stop, () -> Thread.sleep(LONG))) {
      assertThatThrownBy(
              () ->
                  Timeouts.run(
                      SHORT,
                      () -> {
                        try {
                          Timeouts.run(LONG, sleep);
                        } catch (Exception e) {
                          steps.add("rescued between");
                        }
                      }))
          .isInstanceOf(TimeoutExpiredException.class)
          .hasMessageContaining(SHORT.toString());
    }
    assertThat(steps).isEmpty();
  }
}
