package dev.rubato.internal.engine;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BiasRevocationTest {
  @Test
  void aRevocationWaitsForTheHolderInsideAndKeepsItOutAfterwards() throws Exception {
    SerialQueue lock = new SerialQueue(LONG.toNanos());
    Bias bias = new Bias(lock);
    bias.leave();
    assertThat(bias.tryEnter(lock)).isTrue();

    Thread outsider = Thread.ofPlatform().daemon().start(bias::revoke);
    boolean revokedMeanwhile = outsider.join(SHORT.multipliedBy(5));
    bias.leave();
    outsider.join();

    assertThat(revokedMeanwhile).isFalse();
    assertThat(bias.tryEnter(lock)).isFalse();
  }
}
