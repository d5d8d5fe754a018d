package dev.rubato.examples.servers;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * One of these programs, running in a JVM of its own and set by flags alone. Closing it kills it.
 */
final class Child implements AutoCloseable {
  private final Process process;
  private final BufferedReader output;

  Child(Class<?> program, String... flags) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath = System.getProperty("java.class.path");
    List<String> command = new ArrayList<>(List.of(java, "-cp", classPath, program.getName()));
    command.addAll(List.of(flags));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().keySet().removeAll(Flags.VARIABLES.values());
    process = builder.start();
    output = process.inputReader();
  }

  /** Returns what follows the text in the next line of output that has it. */
  String await(String text) throws IOException {
    StringBuilder skipped = new StringBuilder();
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.contains(text)) {
        return line.substring(line.indexOf(text) + text.length());
      }
      skipped.append('\n').append(line);
    }
    throw new IOException("the program ended without printing '" + text + "':" + skipped);
  }

  int awaitPort() throws IOException {
    return Integer.parseInt(await("http://localhost:"));
  }

  /** Sends SIGTERM. */
  void terminate() {
    process.toHandle().destroy();
  }

  void awaitExit() throws InterruptedException {
    process.waitFor();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
