package dev.rubato.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.error.IsolationException;
import dev.rubato.error.MovedException;
import dev.rubato.error.PortClosedException;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.sharing.Owned;
import dev.rubato.sharing.Sharing;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.ThreadQueue;
import java.math.BigInteger;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** CRuby's rules for what crosses between Ractors, scenario by scenario. */
@SuppressWarnings("UnnecessaryStringBuilder") // It stands for Ruby's mutable string.
class SharingConformanceTest {
  static final class Node {
    Object label;
    Node link;

    Node(Object label, Node link) {
      this.label = label;
      this.link = link;
    }
  }

  static final class FrozenNode {
    final Object label = 1;
  }

  record Pair(Object left, Object right) {}

  private static <T> T pass(T message) throws InterruptedException {
    var port = new Port<T>();
    port.send(message);
    return port.receive();
  }

  private static List<Object> list(Object... items) {
    return new ArrayList<>(List.of(items));
  }

  @Test
  void what_is_shareable() {
    List<Object> captured = list();
    Runnable proc = captured::clear;

    assertThat(
            Arrays.asList(
                BigInteger.TWO.pow(80),
                null,
                DayOfWeek.MONDAY,
                Node.class,
                Ractor.current(),
                "a",
                List.of("a"),
                new FrozenNode(),
                new Pair(1, 2)))
        .allMatch(Sharing::isShareable);
    assertThat(
            List.of(
                new StringBuilder("a"),
                List.of(new StringBuilder("a")),
                new Node(1, null),
                new Pair(1, list()),
                proc,
                new Mutex(),
                new ThreadQueue<>()))
        .noneMatch(Sharing::isShareable);
  }

  @Test
  void copy_is_a_deep_snapshot_at_send() throws Exception {
    var port = new Port<Map<String, List<Object>>>();
    var text = new StringBuilder("a");
    Map<String, List<Object>> original = new HashMap<>(Map.of("list", list(text)));
    port.send(original);
    text.append(" changed");
    Map<String, List<Object>> copy = port.receive();
    copy.get("list").add("added");

    assertThat(copy).hasToString("{list=[a, added]}");
    assertThat(original).hasToString("{list=[a changed]}");
  }

  @Test
  void copy_keeps_cycles_and_aliases() throws Exception {
    List<Object> twice = list(new StringBuilder("x"));
    var a = new Node(twice, null);
    a.link = new Node(twice, a);
    var ractor = Ractor.start(a, (n, _) -> List.of(n.link.link == n, n.label == n.link.label));

    assertThat(ractor.value()).containsExactly(true, true);
    assertThat(pass(twice)).isNotSameAs(pass(twice));
  }

  @Test
  void copy_shares_the_shareable_parts() throws Exception {
    List<Object> deep = Sharing.makeShareable(list(list(1)));
    List<List<Object>> shallow = List.of(list(1));
    Pair copy = pass(new Pair(deep, shallow));

    assertThat(copy.left).isSameAs(deep);
    assertThat(copy.right).isNotSameAs(shallow).hasSameClassAs(shallow);
    assertThat(((List<?>) copy.right).getFirst()).isInstanceOf(ArrayList.class);
  }

  /** Ruby refuses a proc and copies a Mutex. Rubato does the opposite. */
  @Test
  void objects_that_cannot_be_copied() throws Exception {
    Thread thread = Thread.currentThread();
    for (Object object : List.of(thread, new ThreadQueue<>(), list(list(thread)), new Mutex())) {
      assertThatThrownBy(() -> pass(object)).isInstanceOf(IsolationException.class);
    }
    List<Object> captured = list(1);
    pass((Runnable) captured::clear).run();
    assertThat(captured).containsExactly(1);
  }

  @Test
  void move_invalidates_the_whole_graph() throws Exception {
    Owned<List<Object>> root = Owned.create(() -> list(new StringBuilder("leaf")));
    Ractor<Owned<List<Object>>, String> ractor =
        Ractor.start(
            inbox -> {
              List<Object> received = inbox.receive().take();
              received.add("appended");
              return received.toString();
            });
    ractor.send(root);

    assertThatThrownBy(() -> root.use(List::size)).isInstanceOf(MovedException.class);
    assertThatThrownBy(() -> root.use(List::getFirst)).isInstanceOf(MovedException.class);
    assertThat(root.isMoved()).isTrue();
    assertThat(ractor.value()).isEqualTo("[leaf, appended]");
  }

  @Test
  void move_keeps_cycles_and_skips_shareables() throws Exception {
    List<Object> constant = Sharing.makeShareable(list(1));
    List<Object> graph = list(constant);
    graph.add(graph);
    List<Object> got = pass(Owned.copyOf(graph)).take();

    assertThat(got.get(1) == got).isTrue();
    assertThat(got.get(0)).isSameAs(constant);
    assertThat(pass(Owned.copyOf(constant)).take()).isSameAs(constant);
    assertThat(constant).containsExactly(1);
  }

  /** Ruby loses the object. Rubato leaves it with the sender. */
  @Test
  void move_to_a_closed_port() {
    Owned<List<Object>> box = Owned.copyOf(list(1));
    var port = new Port<Object>();
    port.close();

    assertThatThrownBy(() -> port.send(box)).isInstanceOf(PortClosedException.class);
    assertThat(box.take()).containsExactly(1);
  }

  /** Java can't freeze in place, so all this holds of the result and not of the argument. */
  @Test
  void make_shareable_freezes_in_place() throws Exception {
    Pair root = Sharing.makeShareable(new Pair(list("a"), null));

    assertThat(Sharing.makeShareable(root)).isSameAs(root);
    assertThatThrownBy(((List<?>) root.left)::clear)
        .isInstanceOf(UnsupportedOperationException.class);
    assertThat(pass(root)).isSameAs(root);
  }

  @Test
  void make_shareable_with_copy() {
    List<Object> child = list("a");
    List<Object> original = list(child);
    List<Object> copy = Sharing.makeShareable(original);

    assertThat(copy).isEqualTo(original).isNotSameAs(original);
    assertThat(Sharing.isShareable(copy)).isTrue();
    assertThat(Sharing.isShareable(original)).isFalse();
    assertThat(original.add(1) && child.add(1)).isTrue();
  }

  /** Rubato leaves nothing frozen. */
  @Test
  void make_shareable_failure_leaves_partial_freeze() {
    for (Object obstacle : List.of(Thread.currentThread(), new Mutex(), new ThreadQueue<>())) {
      List<Object> before = list();
      List<Object> root = list(before, obstacle, list());

      assertThatThrownBy(() -> Sharing.makeShareable(root))
          .isInstanceOf(IsolationException.class)
          .hasMessageContaining("value[1] is a " + obstacle.getClass().getName());
      assertThat(Sharing.isShareable(root)).isFalse();
      assertThat(root.add(1) && before.add(1)).isTrue();
    }
  }

  /** The compiler already refuses a lambda over a variable that is assigned again. */
  @Test
  void shareable_proc_rules() throws Exception {
    int factor = 3;
    IntUnaryOperator triple = n -> n * factor;
    List<Object> list = list();
    Supplier<Object> overList = () -> list;

    assertThat(Sharing.isShareable(triple)).isTrue();
    assertThat(Ractor.start(triple, (f, _) -> f.applyAsInt(5)).value()).isEqualTo(15);
    assertThat(Sharing.isShareable((Supplier<String>) "me"::toString)).isTrue();
    assertThat(Sharing.isShareable((Supplier<String>) list::toString)).isFalse();
    assertThat(Sharing.isShareable(overList)).isFalse();
  }
}
