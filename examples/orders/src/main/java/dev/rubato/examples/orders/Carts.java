package dev.rubato.examples.orders;

import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.Sender;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** The open carts. Each belongs to one Ractor, which needs no lock for it. Amounts are cents. */
@Component
class Carts implements MeterBinder, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Carts.class);
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private sealed interface Message {}

  private record Sweep() implements Message {}

  private sealed interface Request extends Message {
    String cart();
  }

  private record Add(String cart, int cents, Port<Long> total) implements Request {}

  private record Look(String cart, Port<Long> total) implements Request {}

  private record Take(String cart, Port<Long> total) implements Request {}

  private final List<Ractor<Message, Group>> groups = new ArrayList<>();
  private final Sender<Request> byCart;

  Carts(Settings settings) {
    for (int i = 0; i < settings.groups(); i++) {
      Ractor<Message, Group> group =
          Ractor.builder()
              .name("carts-" + i)
              .inboxCapacity(1000)
              .serve(new Group(settings.cartLife()), Group::handle);
      group.sendEvery(settings.cartLife().dividedBy(10), new Sweep());
      groups.add(group);
    }
    byCart = Sender.byKey(groups, Request::cart);
  }

  CompletableFuture<Long> add(String cart, int cents) {
    return byCart.askAsync(total -> new Add(cart, cents, total), PATIENCE);
  }

  CompletableFuture<Long> total(String cart) {
    return byCart.askAsync(total -> new Look(cart, total), PATIENCE);
  }

  /** Empties a cart and returns its total in one step, so that only one caller gets it. */
  long take(String cart) throws InterruptedException {
    return byCart.<Long>ask(total -> new Take(cart, total), PATIENCE);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    for (Ractor<?, ?> group : groups) {
      Gauge.builder("ractor.inbox", group::inboxSize).tag("name", group.name()).register(registry);
    }
  }

  /** Closing an inbox also ends its timer. */
  @Override
  public void close() throws InterruptedException {
    for (Ractor<?, ?> group : groups) {
      group.finish();
      group.join();
    }
  }

  /** The state of one Ractor. */
  private static final class Group {
    private record Cart(long cents, Instant expiry) {}

    private static final Cart EMPTY = new Cart(0, Instant.MAX);

    private final Map<String, Cart> carts = new HashMap<>();
    private final Duration life;

    Group(Duration life) {
      this.life = life;
    }

    void handle(Message message) throws InterruptedException {
      Instant now = Instant.now();
      switch (message) {
        case Add(var cart, int cents, var total) -> {
          carts.put(cart, new Cart(centsIn(cart) + cents, now.plus(life)));
          total.send(centsIn(cart));
        }
        case Look(var cart, var total) -> total.send(centsIn(cart));
        case Take(var cart, var total) -> {
          LOG.info("Cart {} is checked out with {} cents", cart, centsIn(cart));
          total.send(centsIn(cart));
          carts.remove(cart);
        }
        case Sweep() -> carts.values().removeIf(cart -> cart.expiry().isBefore(now));
      }
    }

    private long centsIn(String cart) {
      return carts.getOrDefault(cart, EMPTY).cents();
    }
  }
}
