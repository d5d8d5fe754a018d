package dev.rubato.ractor;

import static dev.rubato.ractor.Fixtures.quiet;
import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.RubyThread;
import dev.rubato.fiber.Async;
import dev.rubato.sync.ThreadQueue;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DumpTest {
  private final List<Ractor<?, ?>> started = new ArrayList<>();

  private Ractor<Object, Void> spawn(RactorBuilder builder, Ractor.Block<Object> body) {
    Ractor<Object, Void> ractor = builder.spawn(body);
    started.add(ractor);
    return ractor;
  }

  private static RactorBuilder named(String name) {
    return quiet().name(name);
  }

  private static String awaitDumpWith(String... lines) {
    until(() -> List.of(lines).stream().allMatch(Ractor.dump()::contains));
    return Ractor.dump();
  }

  @AfterEach
  void stopAll() {
    started.forEach(Ractor::stop);
  }

  @Test
  void namesTheRactorThatEachWaitsFor() throws Exception {
    Ractor<Object, Void> slow =
        named("slow").inboxCapacity(1).serve(_ -> Thread.sleep(LONG.toMillis()));
    started.add(slow);
    slow.send("taken");
    slow.send("unread");
    Ractor<Object, Void> deaf = spawn(named("deaf"), inbox -> inbox.forEach(_ -> {}));
    spawn(named("sender"), _ -> slow.send("more"));
    spawn(named("joiner"), _ -> slow.join());
    spawn(named("asker"), _ -> deaf.ask(reply -> reply, LONG));
    String dump =
        awaitDumpWith(
            "Ractor[slow], 1 unread\n  \"slow\" waits in Java code",
            "\"deaf\" waits for a message in its inbox",
            "\"sender\" waits for room in the inbox of Ractor[slow]",
            "\"joiner\" waits for the end of Ractor[slow]",
            "\"asker\" waits for an item in an empty Port, or the end of Ractor[deaf]");
    assertThat(dump).contains("Thread.sleep", "DumpTest.java").doesNotContain("rubato.internal");
  }

  @Test
  void showsThreadsTasksBackOffAndTheCaller() throws Exception {
    spawn(
        named("busy"),
        _ -> {
          RubyThread.start(() -> new ThreadQueue<String>().pop()).setName("helper");
          Async.run(task -> task.spawn(() -> RubyThread.sleep(LONG)));
        });
    spawn(
        named("failing").restartOnFailure(1).backoff(LONG, LONG),
        _ -> {
          throw new IllegalStateException();
        });
    started.add(Ractor.serve(_ -> {}));
    awaitDumpWith(
        "\"helper\" waits for an item in an empty ThreadQueue",
        "\"busy\" waits for its scheduled fibers",
        "a task waits for a wakeup",
        "\"failing\" waits to start or restart",
        "more without a thread");
    assertThat(named("caller").start(_ -> Ractor.dump()).value()).contains("\"caller\" runs");
  }
}
