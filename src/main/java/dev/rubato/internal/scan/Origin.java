package dev.rubato.internal.scan;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.net.URLConnection;
import java.util.jar.Attributes;
import java.util.jar.Manifest;

/**
 * Where a class file is kept. It is asked of the class's loader as a resource, which works in
 * modules that are not open, in nested jars and in the source launcher.
 *
 * @param root the URL of the directory, jar or module; empty for a class generated at run time
 */
record Origin(String root) {
  /** Holds strings, not Origins, so that a parent loader's classes don't pin Rubato's loader. */
  private static final ClassValue<String> ROOTS =
      new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> type) {
          String resource = resource(type);
          URL url = type.getResource(resource);
          return url == null ? "" : rootOf(url.toString(), resource);
        }
      };

  static Origin of(Class<?> type) {
    return new Origin(ROOTS.get(type));
  }

  static String resource(Class<?> type) {
    return "/" + type.getName().replace('.', '/') + ".class";
  }

  private static String rootOf(String url, String resource) {
    int jarEnd = url.lastIndexOf("!/");
    if (jarEnd >= 0) {
      return url.substring(0, jarEnd + 2);
    }
    // Segments are counted, as the URL may spell the class's name with escapes.
    int end = url.length();
    for (int at = 0; at >= 0 && end > 0; at = resource.indexOf('/', at + 1)) {
      end = url.lastIndexOf('/', end - 1);
    }
    return end < 0 ? url : url.substring(0, end + 1);
  }

  boolean isGenerated() {
    return root.isEmpty();
  }

  boolean isSameAs(Origin other) {
    return !isGenerated() && root.equals(other.root);
  }

  /** Whether this is a jar or a module of a run-time image, rather than loose classes. */
  boolean isPackaged() {
    return root.endsWith(".jar!/") || isInImage();
  }

  boolean isInImage() {
    return root.startsWith("jrt:");
  }

  /** Whether the jar's name has a version in it. */
  boolean hasVersion() {
    return root.matches(".*-\\d[^/]*\\.jar!/");
  }

  /** The main section of the jar's manifest; empty if there is none. */
  Attributes manifest() {
    try {
      URLConnection connection = URI.create(root + "META-INF/MANIFEST.MF").toURL().openConnection();
      connection.setUseCaches(false); // or the jar would stay open
      try (InputStream in = connection.getInputStream()) {
        return new Manifest(in).getMainAttributes();
      }
    } catch (IOException | IllegalArgumentException noManifest) {
      return new Attributes();
    }
  }
}
