package dev.rubato.race;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@code TempDir}s of a test. Each keeps its path from one schedule to the next, and is
 * emptied.
 */
final class TempDirectories implements AutoCloseable {
  private final Map<String, Path> paths = new HashMap<>();
  private final List<Path> created = new ArrayList<>();

  /**
   * Returns the directory for a field or parameter, as a {@link Path} or a {@link File}.
   *
   * @param given the one that JUnit made for this test alone, if it did
   */
  synchronized Object get(String name, Class<?> type, @Nullable Object given) throws IOException {
    Path path = paths.get(name);
    if (path == null) {
      path = given instanceof File file ? file.toPath() : (Path) given;
      if (path == null) {
        path = Files.createTempDirectory("junit-");
        created.add(path);
      }
      paths.put(name, path);
    }
    return type == File.class ? path.toFile() : path;
  }

  synchronized void empty() {
    try {
      for (Path path : paths.values()) {
        if (!deleteContents(path)) {
          Files.deleteIfExists(path);
          Files.createDirectory(path);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot empty a @TempDir for the next schedule", e);
    }
  }

  @Override
  public synchronized void close() throws IOException {
    paths.clear();
    for (Path path : created) {
      deleteContents(path);
      Files.deleteIfExists(path);
    }
  }

  /** Returns false if this is no directory. A link is none, so nothing outside is touched. */
  private static boolean deleteContents(Path path) throws IOException {
    if (!Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      return false;
    }
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
      for (Path entry : entries) {
        deleteContents(entry);
        Files.delete(entry);
      }
    }
    return true;
  }
}
