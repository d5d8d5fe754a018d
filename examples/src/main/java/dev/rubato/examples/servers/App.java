package dev.rubato.examples.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;

/**
 * A web application. Ruby's Rack.
 *
 * <p>An app crosses to each worker as a message does, so each has its own copy, as after a fork.
 */
@FunctionalInterface
interface App {
  /** Answers a request. An exception becomes a 500, and an {@link Error} crashes the worker. */
  Response call(Request request) throws Exception;

  record Request(String method, String path, Map<String, String> query, String body) {}

  sealed interface Response {}

  record Text(int status, String text) implements Response {}

  /** Server-sent events, which the source writes for as long as it likes. */
  record Events(Source source) implements Response {
    @FunctionalInterface
    interface Source {
      void writeTo(OutputStream out) throws IOException, InterruptedException;
    }

    static void send(OutputStream out, String line) throws IOException {
      out.write(("data: " + line + "\n\n").getBytes(UTF_8));
      out.flush();
    }
  }
}
