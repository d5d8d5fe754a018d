package dev.rubato.examples.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.examples.servers.Server.Size;
import java.net.http.HttpClient;
import java.net.http.HttpResponse.BodyHandlers;
import org.junit.jupiter.api.Test;

class FalconTest extends ServerContract {
  @Override
  Server server(Size size) {
    return new Falcon(size);
  }

  /** In a JVM of its own, so that neither process needs 20,000 descriptors. */
  @Test
  void keepsAnsweringWithTenThousandQuietStreamsOpen() throws Exception {
    try (Child child = new Child(Falcon.class, "--port", "0", "--workers", "1");
        Crowd crowd = new Crowd();
        HttpClient client = HttpClient.newHttpClient()) {
      int port = child.awaitPort();
      crowd.joinAnswered(port, "/events?every=60000", 10_000);
      assertThat(
              client.send(Running.request(port, "/work").build(), BodyHandlers.ofString()).body())
          .startsWith("checksum ");
    }
  }

  @Test
  void quickClientDoesNotStarveTheOthers() throws Exception {
    assertThatAReadyRequestGoesBeforeAQuickClientsNext();
  }

  @Test
  void workerThatComputesDoesNotKeepOthersFromAccepting() throws Exception {
    try (Running server = start(2, 1, probe)) {
      var busy = server.getLater("/spin");
      probe.awaitHeld(1);
      String other;
      try (Crowd moreThanItsShare = new Crowd()) {
        moreThanItsShare.joinAnswered(server.listener.port(), "/", 10);
        other = server.get("/").body();
      } finally {
        probe.release().countDown();
      }
      assertThat(busy.get().body()).isNotEqualTo(other);
    }
  }
}
