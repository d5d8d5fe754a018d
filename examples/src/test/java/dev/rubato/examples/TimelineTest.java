package dev.rubato.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class TimelineTest {
  @Test
  void drawsEveryThreadAndActivityInEveryFormat(@TempDir Path directory) throws Exception {
    Path fresh = directory.resolve("fresh");
    Timeline.main(new String[] {fresh.toString()});

    String[] threads = {"web-1", "web-2", "web-3", "report", "export"};
    assertThat(fresh.resolve("timeline.html")).content().contains(threads);
    assertThat(fresh.resolve("timeline.json"))
        .content()
        .contains(threads)
        .contains("\"running\"", "\"wants lock\"", "\"blocked\"", "\"without lock\"");
    assertThat(fresh.resolve("timeline.svg"))
        .content()
        .contains(threads)
        .contains("<title>running ", "<title>wants lock ", "<title>blocked ")
        .containsOnlyOnce("<title>without lock ");
  }
}
