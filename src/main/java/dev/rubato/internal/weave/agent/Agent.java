package dev.rubato.internal.weave.agent;

import java.lang.instrument.Instrumentation;
import org.jspecify.annotations.Nullable;

/** The entry point of {@code -javaagent:rubato.jar}. */
public final class Agent {
  private static boolean installed;

  private Agent() {}

  /** Starts to weave, or ends the JVM if the options make no sense. */
  public static void premain(@Nullable String arguments, Instrumentation instrumentation) {
    Options options;
    try {
      if (installed) {
        throw new IllegalArgumentException(
            "-javaagent names Rubato twice. Remove one, perhaps from JAVA_TOOL_OPTIONS.");
      }
      options = Options.parse(arguments);
    } catch (IllegalArgumentException e) {
      report(String.valueOf(e.getMessage()));
      // The JVM answers an exception from here with a crash dump.
      System.exit(1);
      return;
    }
    installed = true;
    Checkpoints.prepare();
    BlockingCalls.start(options.stress());
    JdkTransformer.install(instrumentation);
    // Transformers that can retransform go last. So JaCoCo sees a class as it is on disk, whichever
    // agent is named first, and its report still matches the class file.
    instrumentation.addTransformer(new ApplicationTransformer(options, instrumentation), true);
  }

  /** Not by a logger, which may be the very class that is being loaded. */
  static void report(String problem) {
    System.err.println("Rubato's agent: " + problem);
  }
}
