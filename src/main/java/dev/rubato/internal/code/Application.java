package dev.rubato.internal.code;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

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
 *   <li>the other modules of its build: jars of the same Maven group, or with the same first word
 *       and the same version in their names;
 *   <li>in a fat jar, which is one that holds Rubato too, only the organisations of the body and of
 *       the main class, and packages that are not named after a domain;
 *   <li>the packages that the system property {@value #PACKAGES} lists.
 * </ul>
 *
 * <p>A launcher that loads both Rubato and the application, as that of Spring Boot's executable jar
 * does, is a library wherever it is kept.
 */
public final class Application {
  public static final String PACKAGES = "dev.rubato.applicationPackages";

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

  /** A package in which a body is declared. It holds no class, so that it pins no loader. */
  private record Home(String packageName, Origin origin) {
    static Home of(Class<?> type) {
      return new Home(type.getPackageName(), Origin.of(type));
    }

    boolean isOfLauncher() {
      Class<?> launcher = Platform.launcher();
      return launcher != null
          && origin.isSameAs(Origin.of(launcher))
          && isSameOrganisation(packageName, launcher.getPackageName());
    }

    /** Stands for it in maps, since the first hash of a record costs a cold JVM milliseconds. */
    String key() {
      return origin.root().concat(packageName);
    }
  }

  /** The homes of all bodies so far. */
  private static final Map<String, Home> KNOWN = new ConcurrentHashMap<>();

  private final Collection<Home> homes;
  private final List<String> listed = new ArrayList<>();
  private final Map<String, Boolean> verdicts = new HashMap<>();

  private Application(Collection<Home> homes) {
    this.homes = homes;
    for (String name : System.getProperty(PACKAGES, "").split(",", -1)) {
      listed.add(name.strip() + ".");
    }
  }

  /** The application of the classes that declare a body and the bodies that it wraps. */
  public static Application around(Set<Class<?>> declarers) {
    List<Home> homes = new ArrayList<>();
    for (Class<?> each : declarers) {
      homes.add(Home.of(each));
    }
    return new Application(homes);
  }

  /** Learns of a class that declares a body, whose application is then no library. */
  public static void include(Class<?> declarer) {
    if (!Platform.contains(declarer)) {
      Home home = Home.of(declarer);
      KNOWN.put(home.key(), home);
    }
  }

  /** Whether a class comes from a released jar that is no part of any body's application. */
  public static boolean isLibrary(Class<?> type) {
    return !Platform.contains(type)
        && (Origin.of(type).isPackaged() || Home.of(type).isOfLauncher())
        && !new Application(KNOWN.values()).contains(type);
  }

  public boolean contains(Class<?> type) {
    if (type.isArray() || Platform.contains(type)) {
      return false;
    }
    Home place = Home.of(type);
    for (Home home : homes) {
      if (home.packageName.equals(place.packageName)) {
        return true;
      }
    }
    return listed.stream().anyMatch(type.getName()::startsWith)
        || verdicts.computeIfAbsent(place.key(), _ -> contains(place));
  }

  private boolean contains(Home place) {
    List<String> name = segments(place.packageName);
    Origin origin = place.origin;
    if (origin.isPackaged() && name.stream().anyMatch(RELOCATIONS::contains)) {
      return false;
    }
    if (homes.stream().anyMatch(home -> isSameOrganisation(place.packageName, home.packageName))) {
      return true;
    }
    if (place.isOfLauncher()) {
      return false;
    }
    if (!origin.isPackaged()) {
      return !origin.isGenerated();
    }
    if (origin.isSameAs(Origin.of(Application.class))) {
      String main = origin.manifest().getValue("Main-Class");
      return isDomain(name)
          ? main != null && isSameOrganisation(place.packageName, main)
          : !LIBRARIES.contains(name.getFirst());
    }
    return !isReleased(origin) || homes.stream().anyMatch(home -> isBuiltWith(origin, home));
  }

  private static boolean isBuiltWith(Origin jar, Home home) {
    String group = jar.group();
    return jar.isSameAs(home.origin)
        || (!jar.family().isEmpty() && jar.family().equals(home.origin.family()))
        || (!group.isEmpty()
            && (group.equals(home.origin.group()) || isSameOrganisation(group, home.packageName)));
  }

  /** Whether a jar or module bears the marks of a release: a version, a vendor or a module name. */
  private static boolean isReleased(Origin origin) {
    return origin.isInImage()
        || origin.hasVersion()
        || origin.manifest().keySet().stream()
            .anyMatch(key -> key.toString().matches(RELEASE_MARK));
  }

  /** Takes the names of packages, of classes or of Maven groups. */
  public static boolean isSameOrganisation(String one, String other) {
    return organisation(segments(one)).equals(organisation(segments(other)));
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
