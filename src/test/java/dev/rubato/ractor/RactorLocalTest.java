package dev.rubato.ractor;

import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Task;
import dev.rubato.sync.ThreadQueue;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An initialiser that blocks. */
class RactorLocalTest {
  private final RactorLocal<String> local = new RactorLocal<>();
  private final ThreadQueue<String> source = new ThreadQueue<>();

  @Test
  void itHoldsUpOnlyThoseWhoAskForItsResult() throws Exception {
    RubyThread<String> first = parked(() -> local.computeIfAbsent(source::pop));
    RactorLocal<String> same = local;
    assertThat(local.get()).isNull();
    assertThat(new RactorLocal<String>().computeIfAbsent(() -> "other")).isEqualTo("other");
    assertThat(Ractor.start(_ -> same.computeIfAbsent(() -> "own")).value()).isEqualTo("own");
    assertThatThrownBy(() -> Timeouts.call(SHORT, () -> local.computeIfAbsent(() -> "late")))
        .isInstanceOf(TimeoutExpiredException.class);
    RubyThread<String> second = parked(() -> local.computeIfAbsent(() -> "second"));
    first.kill();
    assertThat(second.value()).isEqualTo("second");
  }

  @Test
  void aValueThatIsSetMeanwhileStands() throws Exception {
    RubyThread<String> first = parked(() -> local.computeIfAbsent(source::pop));
    RubyThread<String> second = parked(() -> local.computeIfAbsent(() -> "second"));
    local.set("set");
    source.push("computed");
    assertThat(RubyThread.values(List.of(first, second))).containsExactly("set", "set");
  }

  @Test
  void otherTasksGoOn() throws Exception {
    Async.run(
        task -> {
          Task<String> first = task.async(_ -> local.computeIfAbsent(source::pop));
          Task<String> second = task.async(_ -> local.computeIfAbsent(() -> "second"));
          source.push("first");
          assertThat(List.of(first.value(), second.value())).containsExactly("first", "first");
        });
  }
}
