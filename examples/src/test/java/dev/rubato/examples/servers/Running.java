package dev.rubato.examples.servers;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** A server in this JVM, and clients for it. */
final class Running implements AutoCloseable {
  static final Cpu CPU = Cpu.calibrate();

  final HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  final Listener listener;
  private final FutureTask<Void> serving;

  Running(Server server, App app) throws IOException {
    this(server, app, Duration.ZERO);
  }

  Running(Server server, App app, Duration grace) throws IOException {
    listener = Listener.open(0, new Shutdown(grace));
    serving =
        new FutureTask<>(
            () -> {
              server.serve(listener, app);
              return null;
            });
    Thread.ofPlatform().daemon().start(serving);
  }

  static Demo demo() {
    return new Demo(new Backend.Sleep(), CPU);
  }

  static void until(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(5);
    }
  }

  static HttpRequest.Builder request(int port, String target) {
    return HttpRequest.newBuilder(URI.create("http://localhost:" + port + target));
  }

  HttpRequest.Builder request(String target) {
    return request(listener.port(), target);
  }

  HttpResponse<String> get(String target) throws IOException, InterruptedException {
    return client.send(request(target).build(), BodyHandlers.ofString());
  }

  CompletableFuture<HttpResponse<String>> getLater(String target) {
    return client.sendAsync(request(target).build(), BodyHandlers.ofString());
  }

  /** Connects, and sends just these bytes. */
  Socket send(String text) throws IOException {
    return send(listener.port(), text);
  }

  static Socket send(int port, String text) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(90_000);
    socket.getOutputStream().write(text.getBytes(US_ASCII));
    return socket;
  }

  static String readToEnd(Socket socket) throws IOException {
    try (socket) {
      return new String(socket.getInputStream().readAllBytes(), US_ASCII);
    }
  }

  /** Shuts the server down, and throws what it threw. */
  @Override
  public void close() throws InterruptedException, ExecutionException {
    listener.shutdown().request();
    try {
      serving.get();
    } finally {
      client.shutdownNow();
    }
  }
}
