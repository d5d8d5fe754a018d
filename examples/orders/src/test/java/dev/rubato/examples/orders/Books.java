package dev.rubato.examples.orders;

import dev.rubato.GlobalLock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A ledger and a gateway in memory, for race tests. */
final class Books implements Ledger, Gateway {
  final Map<UUID, Order> orders = new ConcurrentHashMap<>();
  final Queue<Order> charges = new ConcurrentLinkedQueue<>();

  @Override
  public void charge(Order order) {
    GlobalLock.checkpoint();
    charges.add(order);
  }

  @Override
  public void add(Order order) {
    orders.put(order.id(), order);
  }

  @Override
  public void settle(UUID id, Order.Status status) {
    GlobalLock.checkpoint(); // A stop can cut a real query short too.
    orders.compute(id, (_, order) -> new Order(id, order.cart(), order.cents(), status));
  }

  @Override
  public Optional<Order> find(UUID id) {
    return Optional.ofNullable(orders.get(id));
  }

  @Override
  public List<Order> unsettled() {
    return orders.values().stream().filter(it -> it.status() == Order.Status.ACCEPTED).toList();
  }
}
