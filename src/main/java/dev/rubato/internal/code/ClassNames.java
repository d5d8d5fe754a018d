package dev.rubato.internal.code;

/** How messages name classes. */
public final class ClassNames {
  private ClassNames() {}

  /** The simple name; for an anonymous class or a lambda, the compiler's without the package. */
  public static String of(Class<?> type) {
    String name = type.getName().replaceFirst("/.*", "");
    return type.isAnonymousClass() || type.isHidden()
        ? name.substring(name.lastIndexOf('.') + 1)
        : type.getSimpleName();
  }
}
