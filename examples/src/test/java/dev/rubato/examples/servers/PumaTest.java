package dev.rubato.examples.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.examples.servers.Server.Size;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PumaTest extends ServerContract {
  @Override
  Server server(Size size) {
    return new Puma(size);
  }

  @Test
  void slowAndIdleClientsHoldNoThread() throws Exception {
    try (Running server = start(1, 1, probe);
        Socket silent = server.send("");
        Socket slowHead = server.send("GET / HTTP/1.1\r\nHo");
        Socket slowBody = server.send("POST /echo HTTP/1.0\r\nContent-Length: 4\r\n\r\nab")) {
      assertThat(server.get("/").statusCode()).isEqualTo(200);
      slowBody.getOutputStream().write(new byte[] {'c', 'd'});
      assertThat(Running.readToEnd(slowBody)).endsWith("abcd");
    }
  }

  @Test
  void runsAsManyRequestsAtOnceAsItHasThreads() throws Exception {
    try (Running server = start(1, 3, probe)) {
      var responses = Stream.generate(() -> server.getLater("/hold")).limit(20).toList();
      probe.awaitHeld(3);
      assertThatThrownBy(() -> server.getLater("/").get(300, TimeUnit.MILLISECONDS))
          .isInstanceOf(TimeoutException.class);
      assertThat(probe.held()).hasValue(3);
      probe.release().countDown();
      for (var response : responses) {
        assertThat(response.get().statusCode()).isEqualTo(200);
      }
    }
  }

  /** The reactor alone answers a malformed request, so silence means that it was not accepted. */
  @Test
  void workerWhoseQueueIsFullStopsAccepting() throws Exception {
    try (Running server = start(1, 1, probe)) {
      var held = server.getLater("/hold");
      probe.awaitHeld(1);
      try (Socket fillsTheQueue = server.send("");
          Socket waitsForRoom = server.send("");
          Socket late = server.send("nonsense\r\n\r\n")) {
        late.setSoTimeout(300);
        assertThatThrownBy(late.getInputStream()::read).isInstanceOf(SocketTimeoutException.class);
        probe.release().countDown();
        late.setSoTimeout(0);
        assertThat(Running.readToEnd(late)).contains(" 400 ");
      }
      assertThat(held.get().statusCode()).isEqualTo(200);
    }
  }

  @Test
  void longStreamsFillThePool() throws Exception {
    try (Running server = start(1, 3, Running.demo())) {
      try (Crowd streams = new Crowd()) {
        streams.joinAnswered(server.listener.port(), "/events?count=60000&every=20", 3);
        assertThatThrownBy(() -> server.getLater("/").get(300, TimeUnit.MILLISECONDS))
            .isInstanceOf(TimeoutException.class);
      }
      assertThat(server.get("/").statusCode()).isEqualTo(200);
    }
  }

  @Test
  void commandDefaultsToOneWorkerOfThreeThreads() throws Exception {
    try (Child child = new Child(Puma.class, "--port", "0")) {
      assertThat(child.await("Puma")).contains("workers=1, threads=3");
    }
  }
}
