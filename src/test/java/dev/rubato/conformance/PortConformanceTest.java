package dev.rubato.conformance;

import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.RubyThread;
import dev.rubato.Timeouts;
import dev.rubato.error.IsolationException;
import dev.rubato.error.PortClosedException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.sharing.Sharing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What CRuby's {@code Ractor::Port} does, scenario by scenario. */
class PortConformanceTest {
  record Tagged(String tag, int number) {}

  record Deposit(int amount, Port<Integer> reply) {}

  @Test
  void unbounded_and_ordered_per_sender() throws Exception {
    Port<Tagged> port = new Port<>();
    assertThat(Sharing.isShareable(port)).isTrue();
    List<Ractor<Object, Void>> senders = new ArrayList<>();
    for (String tag : List.of("a", "b")) {
      senders.add(
          Ractor.spawn(
              _ -> {
                for (int i = 0; i < 500; i++) {
                  port.send(new Tagged(tag, i));
                }
              }));
    }
    for (Ractor<?, ?> sender : senders) {
      sender.join();
    }
    Map<String, List<Integer>> bySender = Map.of("a", new ArrayList<>(), "b", new ArrayList<>());
    for (int i = 0; i < 1000; i++) {
      Tagged message = port.receive();
      bySender.get(message.tag()).add(message.number());
    }
    assertThat(bySender.values()).containsOnly(IntStream.range(0, 500).boxed().toList());
    port.send(null);
    assertThat(port.receive()).isNull();
  }

  @Test
  void only_the_creator_receives_or_closes() throws Exception {
    Port<String> port = new Port<>();
    port.send("message");
    Ractor.spawn(
            port,
            (foreign, _) -> {
              assertThatThrownBy(foreign::receive).isInstanceOf(IsolationException.class);
              assertThatThrownBy(foreign::close).isInstanceOf(IsolationException.class);
            })
        .join();
    assertThat(RubyThread.start(() -> port.receive()).value()).isEqualTo("message");
  }

  @Test
  void close_keeps_queued_messages() throws Exception {
    Port<Integer> port = new Port<>();
    port.send(1);
    port.send(2);
    port.close();
    assertThat(port.isClosed()).isTrue();
    assertThatThrownBy(() -> port.send(3)).isInstanceOf(PortClosedException.class);
    assertThat(port.receive()).isEqualTo(1);
    assertThat(port.receive()).isEqualTo(2);
    assertThatThrownBy(port::receive).isInstanceOf(PortClosedException.class);
    port.close();
    assertThat(port.iterator().hasNext()).as("a loop ends, as on StopIteration").isFalse();
  }

  @Test
  void port_of_a_finished_ractor() throws Exception {
    Ractor<String, String> ractor =
        Ractor.start(
            inbox -> {
              Ractor.main().send(new Port<String>());
              return inbox.receive();
            });
    Port<String> port = Ractor.receive();
    port.send("unread");
    ractor.send("stop");
    ractor.join();
    assertThatThrownBy(() -> port.send("late")).isInstanceOf(PortClosedException.class);
    assertThatThrownBy(port::receive).isInstanceOf(IsolationException.class);
  }

  @Test
  void request_with_reply_port() throws Exception {
    Ractor<Deposit, Integer> server =
        Ractor.start(
            inbox -> {
              int total = 0;
              for (Deposit next = inbox.receive(); next != null; next = inbox.receive()) {
                total += next.amount();
                next.reply().send(total);
              }
              return total;
            });
    Port<Integer> first = new Port<>();
    Port<Integer> second = new Port<>();
    server.send(new Deposit(5, first));
    server.send(new Deposit(7, second));
    server.send(null);
    assertThat(List.of(second.receive(), first.receive())).containsExactly(12, 5);
    assertThat(server.value()).isEqualTo(12);
  }

  @Test
  void receive_blocks_only_its_thread() throws Exception {
    Port<String> port = new Port<>();
    RubyThread<String> first = parked(() -> port.receive());
    RubyThread<String> second = parked(() -> port.receive());
    assertThat(List.of(first.status(), second.status())).containsOnly(RubyThread.Status.SLEEPING);
    first.raise(new IOException("poke"));
    assertThatThrownBy(first::value).cause().isInstanceOf(IOException.class).hasMessage("poke");
    port.send("message");
    assertThat(second.value()).isEqualTo("message");
    assertThatThrownBy(() -> Timeouts.call(SHORT, () -> port.receive()))
        .isInstanceOf(TimeoutExpiredException.class);
  }
}
