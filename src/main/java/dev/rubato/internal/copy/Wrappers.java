package dev.rubato.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.rubato.internal.engine.support.ClassCache;
import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Looks behind the JDK's unmodifiable, checked and synchronized collections. */
final class Wrappers {
  /** The serial form of each of the JDK's wrappers, which alone shows what it wraps. */
  private static final ClassValue<Optional<SerialForm>> WRAPPERS =
      new ClassCache<>() {
        @Override
        protected Optional<SerialForm> compute(Class<?> type) {
          if (!type.getName().startsWith("java.util.Collections$")
              || !Serializable.class.isAssignableFrom(type)) {
            return Optional.empty();
          }
          return TypeRules.fields(type).stream()
              .filter(field -> field.getName().equals("c") || field.getName().equals("m"))
              .findFirst()
              .map(field -> new SerialForm(field.getDeclaringClass()));
        }
      };

  private Wrappers() {}

  /** The innermost collection or map; the argument itself if that wraps none. */
  static Object unwrap(Object container) {
    SerialForm form = WRAPPERS.get(container.getClass()).orElse(null);
    if (form == null) {
      return container;
    }
    Map<String, @Nullable Object> fields = form.read(container);
    return unwrap(requireNonNull(fields.getOrDefault("c", fields.get("m"))));
  }
}
