package dev.rubato.internal.weave;

import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Tells, by its binary name, a class that is no part of the application and so is never woven. */
public final class Packages {
  private static final NameSet TEST_TOOLS =
      NameSet.of(
          """
          org.junit.* junit.* org.opentest4j.* org.apiguardian.* org.assertj.* org.hamcrest.*
          com.google.common.truth.* org.testng.* org.mockito.* net.bytebuddy.* org.objenesis.*
          org.jacoco.* com.intellij.rt.* org.jspecify.*
          """);

  private static final NameSet LOGGING =
      NameSet.of(
          """
          org.slf4j.* ch.qos.logback.* org.apache.logging.* org.apache.log4j.*
          org.apache.commons.logging.*
          """);

  private static final Set<String> JDK =
      ModuleLayer.boot().modules().stream()
          .filter(
              module -> module.getName().startsWith("java.") || module.getName().startsWith("jdk."))
          .flatMap(module -> module.getPackages().stream())
          .collect(Collectors.toUnmodifiableSet());

  private static final Pattern LIBRARY =
      Pattern.compile(
          "dev\\.rubato(\\.(error|function|sync|sharing|fiber|ractor|trace|race|internal\\..+))?");

  private Packages() {}

  /** Tells whether the class is the JDK's. */
  public static boolean isJdk(String className) {
    return JDK.contains(packageOf(className));
  }

  /** Tells whether the class is in one of Rubato's own packages. */
  public static boolean isInRubato(String className) {
    return LIBRARY.matcher(packageOf(className)).matches();
  }

  /** Tells whether a class that is not woven is Rubato's own. */
  public static boolean isRubato(String className) {
    return className.startsWith("dev.rubato.");
  }

  /** Tells whether the class checks or observes the application, whose threading is the subject. */
  public static boolean isTool(String className) {
    return isLogging(className) || TEST_TOOLS.contains(className);
  }

  /** Tells whether the class is part of a logging library. */
  public static boolean isLogging(String className) {
    return LOGGING.contains(className);
  }

  private static String packageOf(String className) {
    return className.substring(0, Math.max(0, className.lastIndexOf('.')));
  }
}
