package dev.rubato.examples.servers;

import dev.rubato.ractor.Ractor;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** An app that lets a test see into a server, and hold its requests. */
record Probe(AtomicInteger held, CountDownLatch release) implements App {
  Probe() {
    this(new AtomicInteger(), new CountDownLatch(1));
  }

  @Override
  public Response call(Request request) throws InterruptedException {
    switch (request.path()) {
      case "/hold" -> {
        held.incrementAndGet();
        release.await();
        held.decrementAndGet();
      }
      case "/release" -> release.countDown();
      case "/held" -> {
        return new Text(200, held + " held");
      }
      case "/spin" -> { // Keeps its worker's lock, and cannot be stopped.
        held.incrementAndGet();
        while (release.getCount() > 0) {
          Thread.onSpinWait();
        }
      }
      case "/echo" -> {
        return new Text(200, request.method() + " " + request.query() + " " + request.body());
      }
      case "/fail" -> throw new IllegalStateException("as the test asked");
      case "/crash" -> throw new InternalError("as the test asked");
      default -> {}
    }
    return new Text(200, Ractor.current().name());
  }

  void awaitHeld(int count) throws Exception {
    Running.until(() -> held.get() >= count);
  }
}
