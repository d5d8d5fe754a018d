package dev.rubato.internal.copy;

import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Guava's immutable collections, which hold arrays and so would not pass for immutable. */
final class GuavaShapes {
  private GuavaShapes() {}

  /** Returns null for any other class. */
  static @Nullable Shape of(Class<?> type) {
    if (!type.getName().startsWith("com.google.common.collect.")) {
      return null;
    }
    Class<?> family = publicSuperclass(type);
    return switch (family.getSimpleName()) {
      case "ImmutableList", "ImmutableSet" ->
          HolderShape.ofContents(
              type, (_, parts) -> copyOf(family, Collection.class, Arrays.asList(parts)));
      case "ImmutableMap", "ImmutableBiMap" ->
          HolderShape.ofContents(
              type,
              (_, parts) ->
                  copyOf(
                      family, Map.class, CollectionShape.refill(new LinkedHashMap<>(), parts, 0)));
      default -> null;
    };
  }

  private static Class<?> publicSuperclass(Class<?> type) {
    return Modifier.isPublic(type.getModifiers()) ? type : publicSuperclass(type.getSuperclass());
  }

  private static Object copyOf(Class<?> family, Class<?> parameter, Object contents) {
    try {
      return family.getMethod("copyOf", parameter).invoke(null, contents);
    } catch (ReflectiveOperationException e) {
      throw Refusal.of(e);
    }
  }
}
