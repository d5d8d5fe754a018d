package dev.rubato.examples.orders;

import static dev.rubato.RubyThread.Timing.NEVER;

import dev.rubato.RubyThread;
import dev.rubato.error.PortClosedException;
import dev.rubato.examples.orders.Order.Status;
import dev.rubato.ractor.Ractor;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * Charges orders in the background. A failure of the gateway crashes the worker, which starts again
 * after a pause and with its inbox intact. No order is tried twice, since it may have been charged.
 */
@Component
class Payments implements MeterBinder, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Payments.class);

  private final Ledger ledger;
  private final Duration grace;
  private final Ractor<Order, Void> worker;

  Payments(Gateway gateway, Ledger ledger, Settings settings) {
    this.ledger = ledger;
    grace = settings.grace();
    ledger.unsettled().forEach(this::report); // The last process was killed.
    worker =
        Ractor.builder()
            .name("payments")
            .inboxCapacity(1000)
            .restartOnFailure(Integer.MAX_VALUE)
            .backoff(Duration.ofMillis(10), Duration.ofMillis(100))
            .serve(order -> charge(gateway, ledger, order));
  }

  /** Records an order and queues it. Waits while the queue is full. */
  Order accept(String cart, long cents) throws InterruptedException {
    Order order = new Order(UUID.randomUUID(), cart, cents, Status.ACCEPTED);
    ledger.add(order);
    try {
      worker.send(order);
    } catch (InterruptedException | PortClosedException unsent) {
      report(order);
      throw unsent;
    }
    return order;
  }

  /** Static, because the worker may capture the two beans but not this one. */
  private static void charge(Gateway gateway, Ledger ledger, Order order)
      throws IOException, InterruptedException {
    Status outcome = Status.REPORTED;
    try {
      gateway.charge(order);
      outcome = Status.CHARGED;
    } finally {
      settle(ledger, order, outcome);
    }
  }

  private void report(Order order) {
    settle(ledger, order, Status.REPORTED);
  }

  /** Holds back a stop, which would close the database's socket in the middle of the write. */
  private static void settle(Ledger ledger, Order order, Status outcome) {
    RubyThread.handleInterrupt(Throwable.class, NEVER, () -> ledger.settle(order.id(), outcome));
    LOG.info("Order {} is {}", order.id(), outcome);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    Gauge.builder("ractor.inbox", worker::inboxSize).tag("name", worker.name()).register(registry);
  }

  /** Spring calls this after the last request, and before it closes the database. */
  @Override
  public void close() throws InterruptedException {
    worker.finish();
    if (!worker.join(grace)) {
      worker.stop();
      worker.join();
    }
    worker.unread().forEach(this::report);
  }
}
