package dev.rubato.ractor;

import static dev.rubato.ractor.HandlerTest.awaitRest;
import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.rubato.Rubato;
import dev.rubato.RubyThread;
import dev.rubato.fiber.Fiber;
import dev.rubato.function.Shareable;
import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.sync.Mutex;
import dev.rubato.testing.ChildJvm;
import dev.rubato.trace.Recording;
import dev.rubato.trace.Trace;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Nothing passes from one handler to the next, and each keeps what it has tied to its thread. */
class BorrowedThreadTest {
  private static final ThreadLocal<String> NOTE = new ThreadLocal<>();

  @Shareable private static final List<Runnable> LISTENERS = List.of(() -> NOTE.set("secret"));

  /** Each step is woken by the one before, and so would follow it on the same thread. */
  private static String seenAfter(Ractor.Handler<Sender<String>> spoiler) throws Exception {
    Port<String> out = new Port<>();
    Ractor<String, Void> witness =
        Ractor.builder()
            .name("witness")
            .serve(
                _ -> {
                  Thread thread = Thread.currentThread();
                  out.send(
                      "%s %s %s %s %s"
                          .formatted(
                              thread.getName(),
                              NOTE.get(),
                              Fiber.get("note"),
                              thread.isInterrupted(),
                              thread.getContextClassLoader() != null));
                });
    Ractor<Sender<String>, Void> first = Ractor.serve(spoiler);
    first.send(witness);
    String seen = out.receive();
    first.finish();
    witness.finish();
    first.join();
    return seen;
  }

  static Stream<Ractor.Handler<Sender<String>>> spoilers() {
    return Stream.of(
        next -> {
          NOTE.set("secret");
          next.send("go");
        },
        next -> {
          LISTENERS.forEach(Runnable::run);
          next.send("go");
        },
        next -> {
          Fiber.set("note", "secret");
          next.send("go");
        },
        next -> {
          Thread.currentThread().setName("renamed");
          Thread.currentThread().setContextClassLoader(null);
          next.send("go");
        },
        next -> {
          next.send("go");
          Thread.currentThread().interrupt();
        });
  }

  @ParameterizedTest
  @MethodSource("spoilers")
  void theNextHandlerFindsNothing(Ractor.Handler<Sender<String>> spoiler) throws Exception {
    for (int i = 0; i < 200; i++) {
      assertThat(seenAfter(spoiler)).isEqualTo("witness null null false true");
    }
  }

  private static Optional<ManagedThread> threadOf(Ractor<?, ?> ractor) {
    return Optional.ofNullable(ractor.life.first());
  }

  /** Sends a second message once the handler waits on a thread, and returns the state. */
  private static List<Object> afterTwo(Ractor.HandlerWith<List<Object>, Boolean> handler)
      throws InterruptedException {
    Ractor<Boolean, List<Object>> ractor = Ractor.serve(new ArrayList<>(), handler);
    ractor.send(true);
    until(() -> threadOf(ractor).filter(ManagedThread::isSleeping).isPresent());
    ractor.send(false);
    ractor.finish();
    return ractor.value();
  }

  @Test
  void threadLocalLastsFromMessageToMessage() throws Exception {
    assertThat(
            afterTwo(
                (seen, _) -> {
                  seen.add(NOTE.get());
                  NOTE.set("mine");
                }))
        .containsExactly(null, "mine");
  }

  @Test
  void mutexStaysHeldFromMessageToMessage() throws Exception {
    assertThat(
            afterTwo(
                (held, first) -> {
                  if (first) {
                    Mutex mutex = new Mutex();
                    mutex.lock();
                    held.add(mutex);
                  } else {
                    ((Mutex) held.removeFirst()).unlock();
                    held.add("unlocked");
                  }
                }))
        .containsExactly("unlocked");
  }

  @Test
  void fiberIsResumedFromMessageToMessage() throws Exception {
    assertThat(
            afterTwo(
                (state, first) -> {
                  if (first) {
                    state.add(Fiber.create((_, _) -> "resumed"));
                  } else {
                    state.add(((Fiber<?, ?>) state.removeFirst()).resume(null));
                  }
                }))
        .containsExactly("resumed");
  }

  @Test
  void threadThatAHandlerStartsEndsWithItsRactor() throws Exception {
    List<Object> state =
        afterTwo((threads, first) -> threads.add(RubyThread.start(() -> RubyThread.sleep(LONG))));
    assertThat(state).hasSize(2).noneMatch(thread -> ((RubyThread<?>) thread).isAlive());
  }

