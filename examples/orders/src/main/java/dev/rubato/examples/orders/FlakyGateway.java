package dev.rubato.examples.orders;

import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Stands in for a payment provider. Half of its failures come after it has taken the money. */
@Component
record FlakyGateway(JdbcClient database, Settings settings) implements Gateway {
  @Override
  public void charge(Order order) throws IOException, InterruptedException {
    Thread.sleep(settings.gatewayDelay());
    double luck = ThreadLocalRandom.current().nextDouble();
    if (luck < settings.gatewayFailures() / 2) {
      throw new IOException("the request was lost");
    }
    database.sql("INSERT INTO charges VALUES (?, ?)").params(order.id(), order.cents()).update();
    if (luck < settings.gatewayFailures()) {
      throw new IOException("the answer was lost");
    }
  }
}
