package dev.rubato.ractor;

import static dev.rubato.ractor.HandlerTest.awaitRest;
import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.RubyThread;
import dev.rubato.fiber.Fiber;
import dev.rubato.internal.engine.life.ManagedThread;
import dev.rubato.sync.Mutex;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Nothing passes from one handler to the next, and each keeps what it has tied to its thread. */
class BorrowedThreadTest {
  private static final ThreadLocal<String> NOTE = new ThreadLocal<>();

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

  /** Sends two messages, with other handlers' work between them, and returns the state. */
  private static List<Object> afterTwo(Ractor.HandlerWith<List<Object>, Boolean> handler)
      throws InterruptedException {
    Ractor<Boolean, List<Object>> ractor = Ractor.serve(new ArrayList<>(), handler);
    ractor.send(true);
    until(() -> ractor.life.first() instanceof ManagedThread own && own.isSleeping());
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
    until(() -> ractor.life.first() instanceof ManagedThread own && !own.isLent());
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
}
