package dev.rubato.agent;

import dev.rubato.testing.ChildJvm;
import dev.rubato.testing.SlowMachine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** Runs one static method of a test class in a JVM that has the agent. */
final class AgentJvm {
  /** The tests run before the real jar is built. This one has its manifest, and no classes. */
  static final String FLAG = "-javaagent:" + manifestJar();

  /** The property that says how long a scenario spins for another thread to run. */
  static final String PATIENCE = "scenario.patienceNanos";

  private AgentJvm() {}

  /** Returns a flag by which a scenario gives up only on a thread that is not meant to run. */
  static String expecting(boolean rivalRuns) {
    return "-D" + PATIENCE + "=" + (rivalRuns ? Long.MAX_VALUE : 1_000_000_000);
  }

  /** Runs the method with the agent's defaults, and returns its result as text. */
  static String resultOf(Class<?> type, String method) throws Exception {
    return run(type, method, FLAG).cleanOutput();
  }

  static ChildJvm run(Class<?> type, String method, String... flags) throws Exception {
    List<String> all = new ArrayList<>(List.of(flags));
    all.add("-Dscenario.class=" + type.getName());
    all.add("-Dscenario.method=" + method);
    return ChildJvm.run(AgentJvm.Main.class, all.toArray(String[]::new));
  }

  private static Path manifestJar() {
    Manifest manifest = new Manifest();
    Attributes entries = manifest.getMainAttributes();
    entries.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    entries.putValue("Premain-Class", "dev.rubato.internal.weave.agent.Agent");
    entries.putValue("Can-Retransform-Classes", "true");
    try {
      Path jar = Files.createTempFile("agent", ".jar");
      Runtime.getRuntime().addShutdownHook(new Thread(jar.toFile()::delete));
      new JarOutputStream(Files.newOutputStream(jar), manifest).close();
      return jar;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static final class Main {
    public static void main(String[] args) throws Throwable {
      SlowMachine.expectDelays();
      Method scenario =
          Class.forName(System.getProperty("scenario.class"))
              .getDeclaredMethod(System.getProperty("scenario.method"));
      try {
        System.out.println(scenario.invoke(null));
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
    }

    private Main() {}
  }
}
