package dev.rubato.internal.copy;

import dev.rubato.internal.engine.support.ClassCache;
import org.jspecify.annotations.Nullable;

/** Finds the shape of each class, once. */
final class Shapes {
  /**
   * Replaced when a type is trusted, since that can change the shape of any class that holds it.
   */
  private static volatile Cache cache = new Cache();

  private static final class Cache extends ClassCache<Shape> {
    @Override
    protected Shape compute(Class<?> type) {
      return classify(type);
    }
  }

  private Shapes() {}

  static Shape of(Object value) {
    return cache.get(value.getClass());
  }

  static Shape ofClass(Class<?> type) {
    return cache.get(type);
  }

  /** Whether the value's class alone makes it shareable. */
  static boolean isShareableByClass(@Nullable Object value) {
    return value == null || JdkTypes.isPlainValue(value) || of(value) == Shape.SHARED;
  }

  static void forget() {
    cache = new Cache();
  }

  private static Shape classify(Class<?> type) {
    if (TypeRules.coversInstances(type)) {
      return Shape.SHARED;
    }
    return CopyShapes.of(type);
  }
}
