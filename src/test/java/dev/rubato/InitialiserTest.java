package dev.rubato;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.error.DeadlockException;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Fiber;
import dev.rubato.fiber.Generator;
import dev.rubato.function.Action;
import dev.rubato.ractor.Port;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.RactorPool;
import dev.rubato.testing.Caller;
import dev.rubato.testing.Warnings;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Class initialisers and loaders, each in a fresh copy of {@link Subject}. */
public class InitialiserTest {
  public static final CountDownLatch RELEASE = new CountDownLatch(1);

  /** Does what its loader's name says. Its lambdas need the class; those of the test do not. */
  public static final class Subject {
    public static final Object VALUE = compute(Subject.class.getClassLoader().getName());

    private static Object compute(String use) {
      try {
        return switch (use) {
          case "fiber" -> Fiber.create((_, _) -> 1).resume(null);
          case "generator" -> Generator.of(out -> out.yield(1)).next();
          case "async" -> Async.call(_ -> 1);
          case "lock.call" -> GlobalLock.create().call(() -> 1);
          case "thread" -> RubyThread.start(() -> 1).value();
          case "ractor" -> Ractor.start(_ -> 1).value();
          case "ask" -> Ractor.spawn(inbox -> inbox.receive()).ask(reply -> reply, LONG);
          case "port" -> hearFromARactor();
          case "map", "future", "close" -> useAPool(use);
          case "stream" -> Generator.of(out -> out.yield(1)).stream().findFirst().orElseThrow();
          case "started" -> Ractor.start(_ -> 1);
          case "started thread" -> RubyThread.start(() -> 1);
          case "latch" -> RubyThread.start(() -> 1).name() + awaitRelease();
          default -> elsewhere(use);
        };
      } catch (RuntimeException e) {
        throw e;
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    }

    private static Object hearFromARactor() throws InterruptedException {
      Port<Integer> port = new Port<>();
      Ractor.spawn(_ -> port.send(1));
      return port.receive();
    }

    private static Object useAPool(String use) throws Exception {
      try (RactorPool pool = RactorPool.create(1)) {
        if (use.equals("map")) {
          return pool.map(List.of(1), n -> n);
        }
        Future<Integer> future = pool.submit(1, n -> n);
        return use.equals("future") ? future.get() : future;
      }
    }

    private Subject() {}
  }

  public static String awaitRelease() throws InterruptedException {
    RELEASE.await();
    return "released";
  }

  public static Object elsewhere(String use) throws Exception {
    return switch (use) {
      case "without" -> GlobalLock.without(InitialiserTest::slowly);
      case "sleep" -> {
        RubyThread.sleep(SHORT.multipliedBy(10));
        yield 1;
      }
      case "other fiber" -> Fiber.create((_, _) -> 1).resume(null);
      case "other async" -> Async.call(task -> task.async(_ -> slowly()).value());
      case "other ractor" -> Ractor.start(_ -> slowly()).value();
      case "other map" -> POOL.map(List.of(1), _ -> slowly()).getFirst();
      case "other future" -> POOL.submit(1, _ -> slowly()).join();
      case "other timed future" -> POOL.submit(1, _ -> slowly()).get(1, TimeUnit.HOURS);
      case "other stage" -> POOL.submit(1, _ -> slowly()).thenApply(n -> n).join();
      default -> throw new IllegalArgumentException(use);
    };
  }

  private static final RactorPool POOL = RactorPool.create(1);

  private static int slowly() throws InterruptedException {
    Thread.sleep(SHORT.multipliedBy(5));
    return 1;
  }

  private static Callable<Object> subject(String use) {
    ClassLoader loader =
        new ClassLoader(use, InitialiserTest.class.getClassLoader()) {
          @Override
          protected synchronized Class<?> loadClass(String name, boolean resolve)
              throws ClassNotFoundException {
            if (!name.equals(Subject.class.getName()) || findLoadedClass(name) != null) {
              return super.loadClass(name, resolve);
            }
            try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
              byte[] code = in.readAllBytes();
              return defineClass(name, code, 0, code.length);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          }
        };
    return () -> Class.forName(Subject.class.getName(), true, loader).getField("VALUE").get(null);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "fiber",
        "generator",
        "async",
        "lock.call",
        "thread",
        "ractor",
        "ask",
        "port",
        "map",
        "future",
        "close"
      })
  void waitingForALambdaOfTheSameClassThrows(String use) {
    Thread.UncaughtExceptionHandler before = Thread.getDefaultUncaughtExceptionHandler();
    Thread.setDefaultUncaughtExceptionHandler((_, _) -> {}); // The lambdas find a broken class.
    try {
      for (Caller caller : List.of(Caller.PLATFORM_THREAD, Caller.RUBY_THREAD)) {
        assertThatThrownBy(() -> caller.run(subject(use)::call))
            .isInstanceOf(ExceptionInInitializerError.class)
            .cause()
            .isInstanceOf(DeadlockException.class)
            .hasMessageContainingAll("class initialiser", "Subject", "another class");
      }
    } finally {
      Thread.setDefaultUncaughtExceptionHandler(before);
    }
  }

  @ParameterizedTest
  @EnumSource
  void whatAnInitialiserStartsAndDoesNotWaitForRunsAfterIt(Caller caller) throws Exception {
    assertThat(((Ractor<?, ?>) caller.start(subject("started")).get()).value()).isEqualTo(1);
    assertThat(((RubyThread<?>) caller.start(subject("started thread")).get()).value())
        .isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "stream",
        "without",
        "sleep",
        "other fiber",
        "other ractor",
        "other map",
        "other future",
        "other timed future"
      })
  void aSecondThreadOfTheLockCanWaitForTheClass(String use) throws Exception {
    Callable<Object> value = subject(use);
    GlobalLock lock = GlobalLock.create(LONG);
    assertThat(RubyThread.values(lock.call(() -> List.of(lock.start(value), lock.start(value)))))
        .containsExactly(1, 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"other async", "other stage", "other fiber", "without"})
  void codeOfAnotherClassRunsFromEveryKindOfThread(String use) throws Exception {
    for (Caller caller : Caller.values()) {
      assertThat(caller.start(subject(use)).get()).isEqualTo(1);
    }
    assertThat(Async.<Object, Exception>call(_ -> subject(use).call())).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({"false, without", "true, without", "false, sleep", "true, sleep"})
  void aLoaderCanWaitWhileAnotherThreadNeedsIt(boolean calledDirectly, String use)
      throws Exception {
    ClassLoader slow =
        new ClassLoader() {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            try {
              name += elsewhere(use);
            } catch (Exception e) {
              throw new AssertionError(e);
            }
            throw new ClassNotFoundException(name);
          }
        };
    Action<?> byName = () -> Class.forName("a.Plugin", false, slow);
    Action<?> first = calledDirectly ? () -> slow.loadClass("a.Plugin") : byName;
    GlobalLock lock = GlobalLock.create(LONG);
    RubyThread.values(
        lock.call(
            () -> List.of(lock.start(() -> misses(first)), lock.start(() -> misses(byName)))));
  }

  private static void misses(Action<?> load) {
    assertThatThrownBy(load::run).hasMessage("a.Plugin1");
  }

  @Test
  void aWaitInJdkCodeWhileLambdasAreHeldBackIsReported() throws Exception {
    try (Warnings warnings = new Warnings()) {
      Future<Object> value = Caller.PLATFORM_THREAD.start(subject("latch"));
      assertThat(warnings.about("class initialiser of")).contains("Subject", "awaitRelease");
      RELEASE.countDown();
      assertThat(value.get()).asString().endsWith("released");
    }
  }
}
