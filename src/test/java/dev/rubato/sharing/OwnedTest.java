package dev.rubato.sharing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.error.IsolationException;
import dev.rubato.error.MovedException;
import dev.rubato.function.Shareable;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.RactorLocal;
import java.io.IOException;
import java.net.Socket;
import java.text.DecimalFormat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class OwnedTest {
  private static Object leaked;

  static final class Leak extends IOException {
    final transient List<String> contents;

    Leak(List<String> contents) {
      this.contents = contents;
    }
  }

  private static Owned<List<String>> names() {
    return Owned.create(() -> new ArrayList<>(List.of("a")));
  }

  private static <T> T pass(T message) throws InterruptedException {
    var port = new Port<T>();
    port.send(message);
    return port.receive();
  }

  @Test
  void argumentsAreCopiedInAndResultsOut() {
    Owned<List<StringBuilder>> box = Owned.create(ArrayList::new);
    var argument = new StringBuilder("a");
    box.update(argument, (list, copy) -> list.add(copy));
    argument.append("!");
    box.use(list -> list.getFirst()).append("?");
    box.update(list -> list.getFirst().append("b"));

    String joined = box.use("c", (list, suffix) -> list.getFirst() + suffix);
    assertThat(joined).isEqualTo("abc");
  }

  @Test
  void copyOfAndCreateCutTheBoxOffFromTheirArgument() {
    int[] original = {1};
    Owned<int[]> copied = Owned.copyOf(original);
    Owned<List<int[]>> built = Owned.create(original, copy -> List.of(copy));
    original[0] = 2;

    assertThat(copied.take()).containsExactly(1);
    assertThat(built.take().getFirst()).containsExactly(1);
  }

  @Test
  void anExceptionKeepsItsTypeButNotTheContents() {
    Owned<List<String>> box = names();
    try {
      box.update(
          list -> {
            throw new Leak(list);
          });
      throw new AssertionError("no exception");
    } catch (Leak leak) {
      leak.contents.clear();
    }
    assertThat(box.take()).containsExactly("a");
  }

  @Test
  void aFunctionThatCouldLeakTheContentsIsRefusedBeforeItRuns() {
    Owned<List<String>> box = names();
    List<Object> outside = new ArrayList<>();

    assertThatThrownBy(() -> box.use(list -> outside.add(list)))
        .isInstanceOf(IsolationException.class)
        .hasMessageContainingAll("java.util.ArrayList", "box.use(arg,");
    assertThatThrownBy(() -> box.update(list -> leaked = list)).hasMessageContaining("leaked");
    assertThatThrownBy(() -> box.map(_ -> outside)).isInstanceOf(IsolationException.class);
    assertThatThrownBy(() -> Owned.create(() -> outside)).isInstanceOf(IsolationException.class);
    assertThat(outside).isEmpty();
    assertThat(leaked).isNull();
    assertThat(box.take()).containsExactly("a");
  }

  @Test
  void aResultOrArgumentThatCannotBeCopiedLeavesTheBoxUsable() {
    Owned<List<String>> box = names();

    assertThatThrownBy(() -> box.use(list -> list.iterator()))
        .isInstanceOf(IsolationException.class);
    assertThatThrownBy(() -> box.update(Thread.currentThread(), (list, _) -> list.clear()))
        .isInstanceOf(IsolationException.class);
    assertThatThrownBy(() -> box.update(box, (list, _) -> list.clear()))
        .hasMessageContaining("in use");
    assertThat(box.take()).containsExactly("a");
  }

  @Test
  void mapMovesTheContentsOnUnlessItFails() {
    int[] contents = {1};
    Owned<int[]> box = Owned.adopt(contents);
    assertThatThrownBy(() -> box.map(array -> array[1]))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> box.map(_ -> null)).hasMessageContaining("can't hold null");

    Owned<List<int[]>> next = box.map(array -> List.of(array));

    assertThatThrownBy(box::take)
        .isInstanceOf(MovedException.class)
        .hasMessageContaining("take or map");
    assertThat(next.map(0, (list, index) -> list.get(index)).take()).isSameAs(contents);
    assertThat(next.isMoved()).isTrue();
  }

  @Test
  void aMoveNeverLooksAtTheContents() throws Exception {
    byte[] big = new byte[64 << 20];
    assertThat(pass(Owned.adopt(big)).take()).isSameAs(big);
    try (var socket = new Socket()) {
      assertThat(pass(Owned.adopt(socket)).take()).isSameAs(socket);
    }
  }

  @Test
  void aBoxHeldTwiceInAMessageArrivesAsOneBox() throws Exception {
    Owned<List<String>> box = names();
    Map<String, Owned<List<String>>> received = pass(Map.of("first", box, "second", box));

    assertThat(received.get("first")).isSameAs(received.get("second"));
    assertThat(received.get("first").take()).containsExactly("a");
    assertThatThrownBy(() -> pass(box)).isInstanceOf(MovedException.class);
  }

  @Test
  void aBoxMovesIntoAnotherAndOutAgain() {
    Owned<List<String>> inner = names();
    Owned<List<Owned<List<String>>>> outer = Owned.create(ArrayList::new);
    outer.update(inner, (list, moved) -> list.add(moved));

    assertThat(inner.isMoved()).isTrue();
    assertThat(outer.use(list -> list.removeFirst()).take()).containsExactly("a");
  }

  @Test
  void aSendThatFindsNoRoomLeavesTheBoxWithTheSender() throws Exception {
    Port<Object> port = Port.bounded(1);
    port.send("fills it");
    Owned<List<String>> box = names();

    assertThat(port.trySend(box)).isFalse();
    assertThat(port.send(List.of(box), Duration.ofMillis(1))).isFalse();
    assertThat(box.take()).containsExactly("a");
  }

  @Test
  void aCopyRefusesABoxRatherThanMoveIt() {
    Owned<List<String>> box = names();
    assertThatThrownBy(() -> Sharing.copy(List.of(box)))
        .hasMessageContaining("moves and is never copied");
    assertThat(box.isMoved()).isFalse();
  }

  @Test
  void aBoxInUseCannotBeSentTakenOrUsed() throws Exception {
    Owned<List<String>> box = names();
    var entered = new CountDownLatch(1);
    var proceed = new CountDownLatch(1);
    try (var threads = Executors.newSingleThreadExecutor()) {
      Future<Boolean> user =
          threads.submit(
              () ->
                  box.use(
                      list -> {
                        entered.countDown();
                        proceed.await();
                        return list.add("b");
                      }));
      try {
        entered.await();
        assertThatThrownBy(() -> pass(box)).isInstanceOf(IsolationException.class);
        assertThatThrownBy(box::take).hasMessageContaining("in use");
        assertThatThrownBy(() -> box.use(List::size)).hasMessageContaining("in use");
      } finally {
        proceed.countDown();
      }
      assertThat(user.get()).isTrue();
    }
    assertThat(box.take()).containsExactly("a", "b");
  }

  @Test
  void aThreadKilledInsideAFunctionEndsAndLeavesTheBoxIdle() throws Exception {
    Owned<List<String>> box = names();
    var entered = new CountDownLatch(1);
    try (var lock = GlobalLock.create()) {
      var thread =
          lock.start(
              () ->
                  box.update(
                      _ -> {
                        entered.countDown();
                        RubyThread.sleep(Duration.ofDays(1));
                      }));
      entered.await();
      thread.kill();
      thread.join();
    }
    assertThat(box.take()).containsExactly("a");
  }

  static final class Locals {
    static final ThreadLocal<byte[]> BUFFER = ThreadLocal.withInitial(() -> new byte[4]);
    static final RactorLocal<int[]> LAST = new RactorLocal<>();
    static final ScopedValue<int[]> SCOPED = ScopedValue.newInstance();
    static final ThreadLocal<String> USER = ThreadLocal.withInitial(() -> "ada");
    static final ThreadLocal<DecimalFormat> FORMAT = ThreadLocal.withInitial(DecimalFormat::new);

    @Shareable
    static final ThreadLocal<StringBuilder> SCRATCH = ThreadLocal.withInitial(StringBuilder::new);
  }

  @Test
  void aFunctionMayNotPassTheContentsThroughAVariableOfItsCaller() {
    Owned<int[]> box = Owned.copyOf(new int[1]);
    RactorLocal<int[]> captured = new RactorLocal<>();
    List<ThrowingCallable> leaks =
        List.of(
            () -> Owned.create(() -> Locals.BUFFER.get()),
            () -> Owned.create(() -> Locals.FORMAT.get()),
            () -> Owned.create(() -> Locals.SCOPED.get()),
            () -> Owned.create(() -> Locals.LAST.computeIfAbsent(() -> new int[1])),
            () -> box.update(value -> Locals.LAST.set(value)),
            () -> box.update(value -> captured.set(value)),
            () -> box.update(Locals.LAST::set));

    for (ThrowingCallable leak : leaks) {
      assertThatThrownBy(leak)
          .isInstanceOf(IsolationException.class)
          .hasMessageContainingAll("its caller can still reach", "pass it as the argument");
    }
    assertThat(Locals.LAST.get()).isNull();
  }

  @Test
  void aFunctionMayUseAVariableThatCannotHoldTheContents() {
    Owned<int[]> box = Owned.copyOf(new int[] {7});
    RactorLocal<String> captured = new RactorLocal<>();
    captured.set("!");

    String text =
        box.use(
            value ->
                Locals.SCRATCH
                    .get()
                    .delete(0, Integer.MAX_VALUE)
                    .append(Locals.USER.get())
                    .append(Locals.FORMAT.get().format(value[0]).length())
                    .append(captured.get())
                    .toString());

    assertThat(text).isEqualTo("ada1!");
  }
}
