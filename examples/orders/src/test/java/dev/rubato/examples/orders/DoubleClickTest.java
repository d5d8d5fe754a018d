package dev.rubato.examples.orders;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.junit.platform.testkit.engine.EventConditions.finishedWithFailure;
import static org.junit.platform.testkit.engine.TestExecutionResultConditions.message;

import dev.rubato.race.RaceTest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.platform.testkit.engine.EngineTestKit;

/** Two checkouts of one cart at once, with the real Ractors. */
class DoubleClickTest {
  private static final Settings SETTINGS =
      new Settings(1, Duration.ofHours(1), Duration.ofMinutes(1), Duration.ZERO, 0);

  interface Checkout {
    void checkOut(Shop shop, String cart) throws Exception;
  }

  static void clickTwice(Checkout checkout) throws Exception {
    Books books = new Books();
    try (Carts carts = new Carts(SETTINGS);
        Payments payments = new Payments(books, books, SETTINGS);
        ExecutorService browser = Executors.newFixedThreadPool(2)) {
      Shop shop = new Shop(carts, payments, books);
      shop.add("ann", 250).get();
      Callable<Void> click =
          () -> {
            checkout.checkOut(shop, "ann");
            return null;
          };
      browser.invokeAll(List.of(click, click));
    }
    assertEquals(1, books.charges.size(), "charges");
  }

  @RaceTest(maxSchedules = 1_000)
  void chargesOnce() throws Exception {
    clickTwice(Shop::checkOut);
  }

  /** Fails. To see how: {@code mvn -f examples/orders test -Dtest='*$BuggyTwin'}. */
  static class BuggyTwin {
    /** Each message is handled alone, but the other click's can come between two of them. */
    static void checkOut(Shop shop, String cart) throws Exception {
      long cents = shop.carts().total(cart).get();
      if (cents > 0) {
        shop.payments().accept(cart, cents);
        shop.carts().take(cart);
      }
    }

    @RaceTest(maxSchedules = 1_000)
    void chargesOnce() throws Exception {
      clickTwice(BuggyTwin::checkOut);
    }
  }

  @Test
  void sameRaceTestFindsTheDoubleChargeOfTheBuggyTwin() {
    var run = EngineTestKit.engine("junit-jupiter").selectors(selectClass(BuggyTwin.class));
    assertThat(run.execute().testEvents().finished().list())
        .singleElement()
        .is(
            finishedWithFailure(
                message(it -> it.contains("charges ==> expected: <1> but was: <2>"))));
  }
}
