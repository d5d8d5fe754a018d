package dev.rubato.internal.copy;

import dev.rubato.error.IsolationException;
import org.jspecify.annotations.Nullable;

/** Why one object can't cross. The walk that meets it adds the path. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Follows the class name: empty, or such as ", which is a live view". */
  private final String clause;

  private final String remedy;
  private String path = "";
  private String type = "";

  Refusal(String clause, String remedy) {
    this(clause, remedy, null);
  }

  Refusal(String clause, String remedy, @Nullable Throwable cause) {
    super(null, cause, false, false);
    this.clause = clause;
    this.remedy = remedy;
  }

  /** Turns whatever a shape threw into a refusal. */
  static Refusal of(Throwable failure) {
    return failure instanceof Refusal refusal
        ? refusal
        : new Refusal(
            ", and rebuilding it threw " + failure,
            "Nothing may change it meanwhile, and its constructor, hashCode and comparator must"
                + " accept a copy.",
            failure);
  }

  Refusal at(String path, Object culprit) {
    this.path = path;
    this.type = culprit.getClass().getTypeName();
    return this;
  }

  /** Such as "PricingService.cache is a java.util.HashMap". */
  String line(String rootName) {
    return rootName + path + " is a " + type + clause;
  }

  /** What a path from this root starts with. */
  static String nameOf(Object root) {
    String simpleName = root.getClass().getSimpleName();
    return simpleName.isEmpty() || root.getClass().isHidden() || JdkTypes.isJdk(root.getClass())
        ? "value"
        : simpleName;
  }

  /** The error for the user, given a template such as "cannot copy this %s". */
  IsolationException toException(String headline, Object root) {
    String name = nameOf(root);
    var exception =
        new IsolationException(headline.formatted(name) + ":\n  " + line(name) + "\n" + remedy);
    exception.initCause(getCause());
    return exception;
  }
}
