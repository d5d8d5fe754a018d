package dev.rubato.examples.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.examples.servers.Server.Size;
import dev.rubato.sharing.Sharing;
import java.util.List;
import org.junit.jupiter.api.Test;

class RactorServerTest extends ServerContract {
  @Override
  Server server(Size size) {
    return new RactorServer(size);
  }

  @Test
  void connectionsMoveToEachWorkerInTurn() throws Exception {
    try (Running server = start(3, 1, probe)) {
      for (int worker : List.of(1, 2, 3, 1)) {
        assertThat(Running.readToEnd(server.send("GET / HTTP/1.0\r\n\r\n")))
            .endsWith("worker-" + worker);
      }
    }
  }

  @Test
  void quickClientDoesNotStarveTheOthers() throws Exception {
    assertThatAReadyRequestGoesBeforeAQuickClientsNext();
  }

  @Test
  void workersShareTheConfigurationButNotTheAppsState() throws Exception {
    assertThat(Sharing.isShareable(server(new Size(2, 1)))).isTrue();
    try (Running server = start(2, 1, Running.demo())) {
      for (String origin : List.of("computed", "computed", "cached", "cached")) {
        assertThat(Running.readToEnd(server.send("GET /primes HTTP/1.0\r\n\r\n")))
            .endsWith("168 primes, " + origin + "\n");
      }
    }
  }
}
