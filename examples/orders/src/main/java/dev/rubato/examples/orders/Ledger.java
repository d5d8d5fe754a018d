package dev.rubato.examples.orders;

import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The lasting record of orders. Any thread or Ractor may use it. */
interface Ledger {
  void add(Order order);

  void settle(UUID id, Order.Status status);

  Optional<Order> find(UUID id);

  List<Order> unsettled();
}
