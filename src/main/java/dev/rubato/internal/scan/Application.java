package dev.rubato.internal.scan;

import dev.rubato.internal.copy.TypeRules;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.jar.Attributes;
import org.jspecify.annotations.Nullable;

/**
 * Tells the application's own classes from the JDK's, Rubato's and those of libraries, which keep
 * their own static state safe and are no more looked into than a C extension is in Ruby.
 *
 * <p>Seen from the class that declares a body, the application is:
 *
 * <ul>
 *   <li>every class of the same organisation, such as {@code com.acme}, wherever it is kept;
 *   <li>every class in a directory or compiled by the source launcher;
 *   <li>the body's own jar or module, and every jar that does not bear the marks of a release;
 *   <li>in a fat jar, which is one that holds Rubato too, only the organisations of the body and of
 *       the main class, and packages that are not named after a domain;
 *   <li>the packages that the system property {@value #PACKAGES} lists.
 * </ul>
 */
final class Application {
  static final String PACKAGES = "dev.rubato.applicationPackages";

  private static final Set<String> DOMAINS = Set.of("com", "org", "net", "dev", "edu", "gov");

  /** Second segments that many organisations have in common, as in {@code io.github.name}. */
  private static final Set<String> UMBRELLAS =
      Set.of("github", "gitlab", "apache", "eclipse", "google", "co", "com", "org", "ac", "gov");

  /** First segments of widely used libraries that are not named after a domain. */
  private static final Set<String> LIBRARIES =
      Set.of(
          "akka",
          "clojure",
          "feign",
          "groovy",
          "jakarta",
          "javassist",
          "javax",
          "junit",
          "kafka",
          "kotlin",
          "kotlinx",
          "liquibase",
          "okhttp3",
          "okio",
          "oracle",
          "picocli",
          "reactor",
          "redis",
          "retrofit2",
          "scala",
          "software",
          "tools");

  /** Segments under which builds put their private copies of libraries. */
  private static final Set<String> RELOCATIONS = Set.of("shaded", "repackaged", "thirdparty");

  private static final String RELEASE_MARK =
      "(Implementation|Specification|Bundle|Automatic-Module)-.*";

  private final Set<Class<?>> homes;
  private final List<String> listed = new ArrayList<>();
  private final Map<String, Attributes> manifests = new HashMap<>();

  /** The application of the classes that declare a body and the bodies that it wraps. */
  Application(Set<Class<?>> homes) {
    this.homes = homes;
    for (String name : System.getProperty(PACKAGES, "").split(",", -1)) {
      listed.add(name.strip() + ".");
    }
  }

  /** Whether a class belongs to the JDK or to Rubato. */
  static boolean isPlatform(Class<?> type) {
    return isJdk(type) || TypeRules.isOurs(type);
  }

  static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    String module = type.getModule().getName();
    return loader == null
        || loader == ClassLoader.getPlatformClassLoader()
        || (module != null && module.startsWith("jdk."))
        || Proxy.isProxyClass(type);
  }

  boolean contains(Class<?> type) {
    return !type.isArray()
        && !isPlatform(type)
        && (homes.stream().anyMatch(home -> belongTogether(type, home))
            || listed.stream().anyMatch(type.getName()::startsWith));
  }

  private boolean belongTogether(Class<?> type, Class<?> home) {
    if (type.getPackageName().equals(home.getPackageName())) {
      return true;
    }
    List<String> name = segments(type.getPackageName());
    Origin origin = Origin.of(type);
    if (origin.isPackaged() && name.stream().anyMatch(RELOCATIONS::contains)) {
      return false;
    }
    if (isSameOrganisation(name, home.getName())) {
      return true;
    }
    if (!origin.isPackaged()) {
      return !origin.isGenerated();
    }
    if (origin.isSameAs(Origin.of(Application.class))) {
      return isDomain(name)
          ? isSameOrganisation(name, manifest(origin).getValue("Main-Class"))
          : !LIBRARIES.contains(name.getFirst());
    }
    return origin.isSameAs(Origin.of(home)) || !isReleased(origin);
  }

  /** Whether a jar or module bears the marks of a release: a version, a vendor or a module name. */
  private boolean isReleased(Origin origin) {
    return origin.isInImage()
        || origin.hasVersion()
        || manifest(origin).keySet().stream().anyMatch(key -> key.toString().matches(RELEASE_MARK));
  }

  private Attributes manifest(Origin origin) {
    return manifests.computeIfAbsent(origin.root(), _ -> origin.manifest());
  }

  private static boolean isSameOrganisation(List<String> name, @Nullable String className) {
    if (className == null) {
      return false;
    }
    String other = className.substring(0, Math.max(0, className.lastIndexOf('.')));
    return organisation(name).equals(organisation(segments(other)));
  }

  private static List<String> organisation(List<String> name) {
    if (!isDomain(name)) {
      return name.subList(0, 1);
    }
    return name.subList(0, name.size() > 2 && UMBRELLAS.contains(name.get(1)) ? 3 : 2);
  }

  private static boolean isDomain(List<String> name) {
    return name.size() > 1 && (name.getFirst().length() == 2 || DOMAINS.contains(name.getFirst()));
  }

  private static List<String> segments(String packageName) {
    return List.of(packageName.split("\\.", -1));
  }
}
