package dev.rubato.examples.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rubato.function.Shareable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.MalformedChunkCodingException;
import org.apache.hc.core5.http.ProtocolException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.HttpProcessors;
import org.apache.hc.core5.http.impl.io.DefaultBHttpServerConnection;
import org.apache.hc.core5.http.impl.io.HttpService;
import org.apache.hc.core5.http.io.HttpServerRequestHandler.ResponseTrigger;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.apache.hc.core5.http.io.support.BasicHttpServerExpectationDecorator;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.http.protocol.HttpProcessor;
import org.apache.hc.core5.net.URIBuilder;
import org.apache.hc.core5.util.Timeout;

/** Speaks HTTP/1.1 to one client, with HttpCore's blocking classes. */
final class Connection {
  private static final int MAX_BODY_BYTES = 1 << 20;

  // These are immutable, in ways that the check of a Ractor's body cannot see.
  @Shareable private static final Timeout PATIENCE = Timeout.ofSeconds(65);
  @Shareable private static final HttpProcessor PROTOCOL = HttpProcessors.server("rubato-example");
  @Shareable private static final ContentType EVENTS = ContentType.create("text/event-stream");

  @Shareable
  private static final Http1Config LIMITS =
      Http1Config.custom()
          .setBufferSize(2048)
          .setMaxLineLength(8192)
          .setMaxHeaderCount(100)
          .build();

  private final Socket socket;
  private final App app;

  /** No part of a request has been read since the last response. */
  private volatile boolean idle = true;

  /** The next response is the last. */
  private volatile boolean closing;

  Connection(Socket socket, App app) {
    this.socket = socket;
    this.app = app;
  }

  /** Makes the first request the last. */
  Connection once() {
    closing = true;
    return this;
  }

  /** Answers requests until either side is done, and closes the socket. */
  void serve() {
    HttpService service =
        new HttpService(
            PROTOCOL,
            new BasicHttpServerExpectationDecorator((request, reply, _) -> answer(request, reply)));
    try (socket;
        var http = new DefaultBHttpServerConnection("http", LIMITS)) {
      socket.setTcpNoDelay(true);
      http.bind(socket);
      http.setSocketTimeout(PATIENCE);
      while (http.isDataAvailable(PATIENCE)) {
        idle = false;
        service.handleRequest(http, HttpCoreContext.create());
        idle = true;
        if (closing || !http.isOpen()) {
          break;
        }
      }
    } catch (IOException | HttpException gone) {
      // The client has left, or the worker is being stopped. Nobody is there to be told.
    }
  }

  /** Ends the connection after the request in progress, or at once if there is none. */
  void finish() {
    closing = true;
    try {
      if (idle && socket.getInputStream().available() == 0) {
        socket.shutdownInput();
      }
    } catch (IOException closed) {
      // It has ended already.
    }
  }

  private void answer(ClassicHttpRequest request, ResponseTrigger reply)
      throws IOException, HttpException {
    ClassicHttpResponse response = encode(call(decode(request)));
    if (closing) {
      response.setHeader(HttpHeaders.CONNECTION, "close");
    }
    reply.submitResponse(response);
  }

  private App.Response call(App.Request request) throws InterruptedIOException {
    try {
      return app.call(request);
    } catch (InterruptedException stopped) {
      throw interrupted();
    } catch (Exception failure) {
      System.err.println(request.path() + " failed: " + failure);
      return new App.Text(500, "internal error\n");
    }
  }

  /** Reads the whole request. HttpCore answers a {@link ProtocolException} with 400. */
  private static App.Request decode(ClassicHttpRequest request)
      throws IOException, ProtocolException {
    try {
      URI target = request.getUri();
      Map<String, String> query = new HashMap<>();
      for (var pair : new URIBuilder(target).getQueryParams()) {
        query.put(pair.getName(), pair.getValue() == null ? "" : pair.getValue());
      }
      HttpEntity entity = request.getEntity();
      byte[] body =
          entity == null ? new byte[0] : entity.getContent().readNBytes(MAX_BODY_BYTES + 1);
      if (body.length > MAX_BODY_BYTES) {
        throw new ProtocolException("a body may have at most " + MAX_BODY_BYTES + " bytes");
      }
      return new App.Request(request.getMethod(), target.getPath(), query, new String(body, UTF_8));
    } catch (URISyntaxException | MalformedChunkCodingException malformed) {
      throw new ProtocolException(malformed.getMessage(), malformed);
    }
  }

  private static ClassicHttpResponse encode(App.Response response) {
    return switch (response) {
      case App.Text(int status, String text) -> encode(status, new StringEntity(text, UTF_8));
      case App.Events(var source) ->
          encode(200, new EntityTemplate(-1, EVENTS, null, out -> stream(source, out)));
    };
  }

  private static ClassicHttpResponse encode(int status, HttpEntity entity) {
    ClassicHttpResponse response = new BasicClassicHttpResponse(status);
    response.setEntity(entity);
    return response;
  }

  private static void stream(App.Events.Source source, OutputStream out) throws IOException {
    try {
      source.writeTo(out);
    } catch (InterruptedException stopped) {
      throw interrupted();
    }
  }

  private static InterruptedIOException interrupted() {
    Thread.currentThread().interrupt();
    return new InterruptedIOException();
  }
}
