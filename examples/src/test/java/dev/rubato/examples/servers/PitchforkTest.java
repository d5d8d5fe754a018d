package dev.rubato.examples.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.examples.servers.Server.Size;
import dev.rubato.ractor.Ractor;
import dev.rubato.sharing.FrozenArray;
import dev.rubato.sharing.Sharing;
import dev.rubato.sharing.Trusted;
import java.io.IOException;
import java.net.ConnectException;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

class PitchforkTest extends ServerContract {
  @Override
  Server server(Size size) {
    return new Pitchfork(size, Duration.ofMinutes(1), 1000);
  }

  private static Server impatient() {
    return new Pitchfork(new Size(1, 1), Duration.ofSeconds(1), 1000);
  }

  /** Returns the worker that first answers in time. On a slow machine any request may overrun. */
  private static String punctualWorker(Running server) throws IOException {
    while (true) {
      try {
        String response = Running.readToEnd(server.send("GET / HTTP/1.0\r\n\r\n"));
        if (response.contains("\r\n\r\nractor-")) {
          return response.substring(response.indexOf("ractor-"));
        }
      } catch (SocketException cutOff) {
        assertThat(cutOff).isNotInstanceOf(ConnectException.class);
      }
    }
  }

  @Test
  void workerThatWaitsTooLongIsStoppedAndReplaced() throws Exception {
    try (Running server = new Running(impatient(), probe)) {
      String first = punctualWorker(server);
      assertThat(Running.readToEnd(server.send("GET /hold HTTP/1.0\r\n\r\n"))).isEmpty();
      assertThat(punctualWorker(server)).isNotEqualTo(first);
    }
  }

  @Test
  void workerThatCannotBeStoppedIsReplacedToo() throws Exception {
    try (Running server = new Running(impatient(), probe)) {
      String first = punctualWorker(server);
      try (Socket stuck = server.send("GET /spin HTTP/1.0\r\n\r\n")) {
        probe.awaitHeld(1);
        assertThat(punctualWorker(server)).isNotEqualTo(first);
      }
    } finally {
      probe.release().countDown();
    }
  }

  /** Notes which objects each worker sees. */
  private static final class Warming implements App {
    record Sight(List<String> visitors, FrozenArray.OfInt table) {}

    private final Trusted<Map<String, Sight>> sights;
    private final List<String> visitors = new ArrayList<>();
    private FrozenArray.OfInt table;

    Warming(Map<String, Sight> sights) {
      this.sights = Trusted.of(sights);
    }

    @Override
    public Response call(Request request) {
      if (table == null) {
        table = Sharing.makeShareable(new int[1000]);
      }
      visitors.add(Ractor.current().name());
      sights.get().put(Ractor.current().name(), new Sight(visitors, table));
      return new Text(200, visitors.getFirst() + " " + visitors.getLast());
    }
  }

  @Test
  void reforkCopiesAWarmWorkersStateAndSharesItsFrozenPart() throws Exception {
    Map<String, Warming.Sight> sights = new ConcurrentHashMap<>();
    Server pitchfork = new Pitchfork(new Size(2, 1), Duration.ofMinutes(1), 3);
    try (Running server = new Running(pitchfork, new Warming(sights))) {
      String[] moldAndHeir;
      do {
        moldAndHeir = server.get("/").body().split(" ", 2);
      } while (moldAndHeir[0].equals(moldAndHeir[1]));
      Warming.Sight mold = sights.get(moldAndHeir[0]);
      Warming.Sight heir = sights.get(moldAndHeir[1]);
      assertThat(heir.table()).isSameAs(mold.table());
      assertThat(heir.visitors()).isNotSameAs(mold.visitors()).hasSize(4);
    }
  }
}
