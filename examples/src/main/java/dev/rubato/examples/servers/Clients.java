package dev.rubato.examples.servers;

import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The open connections of one worker. */
final class Clients {
  private final Set<Connection> open = ConcurrentHashMap.newKeySet();
  private final Balance balance;
  private volatile boolean finishing;

  /** For a worker that has no rival for its clients. */
  Clients() {
    this(new Balance(1));
  }

  Clients(Balance balance) {
    this.balance = balance;
  }

  /** Returns when the connection has ended. */
  void serve(Socket socket, App app) {
    serve(new Connection(socket, app));
  }

  void serve(Connection connection) {
    open.add(connection);
    balance.open().incrementAndGet();
    try {
      if (finishing) {
        connection.finish();
      }
      connection.serve();
    } finally {
      open.remove(connection);
      balance.open().decrementAndGet();
    }
  }

  /** Called after each accept. See {@link Balance}. */
  void giveWay() throws InterruptedException {
    balance.giveWay(open.size());
  }

  /** Ends each connection as soon as it is between requests. Does not wait. */
  void finish() {
    finishing = true;
    open.forEach(Connection::finish);
  }
}
