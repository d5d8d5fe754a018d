package dev.rubato.internal.engine.support;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A {@link ClassValue} that a shutdown empties. A class holds its values strongly, so one of
 * Rubato's objects on {@code String} would keep Rubato's class loader alive as long as the JVM.
 */
public abstract class ClassCache<T> extends ClassValue<T> {
  /** The classes that may outlive Rubato, and the caches that have a value on each. */
  private static final Map<Class<?>, List<ClassCache<?>>> OUTLIVING = new WeakHashMap<>();

  /** Creates an empty cache. */
  protected ClassCache() {}

  /** Computes the value for a class, as {@link ClassValue#computeValue} does. */
  protected abstract T compute(Class<?> type);

  @Override
  protected final T computeValue(Class<?> type) {
    if (!holdsRubato(type.getClassLoader())) {
      synchronized (OUTLIVING) {
        OUTLIVING.computeIfAbsent(type, _ -> new ArrayList<>(2)).add(this);
      }
    }
    return compute(type);
  }

  private static boolean holdsRubato(@Nullable ClassLoader loader) {
    return loader == ClassCache.class.getClassLoader()
        || (loader != null && holdsRubato(loader.getParent()));
  }

  public static void clearOutlivingClasses() {
    synchronized (OUTLIVING) {
      OUTLIVING.forEach((type, caches) -> caches.forEach(cache -> cache.remove(type)));
      OUTLIVING.clear();
    }
  }
}
