package dev.rubato.examples.servers;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class BalanceTest {
  @Test
  void shareIsTheMeanRoundedUp() {
    Balance sevenOnThree = new Balance(3, new AtomicInteger(7));
    assertThat(sevenOnThree.isOverShare(3)).isFalse();
    assertThat(sevenOnThree.isOverShare(4)).isTrue();
  }

  @Test
  void loneWorkerIsNeverOverItsShare() {
    assertThat(new Balance(1, new AtomicInteger(10_000)).isOverShare(10_000)).isFalse();
  }
}
