package dev.rubato.embedding;

import static dev.rubato.testing.Waits.LONG;
import static dev.rubato.testing.Waits.SHORT;
import static dev.rubato.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.GlobalLock;
import dev.rubato.Rubato;
import dev.rubato.RubyThread;
import dev.rubato.fiber.Async;
import dev.rubato.ractor.Ractor;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** A carrier that waited for a class loader's monitor could keep a lock from its next owner. */
class CarrierLoadsTest {
  @Test
  void carrierLoadsNoClassBetweenTurns() throws Exception {
    List<String> loaded = new CopyOnWriteArrayList<>();
    URL[] path = {locationOf(Rubato.class), locationOf(Program.class)};
    try (URLClassLoader loader =
        new URLClassLoader(path, ClassLoader.getPlatformClassLoader()) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (Thread.currentThread().getName().startsWith("rubato-carrier")) {
              loaded.add(name);
            }
            return name.startsWith("dev.rubato.")
                ? super.findClass(name)
                : Program.class.getClassLoader().loadClass(name);
          }
        }) {
      ((Callable<?>) loader.loadClass(Program.class.getName()).getConstructor().newInstance())
          .call();
    }
    assertThat(loaded).isEmpty();
  }

  private static URL locationOf(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation();
  }

  /** Blocks on a monitor within a call, and then switches in each other way. */
  public static final class Program implements Callable<Void> {
    @Override
    public Void call() throws Exception {
      AtomicReference<Thread> blocked = new AtomicReference<>();
      RubyThread<Void> caller;
      synchronized (this) {
        caller = RubyThread.start(() -> GlobalLock.create().run(() -> enter(blocked)));
        until(() -> blocked.get() != null && blocked.get().getState() == Thread.State.BLOCKED);
      }
      caller.join();
      RubyThread.start(() -> Async.run(task -> task.spawn(() -> RubyThread.sleep(SHORT)))).join();
      Ractor.start(_ -> 1).join();
      Ractor<Integer, Void> handler = Ractor.serve(_ -> RubyThread.sleep(SHORT));
      handler.send(1);
      handler.finish();
      handler.join();
      Rubato.shutdown(LONG);
      return null;
    }

    private void enter(AtomicReference<Thread> blocked) {
      blocked.set(Thread.currentThread());
      synchronized (this) {
        blocked.set(null);
      }
    }
  }
}
