package dev.rubato.examples.servers;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** Clients that each send one request and then stay connected in silence. */
final class Crowd implements AutoCloseable {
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

  /** As {@link #join}, and waits until the server has begun to answer with a 200. */
  void joinAnswered(int port, String target) throws IOException {
    String expected = "HTTP/1.1 200";
    byte[] status = join(port, target).getInputStream().readNBytes(expected.length());
    if (!new String(status, US_ASCII).equals(expected)) {
      throw new IOException(target + " was answered with '" + new String(status, US_ASCII) + "'");
    }
  }

  @Override
  public void close() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
