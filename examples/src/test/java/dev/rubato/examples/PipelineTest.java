package dev.rubato.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.rubato.error.RactorFailedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class PipelineTest {
  @Test
  void everyBlockIsAmplifiedAndMeasuredOnce() throws Exception {
    assertThat(new Pipeline(20, 1 << 16, 3).run()).isCloseTo(3 / Math.sqrt(2), within(1e-6));
  }

  @Test
  void failedStageEndsThePipelineWithItsCause() {
    assertThatThrownBy(new Pipeline(20, -1, 3)::run)
        .isInstanceOf(RactorFailedException.class)
        .hasMessageContaining("generator")
        .hasCauseInstanceOf(NegativeArraySizeException.class);
  }
}
