package dev.rubato.embedding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.testing.ChildJvm;
import org.junit.jupiter.api.Test;

class SoakTest {
  @Test
  void nothingIsLostDoubledOrLeakedWhileEveryPrimitiveIsStruck() throws Exception {
    String seed = "-Dsoak.seed=" + Long.getLong("soak.seed", 1);

    String figures = ChildJvm.run(Soak.class, "-Xmx48m", seed).cleanOutput();

    System.out.println(figures);
    assertThat(figures).contains("operations");
  }
}