  static final class Scribble implements Runnable {
    @Override
    public void run() {
      NOTE.set("scribbled");
    }
  }

  @Test
  void messageThatBringsAThreadLocalMakesTheHandlerKeepItsThread() throws Exception {
    Ractor<Object, Void> ractor =
        Ractor.serve(
            message -> {
              if (message instanceof Runnable task) {
                task.run();
              }
            });
    ractor.send("plain");
    awaitRest(ractor);
    ractor.send(new Scribble());
    until(() -> threadOf(ractor).filter(own -> !own.isLent()).isPresent());
    ractor.finish();
    assertThat(ractor.value()).isNull();
  }

  @Test
  void handlerHasTheContextLoaderOfItsStarter() throws Exception {
    Thread self = Thread.currentThread();
    ClassLoader before = self.getContextClassLoader();
    Ractor<String, List<String>> ractor;
    self.setContextClassLoader(new ClassLoader("starter's", before) {});
    try {
      ractor =
          Ractor.serve(
              new ArrayList<>(),
              (seen, _) -> seen.add(Thread.currentThread().getContextClassLoader().getName()));
    } finally {
      self.setContextClassLoader(before);
    }
    ractor.send("look");
    ractor.finish();
    assertThat(ractor.value()).containsExactly("starter's");
  }

  @Test
  void handlerThatCallsTrustedCodeKeepsItsThread() throws Exception {
    assertThat(afterTwo((_, _) -> LISTENERS.forEach(Runnable::run))).isEmpty();
  }

  @Test
  void handlerThatOnlySetsItsInterruptFlagRestsAndGoesOn() throws Exception {
    Ractor<String, List<Boolean>> ractor =
        Ractor.serve(
            new ArrayList<>(),
            (seen, _) -> {
              seen.add(Thread.currentThread().isInterrupted());
              Thread.currentThread().interrupt();
            });
    ractor.send("one");
    awaitRest(ractor);
    ractor.send("two");
    ractor.send("three");
    ractor.finish();
    assertThat(ractor.value()).containsExactly(false, false, false);
  }

  @Test
  void handlerRestsAgainOnceItsFuturesAreDone() throws Exception {
    Ractor<Port<Integer>, Void> answerer = Ractor.serve(reply -> reply.send(42));
    Port<Integer> answers = new Port<>();
    Ractor<String, Void> asker =
        Ractor.serve(
            _ -> {
              var _ = answerer.<Integer>askAsync(reply -> reply, LONG).thenAccept(answers::trySend);
            });
    for (int i = 0; i < 2; i++) {
      asker.send("ask");
      assertThat(answers.receive()).isEqualTo(42);
      awaitRest(asker);
    }
  }

  @Test
  void traceGivesAHandlerOneLaneAndThenLetsItRest() throws Exception {
    Ractor<Port<Integer>, Void> ractor =
        Ractor.builder().name("traced").serve(reply -> reply.send(1));
    Trace trace;
    try (Recording recording = Recording.start()) {
      for (int i = 0; i < 3; i++) {
        assertThat(ractor.<Integer>ask(reply -> reply, LONG)).isOne();
      }
      trace = recording.trace();
    }
    assertThat(trace.locks())
        .filteredOn(lock -> lock.name().equals("Ractor traced"))
        .singleElement()
        .satisfies(lock -> assertThat(lock.threads()).hasSize(1));
    awaitRest(ractor);
  }

  /** Shuts Rubato down under handlers that no list has. */
  static final class IdleAtShutdown {
    private IdleAtShutdown() {}

    public static void main(String[] args) throws InterruptedException {
      Ractor<String, Void> forgotten = Ractor.serve(_ -> {});
      Ractor<String, Void> monitored = Ractor.serve(_ -> {});
      Port<Exit> exits = new Port<>();
      monitored.monitor(exits);
      Rubato.shutdown(LONG);
      assertThatIllegalStateException().isThrownBy(() -> Ractor.serve(_ -> {}));
      System.out.println(
          exits.receive().reason() + " " + forgotten.trySend("late") + " " + forgotten.isAlive());
    }
  }

  @Test
  void shutdownStopsIdleHandlers() throws Exception {
    assertThat(ChildJvm.run(IdleAtShutdown.class).cleanOutput()).isEqualTo("STOPPED false false");
  }
}
