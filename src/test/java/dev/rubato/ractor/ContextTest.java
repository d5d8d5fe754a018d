package dev.rubato.ractor;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.GlobalLock;
import dev.rubato.error.IsolationException;
import dev.rubato.error.RactorFailedException;
import dev.rubato.fiber.Async;
import dev.rubato.function.ContextPropagator;
import dev.rubato.testing.ChildJvm;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Providers are found once in a JVM, so each test has its own. */
class ContextTest {
  private static final ThreadLocal<Object> NOTE = new ThreadLocal<>();

  record Look(Port<String> reply) {}

  /** Passes on whatever the thread has noted. */
  public static final class Notes implements ContextPropagator<Object> {
    @Override
    public Object capture() {
      return NOTE.get();
    }

    @Override
    public AutoCloseable install(Object snapshot) {
      if (snapshot.equals("bad")) {
        throw new IllegalStateException("cannot install");
      }
      Object before = NOTE.get();
      NOTE.set(snapshot);
      return () -> NOTE.set(before);
    }
  }

  @TempDir Path classes;

  private ChildJvm runWith(String provider) throws Exception {
    Path services = Files.createDirectories(classes.resolve("META-INF/services"));
    Files.writeString(services.resolve(ContextPropagator.class.getName()), provider);
    String path = classes + File.pathSeparator + System.getProperty("java.class.path");
    return ChildJvm.java(List.of("-cp", path, Program.class.getName()));
  }

  @Test
  void contextFollowsTheWorkAndNothingStaysBehind() throws Exception {
    assertThat(runWith(Notes.class.getName()).cleanOutput()).isEqualTo("done");
  }

  @Test
  void providerThatIsMissingIsNamed() throws Exception {
    assertThat(runWith("no.such.Provider").err())
        .contains("ServiceConfigurationError", "no.such.Provider");
  }

  private static String note() {
    return String.valueOf(NOTE.get());
  }

  static final class Program {
    private static final RactorPool POOL = RactorPool.create(1);

    public static void main(String[] arguments) throws Exception {
      followsJobsTasksAndCalls();
      followsAnAskUntilTheNextReceive();
      leavesABorrowedThreadAfterEachMessage();
      isInTheReportOfAFailure();
      comesBackIntoTheStages();
      stageFindsNothingThatAnotherHasLeft();
      staysOffAPlainThread();
      crossesAsAMessageDoes();
      failedInstallIsReportedAndLosesNoWork();
      System.out.println("done");
    }

    private static void followsJobsTasksAndCalls() throws Exception {
      NOTE.set("a");
      assertThat(POOL.submit(0, _ -> note()).get()).isEqualTo("a");
      assertThat(POOL.map(List.of(1, 2), n -> note() + n)).containsExactly("a1", "a2");
      assertThat(GlobalLock.create().call(ContextTest::note)).isEqualTo("a");
      String ofTasks =
          Async.call(
              task -> {
                String ofRoot = note();
                NOTE.set("b");
                return ofRoot + task.async(_ -> note()).value();
              });
      assertThat(ofTasks + note()).isEqualTo("aba");
      NOTE.remove();
      assertThat(POOL.submit(0, _ -> note()).get()).isEqualTo("null");
    }

    private static void followsAnAskUntilTheNextReceive() throws Exception {
      Ractor<Look, Void> last =
          Ractor.spawn(
              inbox -> {
                NOTE.set("own");
                Port<Look> other = new Port<>();
                while (true) {
                  Look look = Ractor.select(other, inbox).valueOf(inbox);
                  look.reply().send(note());
                }
              });
      // It never looks at the context, and yet passes it on.
      Ractor<Look, Void> relay =
          Ractor.spawn(
              inbox -> {
                for (Look look : inbox) {
                  look.reply().send(last.<String>ask(Look::new, LONG) + last.ask(Look::new, LONG));
                }
              });
      NOTE.set("a");
      assertThat(relay.<String>ask(Look::new, LONG)).isEqualTo("aa");
      assertThat(relay.<String>askAsync(Look::new, LONG).get()).isEqualTo("aa");
      Port<String> replies = new Port<>();
      relay.send(new Look(replies));
      assertThat(replies.receive()).isEqualTo("ownown");
      NOTE.remove();
    }

