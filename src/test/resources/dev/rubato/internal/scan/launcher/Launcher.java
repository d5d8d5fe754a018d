package org.launch;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;

/** Takes a class path and the name of a main class, and runs that in a loader of its own. */
public final class Launcher extends URLClassLoader {
  private Launcher() {
    super(new URL[0]);
  }

  public static void main(String[] args) throws Exception {
    Launcher loader = new Launcher();
    for (String entry : args[0].split(File.pathSeparator)) {
      loader.addURL(Path.of(entry).toUri().toURL());
    }
    Thread.currentThread().setContextClassLoader(loader);
    loader.loadClass(args[1]).getMethod("main", String[].class).invoke(null, (Object) args);
  }
}
