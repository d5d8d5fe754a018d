package dev.rubato.embedding;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.GlobalLock;
import dev.rubato.RubyThread;
import dev.rubato.fiber.Async;
import dev.rubato.fiber.Task;
import dev.rubato.function.Action;
import dev.rubato.ractor.Ractor;
import dev.rubato.ractor.RactorPool;
import dev.rubato.sharing.Trusted;
import dev.rubato.testing.ChildJvm;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExitTest {
  private static final String PATIENT = "-Ddev.rubato.exitTimeout=100000";

  private static ChildJvm run(String scenario, String... flags) throws Exception {
    return ChildJvm.run(
        Program.class, (String.join(" ", flags) + " -Dscenario=" + scenario).split(" "));
  }

  @ParameterizedTest
  @ValueSource(strings = {"return", "thread", "task", "ractor", "job", "call"})
  void jobsRunAndEverythingUnwindsWhoeverExits(String exiter) throws Exception {
    assertThat(run(exiter, PATIENT).cleanOutput().lines())
        .startsWith("job", "stage")
        .filteredOn(line -> !line.equals("sibling"))
        .containsExactlyInAnyOrder("job", "stage", "thread", "task", "plain task", "ractor");
  }

  @Test
  void theSiblingsOfATaskThatExitsUnwind() throws Exception {
    assertThat(run("task", PATIENT).cleanOutput().lines()).contains("sibling");
  }

  @Test
  void theProgramsOwnHooksCanStillUseItsRactors() throws Exception {
    assertThat(run("hooks", PATIENT).cleanOutput().lines()).hasSize(8).containsOnly("served");
  }

  @Test
  void whatDoesNotEndInTimeIsReported() throws Exception {
    ChildJvm jvm = run("stuck", "-Ddev.rubato.exitTimeout=200");
    assertThat(jvm.exitCode()).isZero();
    assertThat(jvm.err())
        .contains("RactorPool[pool-1] has not finished its jobs: 1 that wait")
        .contains("did not unwind", "\"spinner\" is in", "dev.rubato.exitTimeout");
  }

  static final class Program {
    public static void main(String[] args) throws Exception {
      String scenario = System.getProperty("scenario");
      switch (scenario) {
        case "hooks" -> addHooks();
        case "stuck" -> getStuck();
        default -> exitWhileAtWork(scenario);
      }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The stage prints.
    private static void exitWhileAtWork(String exiter) throws Exception {
      Trusted<CountDownLatch> ready = Trusted.of(new CountDownLatch(4));
      RubyThread<Void> thread = RubyThread.start(() -> linger("thread", ready));
      RubyThread.start(() -> Async.run(task -> task.spawn(() -> linger("task", ready))));
      Ractor.spawn(_ -> linger("ractor", ready));
      daemon(() -> Async.run(_ -> linger("plain task", ready)));
      daemon(
          () -> {
            thread.join();
            IO.println("a plain thread took the kill for the end of the work");
          });
      ready.get().await();
      RactorPool later = RactorPool.create(1);
      RactorPool pool = RactorPool.create(1);
      pool.submit(0, _ -> pause())
          .thenCompose(_ -> later.submit(0, _ -> say("job")))
          .thenRun(() -> say("stage"));
      Trusted<Runnable> exit = Trusted.of(() -> System.exit(0));
      switch (exiter) {
        case "thread" -> RubyThread.start(exit.get()::run).join();
        case "task" -> Async.run(task -> exitBesideASibling(task, exit));
        case "call" ->
            RubyThread.start(() -> say("went on after " + GlobalLock.none().call(() -> run(exit))))
                .join();
        case "ractor" -> Ractor.spawn(_ -> exit.get().run()).join();
        case "job" -> RactorPool.create(1).submit(0, _ -> run(exit)).join();
        default -> {}
      }
    }

    private static void exitBesideASibling(Task<?> task, Trusted<Runnable> exit) {
      task.spawn(() -> linger("sibling", Trusted.of(new CountDownLatch(1))));
      run(exit);
    }

    private static int run(Trusted<Runnable> code) {
      code.get().run();
      return 0;
    }

    private static void linger(String name, Trusted<CountDownLatch> ready) throws Exception {
      try {
        ready.get().countDown();
        Thread.sleep(LONG);
      } finally {
        Thread.sleep(SHORT);
        say(name);
      }
    }

    private static int pause() throws InterruptedException {
      Thread.sleep(SHORT.multipliedBy(20));
      return 0;
    }

    private static int say(String text) {
      IO.println(text);
      return 0;
    }

    private static void daemon(Action<?> body) {
      Thread.ofPlatform().daemon().start(unchecked(body));
    }

    private static Runnable unchecked(Action<?> body) {
      return () -> {
        try {
          body.run();
        } catch (Exception e) {
          throw new AssertionError(e);
        }
      };
    }

    /** The JVM starts them in any order, so some come before Rubato's own and some after. */
    private static void addHooks() {
      for (int i = 0; i < 8; i++) {
        Ractor<String, String> echo = Ractor.start(inbox -> inbox.receive());
        long delay = 50L * i;
        Runtime.getRuntime()
            .addShutdownHook(
                new Thread(
                    unchecked(
                        () -> {
                          Thread.sleep(delay);
                          echo.send("served");
                          say(echo.value());
                        })));
      }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // They never complete.
    private static void getStuck() throws InterruptedException {
      Trusted<CountDownLatch> ready = Trusted.of(new CountDownLatch(2));
      RactorPool pool = RactorPool.create(1);
      pool.submit(
          0,
          _ -> {
            linger("job", ready);
            return 0;
          });
      pool.submit(0, _ -> pause());
      GlobalLock.create()
          .start(
              () -> {
                RubyThread.current().setName("spinner");
                for (ready.get().countDown(); ready.get().getCount() >= 0; ) {
                  Thread.onSpinWait();
                }
              });
      ready.get().await();
    }
  }
}
