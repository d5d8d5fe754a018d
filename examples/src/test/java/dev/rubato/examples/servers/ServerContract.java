package dev.rubato.examples.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.rubato.examples.servers.Server.Size;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What every server does. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class ServerContract {
  final Probe probe = new Probe();

  abstract Server server(Size size);

  Running start(int workers, int threads, App app) throws IOException {
    return new Running(server(new Size(workers, threads)), app);
  }

  /** For servers that run the app on the connection's own fiber or thread. */
  void assertThatAReadyRequestGoesBeforeAQuickClientsNext() throws Exception {
    try (Running server = start(1, 2, probe);
        Socket held = server.send("GET /hold HTTP/1.0\r\n\r\n")) {
      probe.awaitHeld(1);
      String both = "GET /release HTTP/1.1\r\nHost: a\r\n\r\nGET /held HTTP/1.0\r\n\r\n";
      assertThat(Running.readToEnd(server.send(both))).endsWith("\n0 held");
    }
  }

  @Test
  void servesTheDemoOnLoopback() throws Exception {
    try (Running server = start(2, 2, Running.demo())) {
      assertThat(server.listener.channel().get().socket().getInetAddress().isLoopbackAddress())
          .isTrue();
      assertThat(server.get("/work?wait=1&cpu=1").body()).startsWith("checksum ");
      assertThat(server.get("/events?count=2&every=1").body())
          .isEqualTo("data: tick 1\n\ndata: tick 2\n\n");
      assertThat(server.get("/work?wait=soon").statusCode()).isEqualTo(400);
      assertThat(server.get("/nowhere").statusCode()).isEqualTo(404);
    }
  }

  @Test
  void appGetsTheWholeRequestAndItsFailureIsA500() throws Exception {
    try (Running server = start(1, 1, probe)) {
      assertThat(server.get("/fail").statusCode()).isEqualTo(500);
      String body = "é".repeat(50_000);
      var post = server.request("/echo?a=b%20c").POST(BodyPublishers.ofString(body));
      assertThat(
              server.client.send(post.expectContinue(true).build(), BodyHandlers.ofString()).body())
          .isEqualTo("POST {a=b c} " + body);
    }
  }

  @Test
  void malformedRequestsGet400() throws Exception {
    try (Running server = start(1, 1, probe)) {
      for (String malformed :
          List.of(
              "nonsense\r\n\r\n",
              "GET / HTTP/1.1\r\n\r\n",
              "GET /%zz HTTP/1.1\r\nHost: a\r\n\r\n",
              "GET / HTTP/1.1\r\nHost: a\r\nno colon\r\n\r\n",
              "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: many\r\n\r\n",
              "POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n")) {
        assertThat(Running.readToEnd(server.send(malformed)))
            .as(malformed)
            .matches("(?s)HTTP/1.[01] 400 .*");
      }
      assertThat(server.get("/").statusCode()).isEqualTo(200);
    }
  }

  @Test
  void keepsServingAfterACrash() throws Exception {
    try (Running server = start(1, 1, probe)) {
      assertThat(Running.readToEnd(server.send("GET /crash HTTP/1.0\r\n\r\n"))).isEmpty();
      assertThat(server.get("/").statusCode()).isEqualTo(200);
    }
  }

  @Test
  void shutdownRefusesNewClientsAndFinishesRequestsInProgress() throws Exception {
    try (Running server = new Running(server(new Size(2, 2)), probe, Duration.ofMinutes(5));
        Socket answered = server.send("GET / HTTP/1.1\r\nHost: a\r\n\r\n")) {
      assertThat(answered.getInputStream().read()).isEqualTo('H');
      var inProgress = server.getLater("/hold");
      probe.awaitHeld(1);
      server.listener.shutdown().request();
      assertThat(Running.readToEnd(answered)).startsWith("TTP/1.1 200");
      Running.until(() -> isRefused(server));
      assertThat(inProgress).isNotDone();
      probe.release().countDown();
      assertThat(inProgress.get().statusCode()).isEqualTo(200);
    }
  }

  /** More clients than the server takes at once, so that some are still in the kernel's backlog. */
  @Test
  void shutdownAnswersTheClientsThatWaitToBeAccepted() throws Exception {
    try (Running server = new Running(server(new Size(1, 1)), probe, Duration.ofMinutes(5))) {
      List<Socket> clients = new ArrayList<>(List.of(server.send("GET /hold HTTP/1.0\r\n\r\n")));
      probe.awaitHeld(1);
      Socket silent = server.send("");
      for (int i = 0; i < 20; i++) {
        clients.add(server.send("GET / HTTP/1.0\r\n\r\n"));
      }
      server.listener.shutdown().request();
      Running.until(() -> isRefused(server));
      probe.release().countDown();
      for (Socket client : clients) {
        assertThat(Running.readToEnd(client)).matches("(?s)HTTP/1.[01] 200 .*");
      }
      assertThat(Running.readToEnd(silent)).isEmpty();
    }
  }

  private static boolean isRefused(Running server) {
    try {
      server.send("").close();
      return false;
    } catch (IOException refused) {
      return true;
    }
  }

  @Test
  void shutdownCutsOffAStreamWhenTheGraceIsOver() throws Exception {
    Socket stream;
    try (Running server = start(1, 1, Running.demo())) {
      stream = server.send("GET /events?every=60000 HTTP/1.1\r\nHost: a\r\n\r\n");
      assertThat(stream.getInputStream().read()).isEqualTo('H');
    }
    assertThat(Running.readToEnd(stream)).contains("tick 1").doesNotContain("tick 2");
  }

  @Test
  void commandServesAndDrainsOnSigterm() throws Exception {
    Class<?> program = server(new Size(1, 1)).getClass();
    try (Child child = new Child(program, "--port", "0", "--workers", "2", "--threads", "2");
        HttpClient client = HttpClient.newHttpClient()) {
      var request = Running.request(child.awaitPort(), "/events?count=4&every=100").build();
      Stream<String> lines = client.send(request, BodyHandlers.ofLines()).body();
      child.terminate();
      assertThat(lines).contains("data: tick 4");
      child.awaitExit();
      assertThatIOException().isThrownBy(() -> client.send(request, BodyHandlers.discarding()));
    }
  }

  @Test
  @Tag(Services.TAG)
  void queriesPostgresThroughAPoolThatIsTooSmall() throws Exception {
    try (Backend database = Backend.Postgres.connect(Services.postgres(), 2);
        Running server = start(2, 4, new Demo(database, Running.CPU))) {
      var responses = Stream.generate(() -> server.getLater("/work?wait=5&cpu=1")).limit(24);
      for (var response : responses.toList()) {
        assertThat(response.get().body()).startsWith("checksum ");
      }
    }
  }
}
