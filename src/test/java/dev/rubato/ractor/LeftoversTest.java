package dev.rubato.ractor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.RubyThread;
import dev.rubato.error.IsolationException;
import dev.rubato.fiber.Fiber;
import dev.rubato.sharing.Owned;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a body or a job leaves behind, on its thread or on others, reaches nobody else. */
class LeftoversTest {
  private static final ThreadLocal<String> USER = new ThreadLocal<>();
  private static final ThreadLocal<List<String>> NOTES = ThreadLocal.withInitial(ArrayList::new);
  private static final RactorLocal<List<String>> KEPT = new RactorLocal<>();

  private static String swap(String user) {
    String found =
        USER.get() + " " + Fiber.get("user") + " " + RubyThread.current().variable("user");
    USER.set(user);
    Fiber.set("user", user);
    RubyThread.current().setVariable("user", user);
    return found;
  }

  @Test
  void aJobFindsNothingThatAnEarlierOneLeftOnItsThread() throws Exception {
    try (RactorPool pool = RactorPool.create(1)) {
      assertThat(pool.map(List.of("ada", "alan"), LeftoversTest::swap))
          .containsOnly("null null null");
      assertThat(pool.submit("grace", LeftoversTest::swap).get()).isEqualTo("null null null");
      assertThat(
              pool.map(List.of("a", "b"), note -> NOTES.get().add(note) ? NOTES.get().size() : 0))
          .containsOnly(1);
    }
  }

  @Test
  void aWorkerKeepsItsRactorLocalsAndItsName() throws Exception {
    try (RactorPool pool = RactorPool.create(1)) {
      List<String> seen =
          pool.map(
              List.of("a", "b"),
              note -> {
                USER.set(note);
                KEPT.computeIfAbsent(ArrayList::new).add(note);
                return KEPT.get() + " " + Thread.currentThread().getName().endsWith("worker-1");
              });
      assertThat(seen).containsExactly("[a] true", "[a, b] true");
    }
  }

  @Test
  void aJobOnItsOwnThreadFailsAndIsKilledAsAnyOther() throws Exception {
    Port<String> started = new Port<>();
    try (RactorPool pool = RactorPool.create(1)) {
      Future<?> failing =
          pool.submit(
              "ada",
              user -> {
                USER.set(user);
                throw new IOException(user);
              });
      assertThatThrownBy(failing::get).cause().isInstanceOf(IOException.class).hasMessage("ada");
      Future<?> endless =
          pool.submit(
              "alan",
              user -> {
                USER.set(user);
                try {
                  started.send("started");
                  return new Port<>().receive();
                } finally {
                  started.send("unwound");
                }
              });
      assertThat(started.receive()).isEqualTo("started");
      endless.cancel(true);
      assertThat(started.receive()).isEqualTo("unwound");
      assertThat(pool.submit("grace", LeftoversTest::swap).get()).isEqualTo("null null null");
    }
  }

  @Test
  void aPlainThreadThatOutlivesABodyCannotChangeItsValue() throws Exception {
    CountDownLatch taken = new CountDownLatch(1);
    Ractor<Object, Map.Entry<int[], Future<?>>> ractor =
        Ractor.start(
            _ -> {
              int[] counts = {1};
              ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();
              Future<?> late =
                  executor.submit(
                      () -> {
                        taken.await();
                        return ++counts[0];
                      });
              executor.shutdown();
              return Map.entry(counts, late);
            });
    Map.Entry<int[], Future<?>> value = ractor.value();
    taken.countDown();
    assertThat(value.getValue().get()).isEqualTo(2);
    assertThat(value.getKey()).containsExactly(1);
  }

  static final class Registry {
    static final List<Ractor<?, ?>> REGISTRARS = new ArrayList<>();
  }

  static final class Plugin {
    static {
      Registry.REGISTRARS.add(Ractor.current());
    }

    static String name() {
      return "plugin";
    }
  }

  @Test
  void anInitialiserThatChangesOtherClassesRunsInTheRactorThatStartsTheBody() throws Exception {
    assertThat(Ractor.start(_ -> Plugin.name()).value()).isEqualTo("plugin");
    assertThat(Registry.REGISTRARS).containsExactly(Ractor.main());
  }

  @Test
  void aBoxRefusesEveryWayToLeaveItsContentsWithTheCaller() {
    Owned<int[]> box = Owned.create(() -> new int[1]);
    List<Owned.Update<int[], Exception>> leaks =
        List.of(
            held -> Fiber.set("kept", held),
            held -> ((Object[]) Fiber.storage().get("kept"))[0] = held,
            held -> RubyThread.current().setVariable("kept", held),
            held -> Fiber.current().yield(held),
            held -> RubyThread.start(() -> held[0]++),
            held -> Thread.ofVirtual().start(() -> held[0]++),
            held -> CompletableFuture.runAsync(() -> held[0]++).join());
    for (var leak : leaks) {
      assertThatThrownBy(() -> box.update(leak))
          .isInstanceOf(IsolationException.class)
          .hasMessageContaining("could stay behind");
    }
    box.update(held -> IntStream.range(0, 1).parallel().forEach(i -> held[i] = 7));
    assertThat(box.take()).containsExactly(7);
  }
}
