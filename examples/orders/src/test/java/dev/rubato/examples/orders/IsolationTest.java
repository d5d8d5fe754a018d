package dev.rubato.examples.orders;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.rubato.sharing.Sharing;
import java.util.List;
import org.junit.jupiter.api.Test;

class IsolationTest {
  @Test
  void noRactorReachesSharedMutableState() {
    assertEquals(List.of(), Sharing.checkBodies(OrderService.class));
  }
}
