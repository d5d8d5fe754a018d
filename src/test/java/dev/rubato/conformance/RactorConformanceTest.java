package dev.rubato.conformance;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.parked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.rubato.RubyThread;
import dev.rubato.error.IsolationException;
import dev.rubato.error.PortClosedException;
import dev.rubato.error.RactorFailedException;
import dev.rubato.fiber.Fiber;
import dev.rubato.race.Races;
import dev.rubato.ractor.Exit;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.RactorLocal;
import dev.rubato.ractor.Selected;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.ThreadQueue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What CRuby's {@code Ractor} does, scenario by scenario. */
class RactorConformanceTest {
  static final class Globals {
    static final List<Integer> MUTABLE_LIST = new ArrayList<>(List.of(1));
    static final List<Integer> FROZEN_LIST = List.of(1);
    static int level = 3;

    private Globals() {}
  }

  /** Starts a Ractor that throws an IOException with the first message that it gets. */
  private static Ractor<String, String> failing() {
    return Ractor.builder()
        .reportOnException(false)
        .start(
            inbox -> {
              throw new IOException(inbox.receive());
            });
  }

  @Test
  void arguments_name_and_value() throws Exception {
    List<Integer> list = new ArrayList<>(List.of(1, 2));
    Ractor<Object, List<Object>> adder =
        Ractor.builder()
            .name("adder")
            .start(
                list,
                (copy, _) -> {
                  copy.add(3);
                  return List.of(copy, Ractor.current().name(), Ractor.current());
                });
    adder.join();
    assertThat(adder.value()).containsExactly(List.of(1, 2, 3), "adder", adder);
    assertThat(list).containsExactly(1, 2);
    assertThat(Ractor.current()).isSameAs(Ractor.main());
    assertThat(Ractor.main().name()).isEqualTo("main");
    assertThat(List.of(Ractor.current().isMain(), adder.isMain())).containsExactly(true, false);
    assertThatNullPointerException().isThrownBy(() -> Ractor.start(null));
  }

  /** Unlike Ruby's, a captured variable is final, so one with a shareable value is let through. */
  @Test
  void block_may_not_capture_variables() throws Exception {
    List<Integer> mutable = new ArrayList<>();
    Integer constant = 1;
    assertThatThrownBy(() -> Ractor.start(_ -> mutable)).isInstanceOf(IsolationException.class);
    assertThat(Ractor.start(_ -> constant).value()).isEqualTo(1);
  }

  @Test
  void default_port_is_a_mailbox() throws Exception {
    Ractor<Integer, List<Integer>> ractor =
        Ractor.start(inbox -> List.of(Ractor.receive(), inbox.receive(), Ractor.receive(LONG)));
    ractor.send(1);
    ractor.send(2);
    ractor.send(3);
    assertThat(ractor.value()).containsExactly(1, 2, 3);
    assertThatThrownBy(() -> ractor.send(4)).isInstanceOf(PortClosedException.class);
  }

  @Test
  void anyoneMaySendToTheDefaultPortAndOnlyItsRactorMayCloseIt() throws Exception {
    Ractor<Integer, Boolean> ractor =
        Ractor.start(
            inbox -> {
              inbox.receive();
              Ractor.current().inbox().close();
              return inbox.isClosed();
            });
    assertThatThrownBy(ractor.inbox()::close).isInstanceOf(IsolationException.class);
    assertThatThrownBy(ractor.inbox()::receive).isInstanceOf(IsolationException.class);
    ractor.inbox().send(1);
    assertThat(ractor.value()).isTrue();
  }

  /** Under the explorer, no other test's Ractors count. */
  @Test
  void theCountIsOfTheRactorsThatHaveYetToEnd() {
    Races.check(
        () -> {
          assertThat(Ractor.count()).isEqualTo(1);
          Ractor<Integer, Integer> ractor = Ractor.start(inbox -> inbox.receive());
          assertThat(Ractor.count()).isEqualTo(2);
          ractor.send(42);
          ractor.join();
          assertThat(Ractor.count()).isEqualTo(1);
        });
  }

  @Test
  void aNewRactorStartsWithCopiesOfItsCreatorsFiberStorage() throws Exception {
    List<String> tags = new ArrayList<>(List.of("a"));
    Fiber.setStorage(Map.of("id", 1, "tags", tags, "lock", new Mutex()));
    Map<Object, Object> seen = Ractor.start(_ -> Fiber.storage()).value();
    assertThat(seen).isEqualTo(Map.of("id", 1, "tags", List.of("a")));
    assertThat(seen.get("tags")).isNotSameAs(tags);
  }

  @Test
  void failure_is_wrapped_in_remote_error() throws Exception {
    Ractor<String, String> ractor = failing();
    ractor.send("inside");
    RactorFailedException error = catchThrowableOfType(RactorFailedException.class, ractor::value);
    assertThat(error).cause().isInstanceOf(IOException.class).hasMessage("inside");
    assertThat(error.ractor()).isSameAs(ractor);
    assertThatThrownBy(ractor::value).isInstanceOf(RactorFailedException.class);
    assertThatThrownBy(ractor::join).isInstanceOf(RactorFailedException.class);
  }

  @Test
  void value_goes_uncopied_to_one_ractor() throws Exception {
    Port<Integer> identities = new Port<>();
    Ractor<Object, List<Integer>> done =
        Ractor.start(
            _ -> {
              List<Integer> list = new ArrayList<>(List.of(1));
              identities.send(System.identityHashCode(list));
              return list;
            });
    assertThat(System.identityHashCode(done.value())).isEqualTo(identities.receive());
    assertThat(done.value()).isSameAs(done.value());
    Ractor.spawn(
            _ -> {
              assertThatThrownBy(done::value).isInstanceOf(IsolationException.class);
              done.join();
            })
        .join();
  }

