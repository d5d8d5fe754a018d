package dev.rubato.ractor;

import static dev.rubato.ractor.Fixtures.drain;
import static dev.rubato.ractor.Fixtures.quiet;
import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.error.IsolationException;
import dev.rubato.race.Races;
import dev.rubato.sharing.Sharing;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ByKeyTest {
  record Keyed(Object key, int number) {}

  record Wrapped(Object part) {}

  static final class Nameless {}

  interface HasKey {
    int key();
  }

  static final class Counting implements HasKey {
    private static int calls;

    @Override
    public int key() {
      return ++calls;
    }
  }

  private static final ThreadLocal<Keyed> LAST = new ThreadLocal<>();

  private final List<Port<Keyed>> ports = Stream.generate(Port<Keyed>::new).limit(4).toList();
  private final Sender<Keyed> keyed = Sender.byKey(ports, Keyed::key);

  private static Object remember(Keyed message) {
    LAST.set(message);
    return message.key();
  }

  private List<List<Integer>> finish(Sender<Keyed> sender) {
    sender.finish();
    return ports.stream().map(port -> drain(port).stream().map(Keyed::number).toList()).toList();
  }

  @Test
  void equalKeysReachOneTargetInOrderFromAnyRactor() throws Exception {
    Sender<Keyed> sender = keyed;
    List<IntFunction<Object>> kinds =
        List.of(
            _ -> null,
            _ -> Integer.MIN_VALUE,
            i -> -1 - i,
            i -> "cart " + i,
            _ -> DayOfWeek.MONDAY,
            _ -> ports.getFirst(),
            i -> new byte[] {(byte) i},
            i -> new Wrapped(new ArrayList<>(List.of(i))));
    for (int i = 0; i < kinds.size(); i++) {
      sender.send(new Keyed(kinds.get(i).apply(i), 10 * i));
      Ractor.spawn(new Keyed(kinds.get(i).apply(i), 10 * i + 1), (copy, _) -> sender.send(copy))
          .join();
      sender.trySend(new Keyed(kinds.get(i).apply(i), 10 * i + 2));
      sender.send(new Keyed(kinds.get(i).apply(i), 10 * i + 3), LONG);
      ScheduledSend last = sender.sendAfter(SHORT, new Keyed(kinds.get(i).apply(i), 10 * i + 4));
      until(() -> last.status() == ScheduledSend.Status.SENT);
    }
    List<List<Integer>> received = finish(sender);
    for (int i = 0; i < kinds.size(); i++) {
      List<Integer> expected = IntStream.range(10 * i, 10 * i + 5).boxed().toList();
      assertThat(received).anySatisfy(one -> assertThat(one).containsSequence(expected));
    }
    assertThat(Sharing.isShareable(sender)).isTrue();
  }

  @Test
  void keysInEvenStepsSpreadEvenThroughTwoLevels() throws Exception {
    Sender<Keyed> nested =
        Sender.byKey(
            List.of(
                Sender.<Keyed>byKey(ports.subList(0, 2), Keyed::key),
                Sender.<Keyed>byKey(ports.subList(2, 4), Keyed::key)),
            Keyed::key);
    for (int i = 0; i < 1000; i++) {
      nested.send(new Keyed(4 * i, i));
    }
    assertThat(finish(nested)).allSatisfy(one -> assertThat(one).hasSizeBetween(200, 300));
  }

  @Test
  void keyThatHashesByIdentityIsRefused() {
    for (Object key :
        Arrays.asList(new Nameless(), new AtomicInteger(), new Wrapped(new int[] {1}))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> keyed.send(new Keyed(key, 0)))
          .withMessageContaining("hashes by identity");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Sender.byKey(List.<Sender<Keyed>>of(), Keyed::key));
  }

  @Test
  void functionIsCheckedAsABody() {
    List<String> seen = new ArrayList<>();
    assertThatThrownBy(() -> Sender.byKey(ports, _ -> seen.size()))
        .isInstanceOf(IsolationException.class)
        .hasMessageContaining("key function");
    assertThatThrownBy(() -> Sender.byKey(ports, _ -> Counting.calls))
        .isInstanceOf(IsolationException.class);
    assertThatThrownBy(() -> Sender.byKey(ports, ByKeyTest::remember))
        .isInstanceOf(IsolationException.class)
        .hasMessageContaining("ThreadLocal");
  }

  @Test
  void messageCannotLeadTheFunctionToStaticState() {
    Sender<HasKey> sender = Sender.byKey(List.of(new Port<>()), HasKey::key);
    assertThatThrownBy(() -> quiet().spawn(_ -> sender.send(new Counting())).join())
        .hasCauseInstanceOf(IsolationException.class);
  }

  @Test
  void explorerKeepsTheOrderOfOneKey() {
    assertThat(
            Races.configure()
                .maxSchedules(500)
                .outcomes(
                    () -> {
                      Port<Integer> out = new Port<>();
                      Ractor.Block<Keyed> relay =
                          inbox -> inbox.forEach(message -> out.trySend(message.number()));
                      Sender<Keyed> sender =
                          Sender.byKey(
                              List.of(Ractor.spawn(relay), Ractor.spawn(relay)), Keyed::key);
                      sender.send(new Keyed(0, 1));
                      sender.send(new Keyed(1, 2));
                      sender.send(new Keyed(0, 3));
                      return "" + out.receive() + out.receive() + out.receive();
                    }))
        .containsExactlyInAnyOrder("123", "132", "213");
  }
}
