package dev.rubato.examples.orders;

import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;

/** An ordinary bean. Its fields are final and shareable, so a Ractor may capture its proxy. */
@Repository
@Transactional
class PostgresLedger implements Ledger {
  private final JdbcClient database;

  PostgresLedger(JdbcClient database) {
    this.database = database;
  }

  @Override
  public void add(Order order) {
    database
        .sql("INSERT INTO orders VALUES (?, ?, ?, ?)")
        .params(order.id(), order.cart(), order.cents(), order.status().name())
        .update();
  }

  @Override
  public void settle(UUID id, Order.Status status) {
    database.sql("UPDATE orders SET status = ? WHERE id = ?").params(status.name(), id).update();
  }

  @Override
  public Optional<Order> find(UUID id) {
    return database
        .sql("SELECT * FROM orders WHERE id = ?")
        .param(id)
        .query(Order.class)
        .optional();
  }

  @Override
  public List<Order> unsettled() {
    return database.sql("SELECT * FROM orders WHERE status = 'ACCEPTED'").query(Order.class).list();
  }
}