  @Test
  void monitor_reports_the_end() throws Exception {
    Port<Exit> port = new Port<>();
    Ractor<Integer, Integer> good = Ractor.start(Port::receive);
    Ractor<String, String> bad = failing();
    assertThat(List.of(good.monitor(port), bad.monitor(port))).containsOnly(true);
    good.send(1);
    assertThat(port.receive()).isEqualTo(new Exit(good, Exit.Reason.RETURNED, null));
    bad.send("failure");
    Exit aborted = port.receive();
    assertThat(aborted.ractor()).isSameAs(bad);
    assertThat(aborted.reason()).isEqualTo(Exit.Reason.FAILED);
    assertThat(aborted.cause()).hasMessage("failure");
    assertThat(good.monitor(port)).isFalse();
    assertThat(port.receive()).isEqualTo(new Exit(good, Exit.Reason.RETURNED, null));
  }

  @Test
  void select_over_ports_and_ractors() throws Exception {
    Port<String> idle = new Port<>();
    Port<String> busy = new Port<>();
    Ractor<String, String> ractor = Ractor.start(Port::receive);
    busy.send("message");
    assertThat(Ractor.select(idle, busy, ractor))
        .extracting(Selected::source, Selected::value)
        .containsExactly(busy, "message");
    ractor.send("result");
    assertThat(Ractor.select(idle, busy, ractor))
        .extracting(Selected::source, Selected::value)
        .containsExactly(ractor, "result");
    Ractor<String, String> bad = failing();
    bad.send("bad");
    assertThatThrownBy(Ractor.select(idle, bad)::value).isInstanceOf(RactorFailedException.class);
    assertThatIllegalArgumentException().isThrownBy(() -> Ractor.select());
  }

  /** No method names another Ractor's storage, so Ruby's two refusals cannot be written. */
  @Test
  void local_storage() throws Exception {
    RactorLocal<String> key = new RactorLocal<>();
    key.set("main value");
    assertThat(RubyThread.start(() -> key.get()).value()).isEqualTo("main value");
    Ractor<Object, List<String>> ractor =
        Ractor.start(
            _ -> {
              String before = key.get();
              key.set("own");
              return Arrays.asList(before, key.get());
            });
    assertThat(ractor.value()).containsExactly(null, "own");
    assertThat(key.get()).isEqualTo("main value");
  }

  @Test
  void store_if_absent_runs_once() throws Exception {
    RactorLocal<String> slot = new RactorLocal<>();
    ThreadQueue<String> gate = new ThreadQueue<>();
    List<String> calls = new ArrayList<>();
    List<RubyThread<String>> threads = new ArrayList<>();
    for (String name : List.of("a", "b", "c")) {
      threads.add(
          parked(
              () ->
                  slot.computeIfAbsent(
                      () -> {
                        calls.add(name);
                        return gate.pop();
                      })));
    }
    gate.push("stored");
    assertThat(RubyThread.values(threads)).containsExactly("stored", "stored", "stored");
    assertThat(calls).containsExactly("a");

    RactorLocal<String> other = new RactorLocal<>();
    assertThatThrownBy(
            () ->
                other.computeIfAbsent(
                    () -> {
                      throw new IOException("no value");
                    }))
        .hasMessage("no value");
    assertThat(other.computeIfAbsent(() -> "second try")).isEqualTo("second try");
  }

  /** Ruby refuses at the access. Rubato refuses at the start, so also a read that could be safe. */
  @Test
  void global_state_is_isolated() throws Exception {
    assertThat(Ractor.start(_ -> Globals.FROZEN_LIST).value()).containsExactly(1);
    assertThatThrownBy(() -> Ractor.start(_ -> Globals.MUTABLE_LIST))
        .isInstanceOf(IsolationException.class)
        .hasMessageContaining("MUTABLE_LIST");
    assertThatThrownBy(() -> Ractor.start(_ -> Globals.level))
        .isInstanceOf(IsolationException.class)
        .hasMessageContaining("level");
    assertThatThrownBy(() -> Ractor.spawn(_ -> Globals.level = 4))
        .isInstanceOf(IsolationException.class);
    assertThat(Globals.level).isEqualTo(3);
  }

  @Test
  void each_ractor_has_its_own_threads() throws Exception {
    RubyThread<Void> sleeper = parked(() -> RubyThread.sleep(LONG));
    Ractor.spawn(
            _ -> {
              Ractor<?, ?> home = Ractor.current();
              assertThat(RubyThread.list()).containsExactly(RubyThread.current());
              assertThat(RubyThread.main()).isSameAs(RubyThread.current());
              assertThat(RubyThread.start(() -> RubyThread.main()).value())
                  .isSameAs(RubyThread.main());
              assertThat(RubyThread.start(() -> Ractor.current() == home).value()).isTrue();
            })
        .join();
    assertThat(RubyThread.list()).contains(sleeper);
    sleeper.kill();
  }

  @Test
  void ending_kills_remaining_threads() throws Exception {
    Port<String> port = new Port<>();
    Ractor<Object, String> ractor =
        Ractor.start(
            port,
            (out, _) -> {
              parked(
                  () -> {
                    try {
                      RubyThread.sleep(LONG);
                    } finally {
                      out.send("ensure ran");
                    }
                  });
              return "done";
            });
    assertThat(ractor.value()).isEqualTo("done");
    assertThat(port.receive()).isEqualTo("ensure ran");
  }
}
