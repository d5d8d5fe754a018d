package dev.rubato.examples.orders;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;

/**
 * A shop's carts and orders. Each order that it accepts is charged once, or reported.
 *
 * <pre>
 * HTTP ─▶ Shop ─ask─▶ Carts      a Ractor for each group of carts
 *          ├────────▶ Ledger     PostgreSQL
 *          └───send─▶ Payments   a supervised Ractor ─▶ Gateway, Ledger
 * </pre>
 */
@SpringBootApplication
@ConfigurationPropertiesScan
public class OrderService {
  /** Serves until the JVM is told to end. */
  public static void main(String[] args) {
    SpringApplication.run(OrderService.class, args);
  }
}
