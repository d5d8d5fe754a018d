package dev.rubato.examples.orders;

import static dev.rubato.examples.orders.Order.Status.CHARGED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.race.RaceTest;
import java.time.Duration;

class PaymentsTest {
  private final Books books = new Books();

  /** Under a second, so the explorer lets the grace run out at any step. */
  @RaceTest(maxSchedules = 1_000)
  void stopAtAnyMomentLeavesNoOrderUnsettled() throws Exception {
    Settings settings =
        new Settings(1, Duration.ofHours(1), Duration.ofMillis(1), Duration.ZERO, 0);
    try (Payments payments = new Payments(books, books, settings)) {
      payments.accept("ann", 1);
      payments.accept("bob", 2);
    }
    assertThat(books.unsettled()).isEmpty();
    assertThat(books.charges).doesNotHaveDuplicates();
    assertThat(books.orders.values())
        .filteredOn(order -> order.status() == CHARGED)
        .extracting(Order::id)
        .isSubsetOf(books.charges.stream().map(Order::id).toList());
  }
}
