package dev.rubato.internal.code;

import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/**
 * Where a class file is kept. It is asked of the class's loader as a resource, which works in
 * modules that are not open, in nested jars and in the source launcher.
 *
 * @param root the URL of the directory, jar or module; empty for a class generated at run time
 */
public record Origin(String root) {
  private static final String SERVICES = "META-INF/services/";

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

  /** What was read of each jar. Directories change, and are read afresh. */
  private static final Map<String, Attributes> MANIFESTS = new ConcurrentHashMap<>();

  private static final Map<String, String> GROUPS = new ConcurrentHashMap<>();

  public static Origin of(Class<?> type) {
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

  public boolean isGenerated() {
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
    return !family().isEmpty();
  }

  /** The first word and the version in the jar's name, which the modules of a build share. */
  String family() {
    String name =
        root.endsWith(".jar!/") ? root.substring(root.lastIndexOf('/', root.length() - 3) + 1) : "";
    for (int dash = name.indexOf('-'); dash >= 0; dash = name.indexOf('-', dash + 1)) {
      if (Character.isDigit(name.charAt(dash + 1))) {
        return name.substring(0, name.indexOf('-')) + name.substring(dash);
      }
    }
    return "";
  }

  /** The jar's Maven group; empty if it names none, or several. */
  String group() {
    return !isJar() ? "" : GROUPS.computeIfAbsent(root, _ -> readGroup());
  }

  private String readGroup() {
    List<String> groups =
        files("META-INF/maven/").stream()
            .filter(name -> name.endsWith("/pom.properties"))
            .map(name -> name.split("/", -1)[2])
            .distinct()
            .toList();
    return groups.size() == 1 ? groups.getFirst() : "";
  }

  private boolean isJar() {
    return root.startsWith("jar:");
  }

  /** The names of the files in a folder and below it, from the root on. */
  public List<String> files(String folder) {
    try {
      if (isJar() && connect("") instanceof JarURLConnection connection) {
        try (JarFile jar = connection.getJarFile()) {
          return jar.stream()
              .map(JarEntry::getName)
              .filter(name -> name.startsWith(folder) && !name.endsWith("/"))
              .toList();
        }
      }
      Path top = Path.of(URI.create(root));
      try (Stream<Path> files = Files.walk(top.resolve(folder))) {
        return files
            .filter(Files::isRegularFile)
            .map(file -> top.relativize(file).toString().replace('\\', '/'))
            .toList();
      }
    } catch (IOException | RuntimeException unlistable) {
      return List.of();
    }
  }

  /** The services that have files here, or beside the launcher, where a build may move them. */
  public List<String> services() {
    Class<?> launcher = Platform.launcher();
    return (launcher == null ? Stream.of(this) : Stream.of(this, of(launcher)))
        .flatMap(origin -> origin.files(SERVICES).stream())
        .map(file -> file.substring(SERVICES.length()))
        .toList();
  }

  private URLConnection connect(String file) throws IOException {
    URLConnection connection = URI.create(root + file).toURL().openConnection();
    connection.setUseCaches(false); // or the jar would stay open
    return connection;
  }

  /** The main section of the jar's manifest; empty if there is none. */
  Attributes manifest() {
    return MANIFESTS.computeIfAbsent(root, _ -> readManifest());
  }

  private Attributes readManifest() {
    try (InputStream in = connect("META-INF/MANIFEST.MF").getInputStream()) {
      return new Manifest(in).getMainAttributes();
    } catch (IOException | IllegalArgumentException noManifest) {
      return new Attributes();
    }
  }
}
