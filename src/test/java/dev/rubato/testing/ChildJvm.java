package dev.rubato.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What a fresh JVM printed, for behaviour that depends on flags or on being first. */
public record ChildJvm(int exitCode, String out, String err) {
  private static final long DEADLINE_SECONDS = 110;

  /** Runs a main class from the test class path. */
  public static ChildJvm run(Class<?> main, String... jvmFlags)
      throws IOException, InterruptedException {
    List<String> arguments = new ArrayList<>(List.of(jvmFlags));
    arguments.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    return java(arguments);
  }

  /** Runs {@code java} with these arguments, and with as many processors as this JVM has. */
  public static ChildJvm java(List<String> arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(arguments);
    command.addFirst("-XX:ActiveProcessorCount=" + Runtime.getRuntime().availableProcessors());
    command.addFirst(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    Path out = Files.createTempFile("child", ".out");
    Path err = Files.createTempFile("child", ".err");
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      boolean ended = process.waitFor(DEADLINE_SECONDS, TimeUnit.SECONDS);
      String printed = Files.readString(out);
      String errors = Files.readString(err);
      assertThat(ended).as("the JVM ended; it printed:%n%s%s", printed, errors).isTrue();
      return new ChildJvm(process.exitValue(), printed, errors);
    } finally {
      process.destroyForcibly();
      Files.delete(out);
      Files.delete(err);
    }
  }

  /** Asserts a clean exit with nothing on standard error, and returns standard output. */
  public String cleanOutput() {
    assertThat(err).as("standard error").isEmpty();
    assertThat(exitCode).as("exit code; it printed:%n%s", out).isZero();
    return out.strip();
  }
}
