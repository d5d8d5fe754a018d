package dev.rubato.internal.weave.agent;

import dev.rubato.internal.weave.Packages;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What follows {@code -javaagent:rubato.jar=}.
 *
 * @param stress switch between accesses of fields, and at every file and DNS call
 * @param included the packages and classes to weave; empty for all
 * @param excluded the packages and classes to leave alone, even if they are included
 */
record Options(boolean stress, List<String> included, List<String> excluded) {
  private static final String IDENTIFIER =
      "\\p{javaJavaIdentifierStart}\\p{javaJavaIdentifierPart}*";
  private static final Pattern NAME = Pattern.compile(IDENTIFIER + "(\\." + IDENTIFIER + ")*");

  /**
   * Reads options that are separated by commas.
   *
   * @throws IllegalArgumentException if one of them is unknown or malformed
   */
  static Options parse(@Nullable String text) {
    boolean stress = false;
    List<String> included = new ArrayList<>();
    List<String> excluded = new ArrayList<>();
    for (String option : text == null || text.isEmpty() ? new String[0] : text.split(",", -1)) {
      if (option.equals("stress")) {
        stress = true;
      } else if (option.startsWith("include=")) {
        included.add(nameIn(option));
      } else if (option.startsWith("exclude=")) {
        excluded.add(nameIn(option));
      } else {
        throw new IllegalArgumentException(
            """
            unknown option "%s". The options are stress, include=NAME and exclude=NAME, with \
            commas between them. The timeslice is set by -Ddev.rubato.timeslice=MILLISECONDS.\
            """
                .formatted(option));
      }
    }
    return new Options(stress, List.copyOf(included), List.copyOf(excluded));
  }

  private static String nameIn(String option) {
    String name = option.substring(option.indexOf('=') + 1);
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          """
          "%s" does not name a package or class. Give one such as com.acme, which covers \
          everything below it, and repeat the option for more.\
          """
              .formatted(option));
    }
    return name;
  }

  /** Tells whether to weave the class with this binary name. */
  boolean selects(String className) {
    return (included.isEmpty() || covers(included, className))
        && !covers(excluded, className)
        && !Packages.isJdk(className)
        && !Packages.isTool(className)
        && !Packages.isInRubato(className);
  }

  private static boolean covers(List<String> names, String className) {
    return names.stream()
        .anyMatch(
            name ->
                className.equals(name)
                    || className.startsWith(name + ".")
                    || className.startsWith(name + "$"));
  }
}
