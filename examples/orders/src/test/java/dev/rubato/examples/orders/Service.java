package dev.rubato.examples.orders;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The executable jar, in a JVM of its own on a free port of loopback. Closing it kills it. */
final class Service implements AutoCloseable {
  private static final Pattern READY = Pattern.compile("Tomcat started on port (\\d+) ");

  private final HttpClient client = HttpClient.newHttpClient();
  private final Path log = Files.createTempFile(Path.of("target"), "orders", ".log");
  private final Process process;
  private volatile int port;

  Service(String database, String... flags) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    var command = new ArrayList<>(List.of(java, "-jar", "target/orders.jar", "--server.port=0"));
    command.addAll(List.of(flags));
    var builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().put("RUBATO_POSTGRES", database);
    process = builder.start();
  }

  /** Waits for the service to be up first. */
  HttpResponse<String> call(String method, String target) throws IOException, InterruptedException {
    URI uri = URI.create("http://127.0.0.1:" + port() + target);
    var request = HttpRequest.newBuilder(uri).method(method, BodyPublishers.noBody());
    return client.send(request.header("X-Request-Id", target).build(), BodyHandlers.ofString());
  }

  private int port() throws IOException, InterruptedException {
    while (port == 0) {
      assertThat(process.isAlive()).as(log()).isTrue();
      Matcher ready = READY.matcher(log());
      if (ready.find()) {
        port = Integer.parseInt(ready.group(1));
      }
      Thread.sleep(20);
    }
    return port;
  }

  String log() throws IOException {
    return Files.readString(log);
  }

  /** Sends SIGTERM, and waits for the end. */
  void terminate() throws InterruptedException {
    process.destroy();
    process.waitFor();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    client.shutdownNow();
  }
}
