package dev.rubato.internal.copy;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedCollection;
import java.util.SequencedMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells a defensive copy, shallow or deep, from a changed value. It compares contents, since arrays
 * and many classes have no {@code equals}, and goes no deeper than the copy did.
 */
final class ContentEquality {
  private record Pair(Object stored, Object given) {}

  private final Deque<Pair> pending = new ArrayDeque<>(4);

  /** The objects whose comparison has begun, so that a cycle ends. */
  private final IdentityHashMap<Object, Object> begun = new IdentityHashMap<>(4);

  private ContentEquality() {}

  /** Whether what a constructor stored has the contents of what it was given. */
  static boolean holds(@Nullable Object stored, @Nullable Object given) {
    if (isShallowCopy(stored, given)) {
      return true;
    }
    ContentEquality equality = new ContentEquality();
    boolean alike = equality.defer(stored, given);
    while (alike && !equality.pending.isEmpty()) {
      Pair next = equality.pending.remove();
      alike = equality.compare(next.stored, next.given);
    }
    return alike;
  }

  /** The usual defensive copies, told without a table. False means "don't know". */
  private static boolean isShallowCopy(@Nullable Object stored, @Nullable Object given) {
    if (given instanceof ArrayList<?> list) {
      return stored instanceof List<?> copy && areSame(copy.iterator(), list.iterator());
    }
    if (given instanceof HashSet<?> set) {
      return stored instanceof Set<?> copy && areSame(copy.iterator(), set.iterator());
    }
    if (given instanceof HashMap<?, ?> map) {
      return stored instanceof Map<?, ?> copy
          && areSame(copy.keySet().iterator(), map.keySet().iterator())
          && areSame(copy.values().iterator(), map.values().iterator());
    }
    return given != null
        && given.getClass().isArray()
        && !(given instanceof Object[])
        && Objects.deepEquals(given, stored);
  }

  private static boolean areSame(Iterator<?> stored, Iterator<?> given) {
    while (stored.hasNext() && given.hasNext()) {
      if (stored.next() != given.next()) {
        return false;
      }
    }
    return !stored.hasNext() && !given.hasNext();
  }

  /** All that a value leads to, in an array that differs after any change in place. */
  static @Nullable Object[] state(@Nullable Object value) {
    List<@Nullable Object> state = new ArrayList<>();
    state.add(value);
    IdentityHashMap<Object, Integer> seen = new IdentityHashMap<>();
    for (int i = 0; i < state.size(); i++) {
      Object next = state.get(i);
      if (next == null || Shapes.of(next).shares(next)) {
        continue;
      }
      Integer earlier = seen.putIfAbsent(next, i);
      state.set(i, earlier != null ? earlier : expand(next, state));
    }
    return state.toArray();
  }

  /** Adds what an object holds to a list, and returns what is to stand for the object itself. */
  private static Object expand(Object value, List<@Nullable Object> state) {
    Shape shape = Shapes.of(value);
    if (shape instanceof LeafShape || value instanceof ByteBuffer) {
      if (value.getClass().isArray()) {
        return shape.create(value, Shape.NO_PARTS);
      }
      return value instanceof CharSequence ? value.toString() : value.hashCode();
    }
    if (shape instanceof FieldShape byFields) {
      for (Field field : byFields.fields.settled) {
        state.add(byFields.fields.read(field, value));
      }
    }
    try {
      Collections.addAll(state, shape.parts(value));
    } catch (RuntimeException _) {
      // It is on a cycle, and has yet to get what it wraps.
    }
    return state.size();
  }

  /** Returns false if two values plainly differ. Otherwise their contents will be compared. */
  private boolean defer(@Nullable Object stored, @Nullable Object given) {
    if (stored == given) {
      return true;
    }
    if (stored == null || given == null) {
      return false;
    }
    if (Shapes.isShareableByClass(given) && !isContainer(given) && given.equals(stored)) {
      return true;
    }
    if (begun.put(stored, given) != given) {
      pending.add(new Pair(stored, given));
    }
    return true;
  }

  private static boolean isContainer(Object value) {
    return value instanceof Collection || value instanceof Map;
  }

  private boolean compare(Object stored, Object given) {
    if (stored instanceof Map<?, ?> map && given instanceof Map<?, ?> other) {
      return compareMaps(map, other);
    }
    if (stored instanceof Collection<?> collection && given instanceof Collection<?> other) {
      return compareCollections(collection, other);
    }
    if (stored.getClass() != given.getClass()) {
      return given.equals(stored);
    }
    if (given instanceof Object[] array) {
      return deferAll((Object[]) stored, array);
    }
    if (given instanceof StringBuilder || given instanceof StringBuffer) {
      return given.toString().equals(stored.toString());
    }
    return areEqual(stored, given) || compareParts(stored, given);
  }

  private static boolean areEqual(Object stored, Object given) {
    try {
      return Objects.deepEquals(given, stored);
    } catch (RuntimeException | StackOverflowError _) {
      return false; // Its equals met a cycle, or a part that is unfinished.
    }
  }

  private boolean compareParts(Object stored, Object given) {
    Class<?> type = given.getClass();
    Shape shape = Shapes.of(given);
    if (type.isArray()) {
      return false;
    }
    if (JdkTypes.isJdk(type)) {
      return shape instanceof HolderShape
          ? deferAll(shape.parts(stored), shape.parts(given))
          : !hasEquals(type);
    }
    for (Field field : TypeRules.fields(type)) {
      // A transient field is most often a cache, which a defensive copy leaves behind.
      if (!Modifier.isTransient(field.getModifiers())
          && !JdkTypes.isJdk(field.getDeclaringClass())
          && field.trySetAccessible()
          && !defer(Fields.get(field, stored), Fields.get(field, given))) {
        return false;
      }
    }
    return true;
  }

  private static boolean hasEquals(Class<?> type) {
    try {
      return type.getMethod("equals", Object.class).getDeclaringClass() != Object.class;
    } catch (NoSuchMethodException e) {
      throw new AssertionError(e);
    }
  }

  /**
   * A key that is no value may be a clone that hashes by identity, and has no partner to be found.
   */
  private boolean compareCollections(Collection<?> stored, Collection<?> given) {
    boolean ordered =
        !(given instanceof Set)
            || (given instanceof SequencedCollection && stored instanceof SequencedCollection);
    if (ordered) {
      return deferAll(stored.toArray(), given.toArray());
    }
    return stored.size() == given.size()
        && stored.stream().filter(Shapes::isShareableByClass).allMatch(given::contains);
  }

  private boolean compareMaps(Map<?, ?> stored, Map<?, ?> given) {
    if (stored instanceof SequencedMap && given instanceof SequencedMap) {
      return deferAll(CollectionShape.contents(stored), CollectionShape.contents(given));
    }
    if (stored.size() != given.size()) {
      return false;
    }
    for (Map.Entry<?, ?> entry : stored.entrySet()) {
      boolean alike =
          given.containsKey(entry.getKey())
              ? defer(entry.getValue(), given.get(entry.getKey()))
              : !Shapes.isShareableByClass(entry.getKey());
      if (!alike) {
        return false;
      }
    }
    return true;
  }

  private boolean deferAll(@Nullable Object[] stored, @Nullable Object[] given) {
    if (stored.length != given.length) {
      return false;
    }
    for (int i = 0; i < stored.length; i++) {
      if (!defer(stored[i], given[i])) {
        return false;
      }
    }
    return true;
  }
}
