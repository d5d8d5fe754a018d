package dev.rubato.examples.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.examples.servers.Server.Size;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FlagsTest {
  private static Size size(Map<String, String> environment, String... args) {
    Flags flags = new Flags(args, environment);
    Size size = new Size(1, 3).overriddenBy(flags);
    flags.finish();
    return size;
  }

  @Test
  void flagsComeBeforeVariablesAndThoseBeforeDefaults() {
    Map<String, String> rails = Map.of("WEB_CONCURRENCY", "4", "RAILS_MAX_THREADS", "5");
    assertThat(size(Map.of())).isEqualTo(new Size(1, 3));
    assertThat(size(rails)).isEqualTo(new Size(4, 5));
    assertThat(size(rails, "--threads", "7")).isEqualTo(new Size(4, 7));
  }

  @Test
  void badSettingsAreRefusedByName() {
    assertThatThrownBy(() -> size(Map.of(), "--workers", "0")).hasMessageStartingWith("--workers");
    assertThatThrownBy(() -> size(Map.of(), "--threads")).hasMessage("--threads needs a value");
    assertThatThrownBy(() -> size(Map.of(), "--wrokers", "2"))
        .hasMessageContainingAll("--wrokers", "--workers");
    assertThatThrownBy(() -> size(Map.of("WEB_CONCURRENCY", "lots")))
        .hasMessageContainingAll("WEB_CONCURRENCY", "lots");
  }
}
