package dev.rubato.examples.orders;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Set as in {@code --orders.cart-life=5m}.
 *
 * @param groups how many Ractors share the carts
 * @param cartLife how long a cart lasts after its last change
 * @param grace how long payments may go on after SIGTERM or Ctrl-C
 * @param gatewayDelay how long the stand-in for a payment provider takes
 * @param gatewayFailures the share of its calls that fail
 */
@ConfigurationProperties("orders")
record Settings(
    @DefaultValue("4") int groups,
    @DefaultValue("30m") Duration cartLife,
    @DefaultValue("20s") Duration grace,
    @DefaultValue("5ms") Duration gatewayDelay,
    @DefaultValue("0.1") double gatewayFailures) {}
