package dev.rubato.embedding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rubato.Rubato;
import dev.rubato.testing.ChildJvm;
import dev.rubato.testing.SlowMachine;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class UnloadTest {
  /** Deploys Rubato and an application in a class loader of their own, as a server does. */
  static final class Server {
    public static void main(String[] args) throws Exception {
      SlowMachine.expectDelays();
      for (Thread.Builder kind : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
        try (ExecutorService requests = Executors.newSingleThreadExecutor(kind.factory())) {
          WeakReference<ClassLoader> loader = deployAndUndeploy(requests);
          System.out.println("threads left: " + rubatoThreads());
          long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(15);
          while (!loader.refersTo(null) && System.nanoTime() - deadline < 0) {
            System.gc();
            Thread.sleep(10);
          }
          System.out.println("collected: " + loader.refersTo(null));
        }
      }
    }

    private static WeakReference<ClassLoader> deployAndUndeploy(ExecutorService requests)
        throws Exception {
      URL[] path = {locationOf(Rubato.class), locationOf(Server.class)};
      try (URLClassLoader loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
        Object application =
            loader.loadClass(Application.class.getName()).getConstructor().newInstance();
        System.out.println(requests.submit(() -> serve(loader, (Callable<?>) application)).get());
        ((AutoCloseable) application).close();
        return new WeakReference<>(loader);
      }
    }

    private static Object serve(ClassLoader loader, Callable<?> request) throws Exception {
      Thread.currentThread().setContextClassLoader(loader);
      try {
        return request.call();
      } finally {
        Thread.currentThread().setContextClassLoader(null);
      }
    }

    private static URL locationOf(Class<?> type) {
      return type.getProtectionDomain().getCodeSource().getLocation();
    }

    /** The explorer's and the reporter's threads end by themselves, a moment after their work. */
    private static List<String> rubatoThreads() {
      return Thread.getAllStackTraces().keySet().stream()
          .map(Thread::getName)
          .filter(name -> name.matches("rubato-(?!explorer|report).*"))
          .toList();
    }
  }

  @Test
  void aServerCanUnloadAnApplicationThatUsedEveryFeatureAndThenDeployItAgain() throws Exception {
    String once =
        """
        [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, true, false]
        threads left: []
        collected: true
        """;

    assertThat(ChildJvm.run(Server.class).cleanOutput()).isEqualTo(once.repeat(2).strip());
  }
}
