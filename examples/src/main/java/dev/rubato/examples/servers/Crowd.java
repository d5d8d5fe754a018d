package dev.rubato.examples.servers;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** Clients that each send one request and then stay connected in silence. */
final class Crowd implements AutoCloseable {
  private static final String OK = "HTTP/1.1 200";

  /** Few enough for any kernel's backlog. */
  private static final int BATCH = 100;

  private final List<Socket> sockets = new ArrayList<>();

  Socket join(int port, String target) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
    sockets.add(socket);
    socket.setSoTimeout(30_000);
    socket.setSoLinger(true, 0); // Or thousands of ports would be unusable for a minute.
    String request = "GET " + target + " HTTP/1.1\r\nHost: localhost\r\n\r\n";
    socket.getOutputStream().write(request.getBytes(US_ASCII));
    return socket;
  }

  /** Adds clients, and waits until the server has begun to answer each with a 200. */
  void joinAnswered(int port, String target, int count) throws IOException {
    for (int left = count; left > 0; left -= BATCH) {
      List<Socket> batch = new ArrayList<>();
      while (batch.size() < Math.min(left, BATCH)) {
        batch.add(join(port, target));
      }
      for (Socket socket : batch) {
        String status = new String(socket.getInputStream().readNBytes(OK.length()), US_ASCII);
        if (!status.equals(OK)) {
          throw new IOException(target + " was answered with '" + status + "'");
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
