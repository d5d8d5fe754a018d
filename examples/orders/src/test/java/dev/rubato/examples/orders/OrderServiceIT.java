package dev.rubato.examples.orders;

import static dev.rubato.examples.orders.Order.Status.ACCEPTED;
import static dev.rubato.examples.orders.Order.Status.CHARGED;
import static dev.rubato.examples.orders.Order.Status.REPORTED;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import tools.jackson.databind.json.JsonMapper;

/** Runs the executable jar against PostgreSQL. */
@Timeout(180)
class OrderServiceIT {
  private static final int CARTS = 400;

  private final String schema = "test_" + UUID.randomUUID().toString().replace("-", "");
  private final String url =
      requireNonNull(
              System.getenv("RUBATO_POSTGRES"),
              "Run `bash .ci/with-services mvn -f examples/orders verify`.")
          + "&currentSchema="
          + schema;
  private final SingleConnectionDataSource connection = new SingleConnectionDataSource(url, true);
  private final JdbcClient database = JdbcClient.create(connection);

  @BeforeEach
  void createSchema() {
    database.sql("CREATE SCHEMA " + schema).update();
  }

  @AfterEach
  void dropSchema() {
    database.sql("DROP SCHEMA " + schema + " CASCADE").update();
    connection.destroy();
  }

  @Test
  void underLoadWithFailingWorkersEveryAcceptedOrderIsChargedOnceOrReported() throws Exception {
    List<Order> accepted = new ArrayList<>();
    try (Service service = new Service(url, "--orders.gateway-failures=0.1", "--orders.grace=50s");
        ExecutorService clients = Executors.newFixedThreadPool(16)) {
      List<Callable<Order>> shoppers = new ArrayList<>();
      IntStream.range(0, CARTS).forEach(i -> shoppers.add(() -> buy(service, "cart" + i)));
      for (Future<Order> order : clients.invokeAll(shoppers)) {
        accepted.add(order.get());
      }
      service.terminate();
      assertThat(service.log())
          .contains("the answer was lost", "the request was lost")
          .containsPattern("carts-\\d] \\[/carts/cart7/checkout] .* Cart cart7 is checked out");
    }

    List<Order> orders = database.sql("SELECT * FROM orders").query(Order.class).list();
    List<UUID> charges = database.sql("SELECT order_id FROM charges").query(UUID.class).list();
    assertThat(orders)
        .extracting(Order::id)
        .containsExactlyInAnyOrderElementsOf(accepted.stream().map(Order::id).toList());
    assertThat(orders).extracting(Order::cents).containsOnly(350L);
    assertThat(orders).extracting(Order::status).containsOnly(CHARGED, REPORTED);
    assertThat(charges).doesNotHaveDuplicates();
    assertThat(orders)
        .filteredOn(order -> order.status() == CHARGED)
        .hasSizeGreaterThan(CARTS / 2)
        .allMatch(order -> Collections.frequency(charges, order.id()) == 1);
  }

  @Test
  void ordersThatAKillOrTheEndOfTheGraceLeavesAreReported() throws Exception {
    String[] stuck = {"--orders.gateway-delay=1h", "--orders.grace=1ms"};
    Order abandoned;
    try (Service killed = new Service(url, stuck)) {
      abandoned = buy(killed, "ann");
    }
    assertThat(statuses()).containsExactly(ACCEPTED);

    try (Service service = new Service(url, stuck)) {
      assertThat(service.call("GET", "/orders/" + abandoned.id()).body()).contains("REPORTED");
      for (String cart : List.of("bob", "cy", "di")) {
        buy(service, cart);
      }
      await(service, "/actuator/metrics/ractor.inbox?tag=name:payments", ".*\"value\":2.0.*");
      service.terminate();
    }
    assertThat(statuses()).hasSize(4).containsOnly(REPORTED);
  }

  @Test
  void expiredCartsAndBadRequestsMakeNoOrder() throws Exception {
    try (Service service = new Service(url, "--orders.cart-life=100ms")) {
      assertThat(service.call("POST", "/carts/ann?cents=250").body()).isEqualTo("250");
      await(service, "/carts/ann", "0");
      assertThat(service.call("POST", "/carts/ann/checkout").statusCode()).isEqualTo(409);
      assertThat(service.call("POST", "/carts/ann?cents=-1").statusCode()).isEqualTo(400);
      assertThat(service.call("GET", "/orders/" + UUID.randomUUID()).statusCode()).isEqualTo(404);
    }
    assertThat(statuses()).isEmpty();
  }

  /** Fills a cart, and checks it out twice. */
  private static Order buy(Service service, String cart) throws Exception {
    service.call("POST", "/carts/" + cart + "?cents=100");
    service.call("POST", "/carts/" + cart + "?cents=250");
    var first = service.call("POST", "/carts/" + cart + "/checkout");
    assertThat(first.statusCode()).as(first.body()).isEqualTo(202);
    assertThat(service.call("POST", "/carts/" + cart + "/checkout").statusCode()).isEqualTo(409);
    return JsonMapper.shared().readValue(first.body(), Order.class);
  }

  private static void await(Service service, String target, String answer) throws Exception {
    while (!service.call("GET", target).body().matches(answer)) {
      Thread.sleep(10);
    }
  }

  private List<Order.Status> statuses() {
    return database.sql("SELECT status FROM orders").query(Order.Status.class).list();
  }
}
