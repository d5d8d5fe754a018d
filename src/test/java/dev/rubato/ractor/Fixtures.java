package dev.rubato.ractor;

import static dev.rubato.testing.Waits.LONG;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Ractors that several tests need. */
final class Fixtures {
  /** What an {@link #obedient} Ractor does next. */
  enum Verb {
    ANSWER,
    IGNORE,
    FAIL,
    RETURN
  }

  record Order(Verb verb, Port<String> reply) {}

  private Fixtures() {}

  /** Returns a builder of Ractors whose failures the test looks at itself. */
  static RactorBuilder quiet() {
    return Ractor.builder().reportOnException(false);
  }

  /** Starts a Ractor that carries out orders. */
  static Ractor<Order, Void> obedient(RactorBuilder builder) {
    return builder.spawn(Fixtures::obey);
  }

  static void obey(Port<Order> inbox) throws IOException, InterruptedException {
    for (Order order : inbox) {
      switch (order.verb()) {
        case ANSWER -> order.reply().send("answer");
        case IGNORE -> {}
        case FAIL -> throw new IOException("told to fail");
        case RETURN -> {
          return;
        }
      }
    }
  }

  static void tell(Sender<Order> ractor, Verb verb) throws InterruptedException {
    ractor.send(new Order(verb, null));
  }

  static String ask(Ractor<Order, ?> ractor, Verb verb) throws InterruptedException {
    return ractor.<String>ask(reply -> new Order(verb, reply), LONG);
  }

  /** Waits for the Ractor to end, in whatever way. */
  static Exit exitOf(Ractor<?, ?> ractor) throws InterruptedException {
    Port<Exit> exits = new Port<>();
    ractor.monitor(exits);
    return exits.receive();
  }

  /** Receives until the port is closed. */
  static <T> List<T> drain(Port<T> port) {
    List<T> messages = new ArrayList<>();
    port.forEach(messages::add);
    return messages;
  }
}
