package dev.rubato.ractor;

import static dev.rubato.ractor.Fixtures.quiet;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.parked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rubato.RubyThread;
import dev.rubato.error.DeadlockException;
import dev.rubato.error.IsolationException;
import dev.rubato.error.PortClosedException;
import dev.rubato.error.TimeoutExpiredException;
import dev.rubato.testing.Caller;
import dev.rubato.testing.Waits;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SelectTest {
  @Test
  void takesOneMessageFromTheFirstReadyPort() throws Exception {
    Port<Integer> numbers = new Port<>();
    Port<String> words = new Port<>();
    words.send("word");
    numbers.send(7);
    Selected<Object> selected = Ractor.select(numbers, words);
    int number = selected.valueOf(numbers);
    assertThat(number).isEqualTo(7);
    assertThatIllegalArgumentException().isThrownBy(() -> selected.valueOf(words));
    assertThat(words.receive()).isEqualTo("word");
  }

  @Test
  void nullIsAMessageAndNotAClose() throws Exception {
    Port<String> port = new Port<>();
    port.send(null);
    port.close();
    assertThat(Ractor.select(port))
        .returns(false, Selected::isClosed)
        .returns(null, Selected::value);
    assertThat(Ractor.select(port).isClosed()).isTrue();
  }

  @Test
  void saysWhichSourceClosedAndLeavesTheOthersUsable() throws Exception {
    Port<String> open = new Port<>();
    Port<String> closing = new Port<>();
    RubyThread<Selected<String>> selector = parked(() -> Ractor.select(open, closing));
    closing.close();
    Selected<String> selected = selector.value();
    assertThat((Object) selected.source()).isSameAs(closing);
    assertThat(selected.isClosed()).isTrue();
    assertThatThrownBy(selected::value).isInstanceOf(PortClosedException.class);
    open.send("still open");
    assertThat(Ractor.select(open, closing).value()).isEqualTo("still open");
  }

  @Test
  void timesOutAndLeavesLaterMessagesAlone() throws Exception {
    Port<String> port = new Port<>();
    Ractor<String, String> ractor = Ractor.start(Port::receive);
    assertThatThrownBy(() -> Ractor.select(SHORT, port, ractor))
        .isInstanceOf(TimeoutExpiredException.class);
    port.send("late");
    assertThat(port.receive()).isEqualTo("late");
    ractor.stop();
  }

  @Test
  void refusesAForeignPortAndTheCallersOwnEnd() throws Exception {
    Port<String> foreign = new Port<>();
    Ractor.spawn(
            _ -> {
              assertThatThrownBy(() -> Ractor.select(foreign))
                  .isInstanceOf(IsolationException.class);
              assertThatThrownBy(() -> Ractor.select(Ractor.current()))
                  .isInstanceOf(DeadlockException.class);
            })
        .join();
  }

  @Test
  void coordinatorWaitsForResultsAndDeathsTogetherAndGetsBothCauses() throws Exception {
    Port<String> results = new Port<>();
    List<Selectable<String>> sources = new ArrayList<>(List.of(results));
    for (String cause : List.of("no disk", "no network")) {
      sources.add(
          quiet()
              .start(
                  _ -> {
                    throw new IllegalStateException(cause);
                  }));
    }
    List<String> causes = new ArrayList<>();
    while (sources.size() > 1) {
      Selected<String> selected = Ractor.select(sources);
      assertThat(selected.isFailed()).isTrue();
      causes.add(catchThrowable(selected::value).getCause().getMessage());
      sources.remove(selected.source());
    }
    assertThat(causes).containsExactlyInAnyOrder("no disk", "no network");
  }

  @Test
  void endOfARactorNeverOvertakesItsMessage() throws Exception {
    Port<String> port = new Port<>();
    for (int round = 0; round < 3_000; round++) {
      Ractor<Object, String> ractor =
          Ractor.start(
              _ -> {
                port.send("message");
                return "end";
              });
      assertThat(Ractor.select(port, ractor).value()).isEqualTo("message");
      assertThat(Ractor.select(port, ractor).value()).isEqualTo("end");
    }
  }

  @Test
  void competingSelectorsGetEachMessageOnce() throws Exception {
    int count = 10_000;
    List<Port<Integer>> ports = List.of(Port.bounded(2), Port.bounded(2));
    List<Future<List<Integer>>> selectors = new ArrayList<>();
    for (Caller caller : Caller.values()) {
      selectors.add(caller.start(() -> selectUntilAllClose(ports)));
    }
    for (int i = 0; i < count; i++) {
      ports.get(i % 2).send(i);
    }
    ports.forEach(Port::close);
    List<Integer> received = new ArrayList<>();
    for (Future<List<Integer>> selector : selectors) {
      received.addAll(selector.get());
    }
    assertThat(received.stream().sorted().toList())
        .isEqualTo(IntStream.range(0, count).boxed().toList());
  }

  private static List<Integer> selectUntilAllClose(List<Port<Integer>> ports)
      throws InterruptedException {
    List<Selectable<Integer>> open = new ArrayList<>(ports);
    List<Integer> received = new ArrayList<>();
    while (!open.isEmpty()) {
      Selected<Integer> selected = Ractor.select(open);
      if (selected.isClosed()) {
        open.remove(selected.source());
      } else {
        received.add(selected.value());
      }
    }
    return received;
  }

  @Test
  void aListTakesItsTimeLimitLast() throws Exception {
    Port<String> port = new Port<>();
    assertThatThrownBy(() -> Ractor.select(List.of(port), Waits.SHORT))
        .isInstanceOf(TimeoutExpiredException.class);
    port.send("ready");
    assertThat(Ractor.select(List.of(port), Waits.LONG).value()).isEqualTo("ready");
  }
}
