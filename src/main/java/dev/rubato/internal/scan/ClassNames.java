package dev.rubato.internal.scan;

/** How messages name classes. */
final class ClassNames {
  private ClassNames() {}

  /** The simple name; for an anonymous class or a lambda, the compiler's without the package. */
  static String of(Class<?> type) {
    String name = type.getName().replaceFirst("/.*", "");
    return type.isAnonymousClass() || type.isHidden()
        ? name.substring(name.lastIndexOf('.') + 1)
        : type.getSimpleName();
  }
}
