package dev.rubato.internal.scan;

import dev.rubato.function.Shareable;
import dev.rubato.internal.code.Application;
import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Origin;
import dev.rubato.internal.code.Platform;
import dev.rubato.internal.code.Usages;
import dev.rubato.internal.copy.TypeRules;
import dev.rubato.internal.proof.Rules;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The code that one scan reads: the application's, apart from what somebody vouches for. */
final class Sources {
  /** An application class whose loader does not hand out its class file. */
  static final class UnreadableClassException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnreadableClassException(Class<?> type) {
      super(type.getName());
    }
  }

  final Linker linker = new Linker();
  final Usages usages = new Usages(linker, Object.class, false);
  final Set<Class<?>> homes;
  private final Application application;
  private final Map<Class<?>, Boolean> read = new HashMap<>();

  /** The application around the classes that declare a body and the bodies that it wraps. */
  Sources(Set<Class<?>> homes) {
    this.homes = homes;
    this.application = Application.around(homes);
  }

  /** Whether a class is neither the platform's nor the application's. */
  boolean isLibrary(Class<?> type) {
    return !Platform.contains(type) && !application.contains(type);
  }

  /** The code of a class, or null if the class is not the application's or is trusted. */
  @Nullable ClassCode code(Class<?> type) {
    return read.computeIfAbsent(type, this::reads) ? linker.code(type) : null;
  }

  private boolean reads(Class<?> type) {
    if (type.isHidden() || !application.contains(type)) {
      return false;
    }
    if (Origin.of(type).isGenerated() && isOfFramework(type)) {
      return false;
    }
    if (isTrusted(type)) {
      return homes.contains(type);
    }
    if (linker.code(type) == null) {
      throw new UnreadableClassException(type);
    }
    return true;
  }

  /**
   * A proxy or an accessor: it has a rule, or a loader that does provide the classes that were
   * compiled.
   */
  private boolean isOfFramework(Class<?> generated) {
    return Rules.of(generated) != null
        || homes.stream()
            .anyMatch(
                home ->
                    home.getClassLoader() == generated.getClassLoader()
                        && !Origin.of(home).isGenerated());
  }

  /** That every enum may cross between Ractors is no promise about its code or its fields. */
  static boolean isTrusted(Class<?> type) {
    if (!Linker.isEnum(type)) {
      return TypeRules.isVouchedFor(type);
    }
    Class<?> declaration = type.isAnonymousClass() ? type.getSuperclass() : type;
    return declaration.isAnnotationPresent(Shareable.class);
  }
}
