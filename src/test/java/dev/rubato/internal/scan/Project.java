package dev.rubato.internal.scan;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;

/** Compiles modules into directories and jars, and runs their code in a loader of its own. */
final class Project implements AutoCloseable {
  private final Path root;
  private final List<Path> classPath = new ArrayList<>();
  private URLClassLoader loader;

  Project(Path root) {
    this.root = root;
  }

  /**
   * Adds a module, as a jar if its name says so.
   *
   * @param files each file's name, followed by its text
   */
  Project add(String name, String... files) throws IOException {
    Path classes = root.resolve(name + ".d");
    String earlier =
        classPath.stream().map(it -> File.pathSeparator + it).collect(Collectors.joining());
    List<String> javac =
        new ArrayList<>(
            List.of(
                "-g",
                "-proc:none",
                "-d",
                classes.toString(),
                "-cp",
                System.getProperty("java.class.path") + earlier));
    for (int i = 0; i < files.length; i += 2) {
      Path file = classes.resolve(files[i]);
      Files.createDirectories(file.getParent());
      Files.writeString(file, files[i + 1]);
      if (files[i].endsWith(".java")) {
        javac.add(file.toString());
      }
    }
    run("javac", javac.toArray(String[]::new));
    if (name.endsWith(".jar")) {
      run("jar", "-c", "-f", root.resolve(name).toString(), "-C", classes.toString(), ".");
    }
    classPath.add(name.endsWith(".jar") ? root.resolve(name) : classes);
    return this;
  }

  private static void run(String tool, String... arguments) {
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output, true);
    int status = ToolProvider.findFirst(tool).orElseThrow().run(writer, writer, arguments);
    assertThat(status).as("%s printed:%n%s", tool, output).isZero();
  }

  Class<?> load(String className) throws Exception {
    if (loader == null) {
      List<URL> urls = new ArrayList<>();
      for (Path entry : classPath) {
        urls.add(entry.toUri().toURL());
      }
      loader = new URLClassLoader(urls.toArray(URL[]::new), Project.class.getClassLoader());
    }
    return loader.loadClass(className);
  }

  /** What a static method returns, or else the message of what it throws. */
  String call(String className, String method) throws Exception {
    try {
      return String.valueOf(load(className).getMethod(method).invoke(null));
    } catch (InvocationTargetException e) {
      return e.getCause().getMessage();
    }
  }

  @Override
  public void close() throws IOException {
    if (loader != null) {
      loader.close();
    }
  }
}
