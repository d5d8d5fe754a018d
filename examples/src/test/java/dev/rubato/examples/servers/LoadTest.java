package dev.rubato.examples.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class LoadTest {
  private static final String REPORT =
      """
           90%   25.00ms
           99%    1.25s
        2000 requests in 4.00s, 1.00MB read
      Requests/sec:    500.20
      """;

  @Test
  void summaryHasTheRateAndTheTailLatency() throws IOException {
    assertThat(Load.summarise(REPORT)).isEqualTo("%d (%,d ms)".formatted(500, 1250));
  }

  @Test
  void runWithFailedRequestsGivesNoFigure() {
    assertThatIOException()
        .isThrownBy(() -> Load.summarise(REPORT + "Non-2xx or 3xx responses: 3"));
  }
}
