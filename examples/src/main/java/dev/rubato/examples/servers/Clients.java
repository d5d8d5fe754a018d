package dev.rubato.examples.servers;

import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The open connections of one worker. */
final class Clients {
  private final Set<Connection> open = ConcurrentHashMap.newKeySet();
  private volatile boolean finishing;

  /** Returns when the connection has ended. */
  void serve(Socket socket, App app) {
    Connection connection = new Connection(socket, app);
    open.add(connection);
    try {
      if (finishing) {
        connection.finish();
      }
      connection.serve();
    } finally {
      open.remove(connection);
    }
  }

  /** Ends each connection as soon as it is between requests. Does not wait. */
  void finish() {
    finishing = true;
    open.forEach(Connection::finish);
  }
}