    private static void leavesABorrowedThreadAfterEachMessage() throws Exception {
      Ractor<Look, Void> last = Ractor.serve(look -> look.reply().send(note()));
      Ractor<Look, Void> relay = Ractor.serve(look -> look.reply().send(last.ask(Look::new, LONG)));
      Port<String> replies = new Port<>();
      for (Ractor<Look, Void> handler : List.of(last, relay)) {
        NOTE.set("a");
        CompletableFuture<String> reply = handler.askAsync(Look::new, LONG);
        handler.send(new Look(replies));
        assertThat(reply.get() + replies.receive()).isEqualTo("anull");
      }
      NOTE.remove();
    }

    private static void isInTheReportOfAFailure() {
      var notes = new ConcurrentLinkedQueue<String>();
      Thread.setDefaultUncaughtExceptionHandler((_, _) -> notes.add(note()));
      Ractor<Look, Void> broken =
          Ractor.serve(
              _ -> {
                throw new IllegalStateException();
              });
      NOTE.set("a");
      assertThatThrownBy(() -> broken.<String>ask(Look::new, LONG))
          .isInstanceOf(RactorFailedException.class);
      NOTE.remove();
      Thread.setDefaultUncaughtExceptionHandler(null);
      assertThat(notes).containsExactly("a");
    }

    private static void comesBackIntoTheStages() throws Exception {
      CountDownLatch attached = new CountDownLatch(1);
      Ractor<Look, Void> once =
          Ractor.spawn(
              inbox -> {
                attached.await();
                inbox.receive().reply().send("");
              });
      NOTE.set("a");
      List<CompletableFuture<?>> futures =
          List.of(
              POOL.submit(attached, latch -> latch.await(1, TimeUnit.HOURS)),
              once.askAsync(Look::new, LONG),
              once.askAsync(Look::new, LONG));
      NOTE.remove();
      List<CompletableFuture<String>> stages =
          futures.stream().map(future -> future.handle((_, _) -> note())).toList();
      attached.countDown();
      until(() -> stages.stream().allMatch(CompletableFuture::isDone));
      assertThat(stages).map(CompletableFuture::join).containsOnly("a");
    }

    private static void stageFindsNothingThatAnotherHasLeft() throws Exception {
      Port<Look> port = new Port<>();
      List<Object> seen = new ArrayList<>();
      try (GlobalLock lock = GlobalLock.create(LONG)) {
        lock.run(
            () -> {
              for (int i = 0; i < 3; i++) {
                var _ =
                    port.askAsync(Look::new, LONG)
                        .thenRun(
                            () -> {
                              seen.add(note());
                              NOTE.set("left");
                            });
                port.receive().reply().send("");
              }
            });
      }
      assertThat(seen).containsExactly("null", "null", "null");
    }

    private static void staysOffAPlainThread() throws Exception {
      Port<Look> port = new Port<>();
      NOTE.set("a");
      CompletableFuture<String> reply = port.askAsync(Look::new, LONG);
      NOTE.remove();
      port.receive().reply().send(note());
      assertThat(reply.get()).isEqualTo("null");
    }

    private static int count;

    private static final class Counter implements IntSupplier {
      @Override
      public int getAsInt() {
        return ++count;
      }
    }

    private static void crossesAsAMessageDoes() throws Exception {
      int[] sum = {10};
      NOTE.set(sum);
      assertThat(POOL.map(List.of(1, 2), n -> ((int[]) NOTE.get())[0] += n))
          .containsExactly(11, 12);
      assertThat(sum).containsExactly(10);

      NOTE.set(Thread.currentThread());
      assertThatThrownBy(() -> POOL.submit(0, n -> n))
          .isInstanceOf(IsolationException.class)
          .hasMessageContainingAll(Notes.class.getName(), "Thread");
      assertThatThrownBy(() -> Ractor.main().askAsync(Look::new, LONG))
          .isInstanceOf(IsolationException.class);

      NOTE.set(new Counter());
      assertThatThrownBy(() -> POOL.submit(0, _ -> ((IntSupplier) NOTE.get()).getAsInt()))
          .isInstanceOf(IsolationException.class)
          .hasMessageContaining("count");
      NOTE.remove();
    }

    private static void failedInstallIsReportedAndLosesNoWork() throws Exception {
      var reports = new ConcurrentLinkedQueue<Throwable>();
      Thread.setDefaultUncaughtExceptionHandler((_, failure) -> reports.add(failure));
      NOTE.set("bad");
      String seen = POOL.submit(0, _ -> note()).get();
      Thread.setDefaultUncaughtExceptionHandler(null);
      assertThat(seen).isEqualTo("null");
      assertThat(reports).map(Throwable::getMessage).containsOnly("cannot install");
    }
  }
}
