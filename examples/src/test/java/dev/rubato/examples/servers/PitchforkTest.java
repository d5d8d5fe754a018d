package dev.rubato.examples.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.examples.servers.Server.Size;
import dev.rubato.ractor.Ractor;
import dev.rubato.sharing.FrozenArray;
import dev.rubato.sharing.Sharing;
import dev.rubato.sharing.Trusted;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class PitchforkTest extends ServerContract {
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  /** Stands still, so no request overruns until a test says so. */
  private final AtomicLong clock = new AtomicLong();

  @Override
  Server server(Size size) {
    return new Pitchfork(size, TIMEOUT, 1000);
  }

  private Running startOnTheTestsClock() throws IOException {
    Pitchfork pitchfork = new Pitchfork(new Size(1, 1), TIMEOUT, 1000);
    return new Running((listener, app) -> pitchfork.serve(listener, app, clock::get), probe);
  }

  private void overrunTheHeldRequest() throws Exception {
    probe.awaitHeld(1);
    clock.addAndGet(TIMEOUT.toNanos() + 1);
  }

  @Test
  void workerThatWaitsTooLongIsStoppedAndReplaced() throws Exception {
    try (Running server = startOnTheTestsClock()) {
      String first = server.get("/").body();
      Socket waiting = server.send("GET /hold HTTP/1.0\r\n\r\n");
      overrunTheHeldRequest();
      assertThat(Running.readToEnd(waiting)).isEmpty();
      assertThat(server.get("/").body()).startsWith("ractor-").isNotEqualTo(first);
    }
  }

  @Test
  void workerThatCannotBeStoppedIsReplacedToo() throws Exception {
    try (Running server = startOnTheTestsClock()) {
      String first = server.get("/").body();
      try (Socket stuck = server.send("GET /spin HTTP/1.0\r\n\r\n")) {
        overrunTheHeldRequest();
        assertThat(server.get("/").body()).startsWith("ractor-").isNotEqualTo(first);
      }
    } finally {
      probe.release().countDown();
    }
  }

  @Test
  void commandTimesRequestsByTheRealClock() throws Exception {
    try (Child child = new Child(Pitchfork.class, "--port", "0", "--timeout", "1");
        Crowd crowd = new Crowd()) {
      crowd.join(child.awaitPort(), "/events?every=60000");
      assertThat(child.await(" is stuck")).endsWith("will be replaced");
    }
  }

  @Test
  void sigtermLosesNoClientThatWaitsForTheOnlyWorker() throws Exception {
    try (Child child = new Child(Pitchfork.class, "--port", "0", "--workers", "1")) {
      int port = child.awaitPort();
      Socket silent = Running.send(port, "");
      List<Socket> waiting = new ArrayList<>();
      for (int i = 0; i < 8; i++) {
        waiting.add(Running.send(port, "GET /work?wait=20 HTTP/1.0\r\n\r\n"));
      }
      child.terminate();
      for (Socket client : waiting) {
        assertThat(Running.readToEnd(client)).contains("checksum ");
      }
      assertThat(Running.readToEnd(silent)).isEmpty();
      child.awaitExit();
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
    Server pitchfork = new Pitchfork(new Size(2, 1), TIMEOUT, 3);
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
