package dev.rubato.examples.servers;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Settings, from {@code --name value} pairs or else from the variables that Rails reads. */
final class Flags {
  static final Map<String, String> VARIABLES =
      Map.of("--workers", "WEB_CONCURRENCY", "--threads", "RAILS_MAX_THREADS", "--port", "PORT");

  private final Map<String, String> given = new HashMap<>();
  private final Set<String> known = new LinkedHashSet<>();
  private final Map<String, String> environment;

  Flags(String[] args) {
    this(args, System.getenv());
  }

  Flags(String[] args, Map<String, String> environment) {
    this.environment = environment;
    for (int i = 0; i < args.length; i += 2) {
      given.put(args[i], i + 1 < args.length ? args[i + 1] : "");
    }
  }

  String text(String flag, String otherwise) {
    known.add(flag);
    String variable = VARIABLES.get(flag);
    String fallback = variable == null ? otherwise : environment.getOrDefault(variable, otherwise);
    String value = given.getOrDefault(flag, fallback);
    if (value.isEmpty() && given.containsKey(flag)) {
      throw new IllegalArgumentException(flag + " needs a value");
    }
    return value;
  }

  int count(String flag, int otherwise) {
    return number(flag, otherwise, 1);
  }

  int number(String flag, int otherwise, int least) {
    String value = text(flag, Integer.toString(otherwise));
    if (!value.matches("\\d{1,9}") || Integer.parseInt(value) < least) {
      String source = given.containsKey(flag) ? flag : VARIABLES.get(flag);
      throw new IllegalArgumentException(
          "%s must be a whole number from %d, not '%s'".formatted(source, least, value));
    }
    return Integer.parseInt(value);
  }

  /** Refuses any flag that nobody has asked for. */
  void finish() {
    for (String flag : given.keySet()) {
      if (!known.contains(flag)) {
        throw new IllegalArgumentException(flag + " is not one of the flags " + known);
      }
    }
  }
}
