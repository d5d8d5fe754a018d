package dev.rubato.internal.explore.load;

import dev.rubato.internal.weave.WeavingLoader;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The objects that enums and interfaces hold, whose initialisers cannot be run again. They are
 * nearly always constants. When one does change, the next execution needs a new class loader.
 */
public final class LastingState {
  /** A map with more entries has a larger table, and so another order than a new one. */
  private static final int SMALL_MAP = 8;

  private final Set<Object> objects = Collections.newSetFromMap(new IdentityHashMap<>());
  private boolean hasChanged;

  /** The hash maps that began empty. Most are caches, which are cheaper to clear than to reload. */
  private final IdentityHashMap<Object, Map<?, ?>> caches = new IdentityHashMap<>();

  /** Clears the caches, and tells whether anything else has changed. */
  boolean hasChanged() {
    for (Map<?, ?> cache : caches.values()) {
      hasChanged |= cache.size() > SMALL_MAP;
      cache.clear();
    }
    return hasChanged;
  }

  public void noteChange() {
    hasChanged = true;
  }

  void noteWrite(Object target) {
    hasChanged |=
        !objects.isEmpty()
            && objects.contains(target)
            && (!caches.containsKey(target) || isInJvmInitializer());
  }

  /** What such an initialiser puts into a cache, no later execution would. */
  private static boolean isInJvmInitializer() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("<clinit>")));
  }

  /** Adds all that the static fields of a class reach. */
  public void add(Class<?> type) {
    Deque<Object> found = new ArrayDeque<>();
    addFields(type, null, found);
    while (!found.isEmpty()) {
      Object object = found.pop();
      for (Class<?> level = object.getClass();
          WeavingLoader.defines(level) && !level.isArray();
          level = level.getSuperclass()) {
        addFields(level, object, found);
      }
      if (object instanceof Object[] array) {
        for (Object element : array) {
          add(element, found);
        }
      } else if (!WeavingLoader.defines(object.getClass())) {
        addContents(object, found);
      }
    }
  }

  private void addContents(Object container, Deque<Object> found) {
    switch (container) {
      case Collection<?> collection -> collection.forEach(element -> add(element, found));
      case Map<?, ?> map
          when (map.getClass() == ConcurrentHashMap.class || map.getClass() == HashMap.class)
              && map.isEmpty() ->
          caches.put(map, map);
      case Map<?, ?> map -> map.values().forEach(value -> add(value, found));
      case AtomicReference<?> reference -> add(reference.get(), found);
      default -> {}
    }
  }

  private void addFields(Class<?> type, @Nullable Object instance, Deque<Object> found) {
    try {
      for (Field field : type.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers()) == (instance == null)
            && !field.getType().isPrimitive()) {
          field.setAccessible(true);
          add(field.get(instance), found);
        }
      }
    } catch (IllegalAccessException | LinkageError unreadable) {
      noteChange();
    }
  }

  private void add(@Nullable Object object, Deque<Object> found) {
    if (object != null && objects.add(object)) {
      found.push(object);
    }
  }
}
